import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, type Outputs, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useConnections } from "../../api/queries.ts";
import { clearWindowState, useWindowState } from "../../api/window-state.ts";
import { ConnectionName } from "../../ui/badge.tsx";
import { Button, buttonStyle } from "../../ui/button.tsx";
import { Checkbox, Form, FormProblem, TextField } from "../../ui/form.tsx";
import { Page, PageBody, Section } from "../../ui/page.tsx";
import { toggled } from "./toggled.ts";
import { TokenHandover } from "./token-handover.tsx";

export function NewAgentPage(): ReactNode {
  const connections = useConnections();
  const [name, setName] = useWindowState("new agent/name", "");
  const [connectionIds, setConnectionIds] = useWindowState<string[]>("new agent/connections", []);
  const create = useMutation(
    api.agents.create.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess: () => clearWindowState("new agent/") }),
  );
  if (create.data) return <ConnectPage {...create.data} />;
  return (
    <Page title="Add agent">
      <PageBody narrow>
        <Form onSubmit={() => create.mutate({ name, connectionIds })} error={create.error} className="gap-6!">
          <TextField
            label="Name"
            name="name"
            placeholder="Claude Code"
            hint="Shown in approvals and in the activity log."
            autoFocus
            value={name}
            onChange={setName}
          />
          <Section
            title="Connections"
            hint="It gets every published tool of these, at the permission set there. You can grant single tools afterwards."
          >
            {connections.map(({ id, settings }) => (
              <Checkbox
                key={id}
                checked={connectionIds.includes(id)}
                onChange={(checked) => setConnectionIds(toggled(connectionIds, id, checked))}
              >
                <ConnectionName name={settings.account_alias} production={settings.production} />
              </Checkbox>
            ))}
            {connections.length === 0 && <p className="text-muted">There are no connections yet.</p>}
          </Section>
          <FormProblem />
          <Button type="submit" look="primary" className="w-fit" busy={create.isPending}>
            Create token
          </Button>
        </Form>
      </PageBody>
    </Page>
  );
}

function ConnectPage({ agent, token }: Outputs["agents"]["create"]): ReactNode {
  return (
    <Page title={`Connect ${agent.name}`}>
      <PageBody narrow>
        <TokenHandover agent={agent} token={token} />
        <Link to="/agents/$agentId" params={{ agentId: agent.id }} className={`${buttonStyle()} w-fit`}>
          Done
        </Link>
      </PageBody>
    </Page>
  );
}
