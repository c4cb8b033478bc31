import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef } from "react";
import { api } from "../../../api/client.ts";
import { Button } from "../../../ui/button.tsx";
import { TextField } from "../../../ui/form.tsx";
import { formatList } from "../../../ui/format.ts";
import { InertText } from "../../../ui/inert-text.tsx";
import { bind, type Editing } from "./form-values.ts";

/** A byte more than main accepts, so that a stray huge file is refused without being read whole. */
const MAX_READ_BYTES = 2 ** 20 + 1;

export function NetworkFields({ editing }: { editing: Editing }): ReactNode {
  return (
    <>
      <TextField
        label="Proxy (optional)"
        mono
        placeholder="http://proxy.example.com:8080"
        hint="HTTPS requests are tunnelled through it."
        {...bind(editing, "proxy_url")}
      />
      {editing.values.proxy_url && (
        <div className="grid grid-cols-2 gap-4">
          <TextField
            label="Proxy user (optional)"
            hint="A field left empty keeps its stored value."
            {...bind(editing, "token_input.proxy_username")}
          />
          <TextField
            label="Proxy password"
            type="password"
            autoComplete="new-password"
            {...bind(editing, "token_input.proxy_password")}
          />
        </div>
      )}
      <CaField {...bind(editing, "ca_file")} />
    </>
  );
}

function CaField({ name, value, onChange }: ReturnType<typeof bind>): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const holdsFile = value.includes("\n") || value.includes("-----BEGIN ");
  const names = useQuery(
    api.settings.certificateNames.queryOptions({ ca_file: value }, { enabled: holdsFile, gcTime: 0 }),
  );
  const pick = async (file: File | undefined): Promise<void> => {
    if (file) onChange(`${await file.slice(0, MAX_READ_BYTES).text()}\n`);
  };
  if (holdsFile) {
    return (
      <div className="flex flex-col gap-1">
        <span className="font-medium">Extra CA</span>
        <div className="flex items-center gap-2">
          <p
            role={names.error ? "alert" : undefined}
            className={names.error ? "flex-1 text-bad" : "line-clamp-2 flex-1"}
          >
            <InertText>{names.error?.message ?? `Also trusts ${formatList(names.data ?? [])}`}</InertText>
          </p>
          <Button onClick={() => onChange("")}>Remove</Button>
        </div>
      </div>
    );
  }
  return (
    <div className="flex items-start gap-2">
      <TextField
        label="Extra CA (optional)"
        className="flex-1"
        mono
        placeholder="The path of a PEM file"
        hint="For a proxy that inspects TLS, or a private server. It is copied when you save."
        {...{ name, value, onChange }}
      />
      <input ref={picker} type="file" hidden onChange={({ target }) => void pick(target.files?.[0])} />
      <Button className="mt-6 h-8!" onClick={() => picker.current?.click()}>
        Choose file…
      </Button>
    </div>
  );
}
