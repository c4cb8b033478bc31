import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, type Outputs } from "../../api/client.ts";
import { CodeBlock } from "../../ui/code-block.tsx";
import { Fold } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { List, Section } from "../../ui/page.tsx";
import { type Choices as Modes, Segmented } from "../../ui/toggles.tsx";
import { useSearch } from "../../ui/use-search.tsx";
import { SecretValues } from "./secret-values.tsx";
import type { Choices, Listing, Target } from "./use-import.ts";

type Argument = NonNullable<Outputs["importers"]["preview"]>["arguments"][number];

const REQUIRED_MODES = { open: { label: "Agent" }, fixed: { label: "Fixed" } };
const ALL_MODES = { ...REQUIRED_MODES, hidden: { label: "Hidden" } };

interface Props {
  id: string;
  target: Target;
  index: number;
  endpoint: string;
  operation: Listing["operations"][number];
  choices: Choices;
  onChange: (choices: Choices) => void;
  /** Marking a value as secret reads the source again. */
  onRead: (listing: Listing) => void;
}

/** The tool that an operation would become, live as its parameters are fixed or hidden. */
export function OperationDetails({
  id,
  target,
  index,
  endpoint,
  operation,
  choices,
  onChange,
  onRead,
}: Props): ReactNode {
  const { data: tool, error } = useQuery(
    api.importers.preview.queryOptions(
      { id, target, pick: { index, choices, endpoint } },
      { placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const reread = useMutation(api.importers.read.mutationOptions({ onSuccess: (listing) => onRead(listing) }));
  const { shown, search } = useSearch(tool?.arguments ?? [], "a parameter");
  const choose = (name: string, choice: string | null | undefined): void => {
    const others = Object.entries(choices).filter(([other]) => other !== name);
    onChange(Object.fromEntries(choice === undefined ? others : [...others, [name, choice]]));
  };
  return (
    <div className="flex flex-col gap-4 p-4">
      <div className="flex flex-col gap-1 wrap-anywhere">
        <h2 className="font-mono font-semibold">{operation.name}</h2>
        <code className="break-all text-muted">
          {operation.method} <InertText>{operation.path}</InertText>
        </code>
        <p>
          <InertText>{operation.summary}</InertText>
        </p>
      </div>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {tool && tool.arguments.length > 0 && (
        <Section title="Parameters" hint="Fix a value that the agent must not choose, and hide what it does not need.">
          {search}
          <List>
            {shown.map((argument) => (
              <ArgumentRow
                key={argument.name}
                argument={argument}
                choice={Object.hasOwn(choices, argument.name) ? choices[argument.name] : undefined}
                onChange={(choice) => choose(argument.name, choice)}
              />
            ))}
          </List>
        </Section>
      )}
      {tool && tool.values.length > 0 && (
        <Section title="Secrets" hint="A value that looks like a key stays out of every draft unless you untick it.">
          <SecretValues
            values={tool.values}
            onMark={(key, isSecret) => reread.mutate({ id, mark: { key, isSecret } })}
          />
        </Section>
      )}
      {tool && "reason" in tool && (
        // Below the parameters, so that none moves while its value is being typed.
        <div className="sticky bottom-2 rounded-md bg-page">
          <Notice tone="warn">
            <InertText>{tool.reason}</InertText>
          </Notice>
        </div>
      )}
      {tool && tool.notes.length > 0 && (
        <Section title="Not carried over">
          <ul className="list-disc space-y-1 pl-4 wrap-anywhere text-muted">
            {tool.notes.map((note) => (
              <li key={note}>
                <InertText>{note}</InertText>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {tool && "source" in tool && (
        <Fold title="The draft" summary={`${tool.name}.tool.json`} names={[]}>
          <CodeBlock label="The draft" text={tool.source} />
        </Fold>
      )}
    </div>
  );
}

interface RowProps {
  argument: Argument;
  /** A fixed value, or null if it is hidden. */
  choice: string | null | undefined;
  onChange: (choice: string | null | undefined) => void;
}

function ArgumentRow({
  argument: { name, in: place, type, description, canHide },
  choice,
  onChange,
}: RowProps): ReactNode {
  return (
    <li className="flex flex-col gap-1.5 px-3 py-2">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1" title={description}>
          <code className="block truncate font-medium">{name}</code>
          <span className="block truncate text-xs text-muted">
            {[type, place.replace("_", " "), ...(canHide ? [] : ["required"])].join(" · ")}
          </span>
        </div>
        <Segmented
          label={`Who gives ${name}`}
          value={choice === undefined ? "open" : choice === null ? "hidden" : "fixed"}
          choices={(canHide ? ALL_MODES : REQUIRED_MODES) as Modes<keyof typeof ALL_MODES>}
          onChange={(mode) => onChange({ open: undefined, fixed: "", hidden: null }[mode])}
        />
      </div>
      {typeof choice === "string" && (
        <input
          aria-label={`Value of ${name}`}
          autoFocus={choice === ""}
          spellCheck={false}
          placeholder={type.includes("string") ? "Value" : "Value, as JSON"}
          className="h-7 rounded-md border border-edge bg-raised px-2.5 font-mono -outline-offset-1 placeholder:text-muted/70"
          value={choice}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </li>
  );
}
