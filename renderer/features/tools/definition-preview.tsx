import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Badge } from "../../ui/badge.tsx";
import { CodeBlock } from "../../ui/code-block.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { List } from "../../ui/page.tsx";
import { flatFieldsOf } from "./schema-fields.ts";
import type { Definition } from "./use-validation.ts";

interface Props {
  definition: Definition | null;
  prefix: string;
  isCurrent: boolean;
}

/** What an agent will see of the tool, and all that it will see. */
export function DefinitionPreview({ definition, prefix, isCurrent }: Props): ReactNode {
  if (!definition)
    return <p className="text-muted">What agents will see appears here once the definition can be read.</p>;
  const { title, description, inputSchema, outputSchema, readOnly } = definition;
  const name = prefix + definition.name;
  return (
    <div className={clsx("flex flex-col gap-3 wrap-anywhere", !isCurrent && "opacity-60")}>
      <p className="text-xs text-muted">
        {isCurrent
          ? "What agents will see. Never the code or the credential."
          : "As it was before the problem in the source."}
      </p>
      <div className="flex flex-col gap-1">
        <div className="flex items-center gap-2">
          <code className="text-[13px]! font-semibold">{name}</code>
          <Badge tone={readOnly ? "neutral" : "warn"}>{readOnly ? "Read-only" : "Can write"}</Badge>
        </div>
        {title && (
          <p className="font-medium">
            <InertText>{title}</InertText>
          </p>
        )}
        <p className="whitespace-pre-wrap">
          <InertText>{description}</InertText>
        </p>
      </div>
      <Fields heading="Arguments" schema={inputSchema} />
      {outputSchema && <Fields heading="Result" schema={outputSchema} />}
      <details>
        <summary className="mb-2 w-fit cursor-default text-muted hover:text-ink">As JSON</summary>
        <CodeBlock label="Definition as JSON" text={JSON.stringify({ ...definition.listEntry, name }, null, 2)} />
      </details>
    </div>
  );
}

function Fields({ heading, schema }: { heading: string; schema: Definition["inputSchema"] }): ReactNode {
  const fields = flatFieldsOf(schema);
  return (
    <div>
      <h2 className="mb-1.5 font-medium">{heading}</h2>
      {fields.length === 0 ? (
        <p className="text-muted">No named fields.</p>
      ) : (
        <List>
          {fields.map(({ name, type, required, description, rules }) => (
            <li key={name} className="bg-page px-3 py-2">
              <code className="font-medium">{name}</code>{" "}
              <span className="text-xs text-muted">
                {type}
                {required ? ", required" : ""}
              </span>
              {description && (
                <p>
                  <InertText>{description}</InertText>
                </p>
              )}
              {rules.map((rule) => (
                <code key={rule} className="block text-[11px]! text-muted">
                  {rule}
                </code>
              ))}
            </li>
          ))}
        </List>
      )}
    </div>
  );
}
