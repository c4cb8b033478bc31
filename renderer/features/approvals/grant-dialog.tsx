import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, type Outputs, SHOWS_OWN_ERROR } from "../../api/client.ts";
import type { Prompt } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { Form, FormProblem, SelectField, TextField } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Section } from "../../ui/page.tsx";
import { useArmed } from "../../ui/use-armed.ts";
import { createConditions } from "./condition-rows.ts";
import type { TestName } from "./condition-tests.ts";
import { getTestOptions, RowWarning, ValueFields } from "./conditions-form.tsx";
import { createGrantRows, createRule, type GrantRow } from "./grant-rows.ts";

const DURATIONS = { "15": "15 minutes", "60": "1 hour" };
const MAX_PREVIEW_LENGTH = 200;
const DUPLICATES_ASK = "A write that is identical to one already sent under the grant still asks";

interface Props {
  prompt: Prompt;
  details: Outputs["approvals"]["detailsOf"];
  onApproved: () => void;
  onClose: () => void;
}

/** Approves a call and makes a timed grant, which starts pinned to that call's arguments. */
export function GrantDialog({ prompt, details, onApproved, onClose }: Props): ReactNode {
  const { id, agentName, toolName, revision, readOnly, isHandlerPaused } = prompt;
  const [duration, setDuration] = useState<keyof typeof DURATIONS>("15");
  const [maxCalls, setMaxCalls] = useState(String(details.defaultMaxCalls));
  const [rows, setRows] = useState(() => createGrantRows(details.inputSchema, details.arguments));
  const isArmed = useArmed();
  const widenedRows = rows.filter(({ rule }) => rule !== "pinned");
  // At each write, even a pinned grant covers the later writes of this call.
  const coversNothing = !readOnly && !isHandlerPaused && widenedRows.length === 0;
  const approve = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async () =>
      client.approvals.approve.mutate({
        id,
        minutes: duration === "15" ? 15 : 60,
        maxCalls: Number(maxCalls),
        widenedPaths: widenedRows.map(({ subject }) => subject.path),
        conditions: createConditions(rows.flatMap(({ rule }) => (typeof rule === "string" ? [] : rule))),
      }),
    onSuccess: onApproved,
  });
  const writeHint = coversNothing
    ? `${DUPLICATES_ASK}, so ${rows.length > 0 ? "widen at least one argument" : "a grant would cover no other call"}.`
    : `${DUPLICATES_ASK}.`;
  return (
    <Dialog
      wide
      title={`Timed grant for ${toolName}`}
      description={`Approves this call, and lets ${agentName} make others like it to revision ${revision} with no prompt. That includes calls that are waiting now.`}
      onClose={onClose}
    >
      <Form onSubmit={approve.mutate} error={approve.error} className="gap-5!">
        <div className="flex gap-2">
          <SelectField label="Duration" className="w-44" value={duration} options={DURATIONS} onChange={setDuration} />
          <TextField
            label="Maximum calls"
            name="maxCalls"
            hint="This call counts as one."
            inputMode="numeric"
            className="w-44"
            value={maxCalls}
            onChange={setMaxCalls}
          />
        </div>
        <Section
          title="Arguments"
          hint={readOnly ? "Each is pinned to this call's value until you widen it." : writeHint}
        >
          {rows.map((row, index) => (
            <GrantRowFields key={index} row={row} onChange={(rule) => setRows(rows.with(index, { ...row, rule }))} />
          ))}
        </Section>
        <FormProblem />
        <DialogActions onCancel={onClose}>
          <Button type="submit" look="primary" disabled={!isArmed || coversNothing} busy={approve.isPending}>
            Approve for {DURATIONS[duration]}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function GrantRowFields({ row, onChange }: { row: GrantRow; onChange: (rule: GrantRow["rule"]) => void }): ReactNode {
  const { subject, approvedValue, rule } = row;
  const name = subject.path.join(".");
  return (
    <fieldset aria-label={`Argument ${name}`} className="min-w-0">
      <div className="flex items-start gap-2">
        <SelectField<string>
          label={name}
          className="flex-2 wrap-anywhere"
          value={typeof rule === "string" ? rule : rule.test}
          options={{ pinned: "is as in this call", any: "has any value", ...getTestOptions(subject) }}
          onChange={(choice) => onChange(createRule(row, choice as "pinned" | "any" | TestName))}
        />
        {typeof rule === "string" ? (
          <div className="mt-6 flex h-8 min-w-0 flex-3 items-center text-muted">
            <code className="truncate">
              {rule === "pinned" && (
                <InertText>{JSON.stringify(approvedValue)?.slice(0, MAX_PREVIEW_LENGTH) ?? "omitted"}</InertText>
              )}
            </code>
          </div>
        ) : (
          <ValueFields row={rule} onChange={onChange} />
        )}
      </div>
      {typeof rule !== "string" && <RowWarning row={rule} />}
    </fieldset>
  );
}
