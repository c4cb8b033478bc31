import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import type { Agent } from "../../api/queries.ts";
import { useWindowState } from "../../api/window-state.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem, SelectField, TextField } from "../../ui/form.tsx";
import { formatMoment } from "../../ui/format.ts";
import { Section } from "../../ui/page.tsx";

const DAY_MS = 86_400_000;
const LIFETIMES = { in1: "In a day", in7: "In 7 days", in30: "In 30 days", in90: "In 90 days", in365: "In a year" };

type Edits = Partial<Record<"name" | "waitSeconds" | "callsPerMinute" | "expiry", string>>;

export function AgentDetails({ agent }: { agent: Agent }): ReactNode {
  const [edits, setEdits] = useWindowState<Edits>(`agent ${agent.id}/details`, {});
  const {
    name = agent.name,
    waitSeconds = String(agent.waitSeconds),
    callsPerMinute = String(agent.callsPerMinute ?? ""),
    expiry = agent.expiresAt === null ? "never" : "kept",
  } = edits;
  const onSuccess = (): Promise<void> => refresh("agents").then(() => setEdits({}));
  const update = useMutation(api.agents.update.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess }));
  const save = (): void =>
    update.mutate({
      ...agent,
      name,
      waitSeconds: Number(waitSeconds),
      // Anything but digits is sent as 0, to be refused: JSON would turn NaN into "no limit".
      callsPerMinute: callsPerMinute.trim() === "" ? null : Number(/^\s*\d{1,9}\s*$/.exec(callsPerMinute)?.[0] ?? 0),
      expiresAt:
        expiry === "kept" ? agent.expiresAt : expiry === "never" ? null : Date.now() + Number(expiry.slice(2)) * DAY_MS,
    });
  const edit =
    (field: keyof Edits) =>
    (value: string): void =>
      setEdits({ ...edits, [field]: value });
  return (
    <Section title="Details">
      <Form onSubmit={save} error={update.error} className="max-w-2xl">
        <div className="grid grid-cols-2 gap-4">
          <TextField label="Name" name="name" value={name} onChange={edit("name")} />
          <SelectField<string>
            label="Token expires"
            value={expiry}
            options={{
              ...(agent.expiresAt !== null && { kept: formatMoment(agent.expiresAt) }),
              never: "Never",
              ...LIFETIMES,
            }}
            onChange={edit("expiry")}
          />
          <TextField
            label="Wait limit, in seconds"
            name="waitSeconds"
            inputMode="numeric"
            hint="After this long with no answer, the call is parked and the agent is told to repeat it. Many clients give up at 60."
            value={waitSeconds}
            onChange={edit("waitSeconds")}
          />
          <TextField
            label="Calls per minute"
            name="callsPerMinute"
            inputMode="numeric"
            placeholder="No limit"
            hint="Further calls are refused, and the agent is told when to try again."
            value={callsPerMinute}
            onChange={edit("callsPerMinute")}
          />
        </div>
        <FormProblem />
        <Button type="submit" className="w-fit" disabled={Object.keys(edits).length === 0}>
          Save details
        </Button>
      </Form>
    </Section>
  );
}
