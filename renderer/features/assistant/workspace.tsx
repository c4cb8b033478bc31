import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { failureOf } from "../../api/link.ts";
import type { Connection } from "../../api/queries.ts";
import { useWindowState } from "../../api/window-state.ts";
import { Button } from "../../ui/button.tsx";
import { useCommands } from "../../ui/commands.ts";
import { Form, SelectField, TextField } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Empty } from "../../ui/page.tsx";
import type { Model } from "../settings/use-model.ts";
import { Disclosure } from "./disclosure.tsx";
import { Progress } from "./progress.tsx";
import { type Original, ProposalView } from "./proposal-view.tsx";
import { useDrafting } from "./use-drafting.ts";

const KINDS = { any: "Let the model choose", http: "HTTP or GraphQL tool", code: "Code tool" };

interface Fields {
  url: string;
  /** What a new tool should do. */
  description: string;
  /** What should change, in the draft or in the tool that is being revised. */
  change: string;
  kind: keyof typeof KINDS;
}
const BLANK: Fields = { url: "", description: "", change: "", kind: "any" };

interface Props {
  connection: Connection;
  model: Model;
  original?: Original;
}

export function Workspace({ connection: { id: connectionId }, model, original }: Props): ReactNode {
  const key = original?.toolId ?? connectionId;
  const [fields, update] = useWindowState(`request ${key}`, BLANK);
  const set = (changes: Partial<Fields>): void => update((now) => ({ ...now, ...changes }));
  const drafting = useDrafting(key);
  const { proposal, error, cancel, steps } = drafting;

  const isOutdated = proposal !== null && drafting.basis !== original?.text;
  const isCurrentFromModel = proposal !== null && !isOutdated;
  const current = isCurrentFromModel ? proposal.source : original?.text;
  const wish = current === undefined ? "description" : "change";
  const kind = original?.kind ?? (fields.kind === "any" ? undefined : fields.kind);
  const start = (): void => {
    if (cancel) return;
    const request = { connectionId, host: model.host, url: fields.url, description: fields[wish], kind, current };
    drafting.start({ ...request, isCurrentFromModel }, original?.text, () => set({ change: "" }));
  };
  useCommands([{ key: "Enter", run: start }]);
  const isFieldsFault = ["url", "description"].includes(failureOf(error)?.field ?? "");

  return (
    <div className="flex min-h-0 flex-1">
      <Form onSubmit={start} error={error} className="w-80 shrink-0 overflow-y-auto border-r p-4">
        <TextField
          label="Documentation URL"
          name="url"
          placeholder="https://docs.example.com/api/tickets"
          hint="Optional. A web page, Markdown, JSON or YAML."
          value={fields.url}
          onChange={(url) => set({ url })}
        />
        <TextField
          autoFocus
          rows={5}
          label={wish === "change" ? "What should change?" : "What should the tool do?"}
          name="description"
          placeholder={
            wish === "change"
              ? "Also return the assignee."
              : "Look up a ticket by its number, and return its subject and status."
          }
          value={fields[wish]}
          onChange={(text) => set({ [wish]: text })}
        />
        {!original && (
          <SelectField label="Kind" value={fields.kind} options={KINDS} onChange={(chosen) => set({ kind: chosen })} />
        )}
        <Disclosure {...{ model, connectionId }} url={fields.url} hasCurrent={current !== undefined} />
        <div className="flex gap-2">
          <Button type="submit" look={proposal ? "plain" : "primary"} busy={cancel !== null}>
            {wish === "change" ? "Revise" : "Draft the tool"}
          </Button>
          {cancel && <Button onClick={cancel}>Cancel</Button>}
        </div>
      </Form>
      <div className="flex min-w-0 flex-1 flex-col gap-3 overflow-y-auto p-4">
        {!proposal && !cancel && (isFieldsFault || (steps.length === 0 && !error)) ? (
          <Empty icon={Sparkles} title="The draft appears here">
            The model repairs it against Validate, and you read it before it is saved. Nothing is run or published.
          </Empty>
        ) : (
          <Progress drafting={drafting} />
        )}
        {error && !isFieldsFault && (
          <Notice tone="bad">
            <InertText>{error.message}</InertText>
          </Notice>
        )}
        {proposal && !cancel && (
          <ProposalView {...{ connectionId, original, proposal, isOutdated }} onFinished={drafting.discard} />
        )}
      </div>
    </div>
  );
}
