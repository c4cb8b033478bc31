import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { FileUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { IMPORT_LIMITS } from "../../../main/importers/limits.ts";
import { client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useWindowState } from "../../api/window-state.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem, TextField } from "../../ui/form.tsx";
import { formatBytes } from "../../ui/format.ts";
import { PageBody } from "../../ui/page.tsx";
import { ProgressBar } from "./progress-bar.tsx";
import { type Listing, SOURCE_TEXT_STATE } from "./use-import.ts";

const MAX_BYTES: (typeof IMPORT_LIMITS)["documentBytes"] = 104_857_600;
const PIECE_BYTES = 2 ** 20;
/** Laying out more than this would hold up the window, so such a paste is read at once. */
const MAX_SHOWN_PASTE = 100_000;

const EXAMPLE = `https://api.example.com/openapi.json

curl https://api.example.com/v1/invoices -H 'Authorization: Bearer …'`;

interface Props {
  id: string | undefined;
  onRead: (listing: Listing) => void;
  restart: () => void;
}

export function SourceStep({ id, onRead, restart }: Props): ReactNode {
  const [text, setText] = useWindowState(SOURCE_TEXT_STATE, "");
  const [sentShare, setSentShare] = useState<number>();
  const [isDraggedOver, setDraggedOver] = useState(false);
  const chooser = useRef<HTMLInputElement>(null);
  const read = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async (source: Blob | string) => {
      if (typeof source === "string") return client.importers.read.mutate({ id: id ?? "", url: source });
      await send(id ?? "", source, setSentShare);
      return client.importers.read.mutate({ id: id ?? "" });
    },
  });
  const start = (source: Blob | string | undefined): void => {
    if (source === undefined || read.isPending) return;
    setSentShare(undefined);
    read.mutate(source, { onSuccess: onRead, onError: restart });
  };
  const cancel = (): void => {
    read.reset();
    restart();
  };
  const isAddress = /^https?:\/\/\S+$/i.test(text.trim());

  return (
    <PageBody narrow>
      <Form
        error={read.error}
        onSubmit={() => start(isAddress ? text.trim() : new Blob([text]))}
        onPaste={(event) => {
          const pasted = event.clipboardData.getData("text");
          if (pasted.length <= MAX_SHOWN_PASTE) return;
          event.preventDefault();
          start(new Blob([pasted]));
        }}
        onDragOver={(event) => {
          if (!event.dataTransfer.types.includes("Files")) return;
          event.preventDefault();
          setDraggedOver(true);
        }}
        onDragLeave={() => setDraggedOver(false)}
        onDrop={(event) => {
          const [file] = event.dataTransfer.files;
          if (file) event.preventDefault();
          setDraggedOver(false);
          start(file);
        }}
      >
        <p className="text-muted">
          Turn OpenAPI, a Postman collection, curl commands or a GraphQL schema into draft tools. You pick which, and
          nothing is published until you have read it.
        </p>
        <div
          className={clsx(
            "flex flex-col items-center gap-2 rounded-lg border border-dashed border-edge px-4 py-7",
            isDraggedOver && "bg-hover",
          )}
        >
          <FileUp className="size-6! text-muted" strokeWidth={1.5} />
          <p className="text-muted">Drop a file here, of up to {formatBytes(MAX_BYTES)}</p>
          <Button disabled={!id || read.isPending} onClick={() => chooser.current?.click()}>
            Choose a file
          </Button>
          <input
            ref={chooser}
            type="file"
            hidden
            onChange={({ target }) => {
              start(target.files?.[0]);
              // So that the same file can be chosen again once it is mended.
              target.value = "";
            }}
          />
        </div>
        <TextField
          label="Or paste its address or its text"
          mono
          rows={9}
          autoFocus
          placeholder={EXAMPLE}
          hint="An address is fetched without credentials. A command is never run, and its secrets go to the vault."
          value={text}
          onChange={setText}
        />
        <FormProblem />
        {read.isPending ? (
          <ProgressBar label="Reading…" share={sentShare} onCancel={cancel} />
        ) : (
          <Button type="submit" look="primary" className="w-fit" disabled={!id || text.trim() === ""}>
            {isAddress ? "Fetch and read" : "Read"}
          </Button>
        )}
      </Form>
      <p className="text-muted">
        A folder that Toolbooth exported opens under{" "}
        <Link to="/files" className="text-ink underline decoration-edge underline-offset-2 hover:decoration-ink">
          Tools as files
        </Link>{" "}
        instead.
      </p>
    </PageBody>
  );
}

async function send(id: string, source: Blob, report: (share: number | undefined) => void): Promise<void> {
  if (source.size > MAX_BYTES) throw new Error(`The source is larger than ${formatBytes(MAX_BYTES)}. Split it.`);
  let previous: Promise<unknown> = Promise.resolve();
  for (let start = 0; start < source.size; start += PIECE_BYTES) {
    report(start / source.size);
    // The next piece is encoded while main takes in the last.
    const [base64] = await Promise.all([base64Of(source.slice(start, start + PIECE_BYTES)), previous]);
    previous = client.importers.append.mutate({ id, base64 });
  }
  await previous;
  report(undefined);
}

function base64Of(piece: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve((reader.result as string).replace(/^[^,]*,/, "")));
    reader.addEventListener("error", () => reject(new Error("The file cannot be read.")));
    reader.readAsDataURL(piece);
  });
}
