import type { ReactNode } from "react";
import type { Provider } from "../../../api/queries.ts";
import { Checkbox, Fold, TextField } from "../../../ui/form.tsx";
import { bind, bindBox, type Editing, policyFrom } from "./form-values.ts";

const LIMITS: Record<keyof Provider["limits"], string> = {
  seconds: "Seconds per call",
  requests: "Requests per call",
  request_bytes: "Bytes per request",
  reply_bytes: "Bytes per reply",
  file_bytes: "Bytes per file",
};

export function PolicyFields({ provider, editing }: { provider: Provider; editing: Editing }): ReactNode {
  const { title, isBuiltIn, movesFiles, methods, limits } = provider;
  const isChanged = Object.keys(policyFrom(editing.values, provider)).length > 0;
  const rules = (name: string, label: string, placeholder: string, hint: string): ReactNode => (
    <TextField mono rows={2} {...{ label, placeholder, hint }} {...bind(editing, `policy.${name}`)} />
  );
  return (
    <Fold title="Policy" summary={isChanged ? "with changes of its own" : ""} names={["policy"]}>
      <p className="text-muted">
        One entry per line. In a path, <code>*</code> is one segment and <code>**</code> any number of them.
      </p>
      <TextField label="Only these methods" mono placeholder={methods.join(" ")} {...bind(editing, "policy.methods")} />
      {rules(
        "paths",
        "Only these requests",
        "GET /invoices/**\nPOST /invoices/*/notes",
        "Leave it empty to narrow nothing.",
      )}
      {rules("refuse", "Never these paths", "/admin/**", "In any letter case or encoding.")}
      {isBuiltIn
        ? rules(
            "open",
            "Also these requests",
            "GET /a/further/path/**",
            `What ${title}'s policy refuses outright stays refused.`,
          )
        : rules("reads", "POST paths that only read", "/search", "They are retried, and read-only tools may use them.")}
      {(movesFiles || !isBuiltIn) && (
        <Checkbox
          hint="A tool can download a file and upload it again, and never sees its bytes."
          {...bindBox(editing, "policy.files")}
        >
          Move files
        </Checkbox>
      )}
      {!isBuiltIn &&
        editing.values["policy.files"] === "true" &&
        rules(
          "redirect_hosts",
          "Storage hosts",
          "*.files.example.com",
          "A download may be redirected to these. They get no credential.",
        )}
      <div className="grid grid-cols-3 gap-4">
        {Object.entries(limits).map(([name, most]) => (
          <TextField
            key={name}
            label={LIMITS[name as keyof typeof LIMITS]}
            inputMode="numeric"
            placeholder={String(most)}
            {...bind(editing, `policy.limits.${name}`)}
          />
        ))}
      </div>
    </Fold>
  );
}
