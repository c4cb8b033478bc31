import { useMutation, useQuery } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonObject } from "../../../main/support/json.ts";
import { api, client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import type { Tool } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { Form, FormProblem, TextField } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/page.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { type ConditionRow, createConditions, parseRows } from "./condition-rows.ts";
import { listSubjects } from "./condition-subjects.ts";
import { ConditionsForm } from "./conditions-form.tsx";

const MOMENTS = { call: { label: "Before the call" }, write: { label: "At each write" } };
const MOMENT_HINTS = {
  call: "You see the arguments, and nothing is sent until you approve.",
  write: "Reads run at once. The tool pauses at each write, and you see the exact request.",
};

export function AskOptionsButton({ tool }: { tool: Tool }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const options = { enabled: isOpen, gcTime: 0, staleTime: 0 };
  const { data } = useQuery(api.tools.publishedDefinition.queryOptions({ id: tool.id }, options));
  const label = `Ask options for ${tool.name}`;
  return (
    <>
      <Button look="quiet" aria-label={label} title="Ask options" className="px-1.5!" onClick={() => setOpen(true)}>
        <SlidersHorizontal className={tool.conditions || tool.askAt === "write" ? "text-accent" : ""} />
      </Button>
      {isOpen && data && (
        <Dialog wide title={label} description="When a person is asked, and when not." onClose={() => setOpen(false)}>
          <AskOptions tool={tool} inputSchema={data.inputSchema} onDone={() => setOpen(false)} />
        </Dialog>
      )}
    </>
  );
}

function AskOptions(props: { tool: Tool; inputSchema: JsonObject; onDone: () => void }): ReactNode {
  const { inputSchema, onDone } = props;
  // As it was on opening, so that a change made elsewhere meanwhile is not overwritten unseen.
  const [{ id, version, kind, permission, ...saved }] = useState(props.tool);
  const subjects = listSubjects(inputSchema);
  const [askAt, setAskAt] = useState(saved.askAt);
  const [edited, setEdited] = useState<ConditionRow[] | string>(
    () => parseRows(saved.conditions ?? {}, subjects) ?? JSON.stringify(saved.conditions, null, 2),
  );
  const conditions = (): JsonObject | string | null =>
    typeof edited === "string" ? edited.trim() || null : createConditions(edited);
  const save = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async () => client.tools.configure.mutate({ id, version, askAt, conditions: conditions() }),
    onSuccess: () => refresh("tools").then(onDone),
  });
  const toJson = useMutation({
    mutationFn: async () => setEdited(JSON.stringify(conditions() ?? { properties: {} }, null, 2)),
  });
  return (
    <Form onSubmit={save.mutate} error={save.error} className="gap-5!">
      {kind === "code" && (
        <Section title="When to ask" hint={MOMENT_HINTS[askAt]}>
          <Segmented label="When to ask" value={askAt} choices={MOMENTS} onChange={setAskAt} />
        </Section>
      )}
      <Section
        title="Conditions"
        hint="A call whose arguments meet them all runs with no prompt. A value that is missing or of another type does not pass. An agent with an Ask of its own is always asked."
      >
        {typeof edited === "string" ? (
          <TextField label="JSON Schema" name="conditions" mono rows={10} value={edited} onChange={setEdited} />
        ) : (
          <>
            <ConditionsForm subjects={subjects} rows={edited} onChange={setEdited} />
            <Button look="quiet" className="-mt-9 self-end" onClick={() => toJson.mutate()}>
              Edit as JSON Schema
            </Button>
          </>
        )}
      </Section>
      {permission !== "ask" && <Notice tone="neutral">Conditions take effect once the tool is set to Ask.</Notice>}
      <FormProblem />
      <DialogActions onCancel={onDone}>
        <Button type="submit" look="primary" busy={save.isPending}>
          Save
        </Button>
      </DialogActions>
    </Form>
  );
}
