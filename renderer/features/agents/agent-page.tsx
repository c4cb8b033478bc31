import { useMutation } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { useAgents, useGrants } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { ConfirmButton } from "../../ui/dialog.tsx";
import { Missing } from "../../ui/missing.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Page, PageBody } from "../../ui/page.tsx";
import { GrantList } from "../approvals/grant-list.tsx";
import { AgentAccess } from "./agent-access.tsx";
import { AgentDetails } from "./agent-details.tsx";
import { AgentStatus } from "./agent-status.tsx";
import { TokenSection } from "./token-section.tsx";

const onSettled = (): Promise<void> => refresh("agents");

export function AgentPage(): ReactNode {
  const navigate = useNavigate();
  const { agentId: id } = useParams({ from: "/agents/$agentId" });
  const agent = useAgents().find((candidate) => candidate.id === id);
  const grants = useGrants().filter(({ agentId }) => agentId === id);
  const update = useMutation(api.agents.update.mutationOptions({ onSettled }));
  const revoke = useMutation(api.agents.revoke.mutationOptions());
  const remove = useMutation(api.agents.delete.mutationOptions({ onSuccess: () => navigate({ to: "/agents" }) }));
  if (!agent) return <Missing what="agent" />;
  return (
    <Page
      title={
        <>
          <Link to="/agents" className="font-medium text-muted hover:text-ink">
            Agents
          </Link>
          <span className="font-normal text-muted">/</span>
          <span className="truncate">{agent.name}</span>
          <AgentStatus agent={agent} />
        </>
      }
      actions={
        agent.revoked ? (
          <Button onClick={() => remove.mutate({ id })}>Remove from the list</Button>
        ) : (
          <ConfirmButton
            title={`Revoke ${agent.name}?`}
            description="Its token stops working at once, and its waiting calls end. This cannot be undone; add a new agent for a new token."
            action="Revoke"
            onConfirm={() => revoke.mutate({ id })}
          >
            Revoke…
          </ConfirmButton>
        )
      }
    >
      <PageBody>
        {agent.revoked ? (
          <Notice tone="neutral">This agent's token no longer works. Add a new agent for a new token.</Notice>
        ) : (
          <>
            {agent.hasExpired && (
              <Notice tone="warn">
                This agent's token has expired. Set a later date under Details to let it work again.
              </Notice>
            )}
            <TokenSection agent={agent} />
            <GrantList grants={grants} />
            <AgentAccess key={agent.id} agent={agent} onChange={(changes) => update.mutate({ ...agent, ...changes })} />
            <AgentDetails agent={agent} />
          </>
        )}
      </PageBody>
    </Page>
  );
}
