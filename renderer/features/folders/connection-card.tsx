import type { ReactNode } from "react";
import type { ConnectionPreview } from "../../../main/workspace/import-preview.ts";
import { Badge, ConnectionName } from "../../ui/badge.tsx";
import { TextField } from "../../ui/form.tsx";
import { formatCount } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Facts } from "../../ui/page.tsx";
import { useApprovalCount } from "../connections/use-approval-count.ts";
import { formatStricterSettings } from "./format-settings.ts";

const MAX_NAMED_TOOLS = 12;
const MAX_SHOWN_LENGTH = 300;

interface Props {
  preview: ConnectionPreview;
  /** By `key/field`. */
  secrets: Record<string, string>;
  onSecrets: (secrets: Record<string, string>) => void;
  children: ReactNode;
}

/** Everything in one folder that confers power, and the fields for its secrets. */
export function ConnectionCard({ preview, secrets, onSecrets, children }: Props): ReactNode {
  const { key, account_alias, production, providerTitle, origin, command, otherRecipients, policy, changes } = preview;
  const { existing, retargetedTools, stricterSettings } = preview;
  const approvalCount = useApprovalCount(existing?.id);
  const endsApprovals =
    changes?.some(({ field }) => field !== "account_alias" && field !== "tool_prefix") ||
    preview.secrets.some(({ field }) => secrets[`${key}/${field}`]);
  const toolsThatAre = (wanted: string): ReactNode => {
    const names = preview.tools
      .filter(({ change }) => change === wanted)
      .map(({ name, formerName }) => (formerName ? `${formerName} → ${name}` : name));
    const more = names.length > MAX_NAMED_TOOLS ? ` and ${names.length - MAX_NAMED_TOOLS} more` : "";
    return names.length === 0 ? null : <Code>{names.slice(0, MAX_NAMED_TOOLS).join(", ") + more}</Code>;
  };
  const brief = (json: string): string =>
    json.length > MAX_SHOWN_LENGTH ? `${json.slice(0, MAX_SHOWN_LENGTH)}…` : json;
  return (
    <section aria-label={account_alias} className="flex flex-col gap-3 rounded-lg border p-4">
      <h2 className="flex items-center gap-2 font-semibold">
        <ConnectionName name={account_alias} production={production} />
        {!changes && <Badge tone="good">New connection</Badge>}
        {changes && changes.length > 0 && <Badge tone="warn">Changes at once</Badge>}
      </h2>
      {children}
      {retargetedTools.length > 0 && (
        <Notice tone="warn">
          {formatCount(retargetedTools.length, "published tool")} will call {origin ? "the address" : "the command"}{" "}
          below at once: <Code>{retargetedTools.join(", ")}</Code>
        </Notice>
      )}
      {approvalCount > 0 && endsApprovals && (
        <Notice tone="warn">Importing ends {formatCount(approvalCount, "waiting approval")} on this connection.</Notice>
      )}
      <Facts
        facts={{
          Provider: providerTitle,
          Address: origin ? <Code>{[origin, ...otherRecipients].join("\n")}</Code> : null,
          Runs: command ? <Code>{command}</Code> : null,
          Policy: Object.keys(policy).length === 0 ? "The provider's own" : <Code>{JSON.stringify(policy)}</Code>,
          Changes: changes?.length ? (
            <Code>{changes.map(({ field, from, to }) => `${field}: ${brief(from)} → ${brief(to)}`).join("\n")}</Code>
          ) : null,
          "New drafts": toolsThatAre("added"),
          Changed: toolsThatAre("changed"),
          Unchanged: toolsThatAre("unchanged"),
          "Made stricter":
            stricterSettings.length === 0 ? null : (
              <Code>
                {stricterSettings
                  .map(({ name, settings }) => `${name}: ${formatStricterSettings(settings)}`)
                  .join("\n")}
              </Code>
            ),
          "Not taken":
            preview.otherSettings.length === 0 ? null : (
              <>
                The file's permissions for <Code>{preview.otherSettings.join(", ")}</Code>. Set them on the connection's
                page.
              </>
            ),
        }}
      />
      {preview.secrets.map(({ field, variable }) => (
        <TextField
          key={field}
          label={labelOf(field)}
          name={`${key}/${field}`}
          type="password"
          placeholder={preview.keptSecretFields.includes(field) ? "Stored: leave empty to keep it" : ""}
          hint={`The file calls it ${variable}.`}
          value={secrets[`${key}/${field}`] ?? ""}
          onChange={(value) => onSecrets({ ...secrets, [`${key}/${field}`]: value })}
        />
      ))}
    </section>
  );
}

/** A variable of a command keeps its own spelling. */
function labelOf(field: string): string {
  const name = field.slice(field.indexOf(".") + 1);
  return field.startsWith("env.") ? name : name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
}

function Code({ children }: { children: string }): ReactNode {
  return (
    <code className="whitespace-pre-wrap">
      <InertText>{children}</InertText>
    </code>
  );
}
