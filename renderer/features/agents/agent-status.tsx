import type { ReactNode } from "react";
import { type Agent, useSettings } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";

export function AgentStatus({ agent }: { agent: Agent }): ReactNode {
  const { connectedAgentIds } = useSettings();
  if (agent.revoked) return <Badge tone="bad">{agent.unverified ? "Could not be verified" : "Revoked"}</Badge>;
  if (agent.hasExpired) return <Badge tone="warn">Expired</Badge>;
  return connectedAgentIds.includes(agent.id) ? <Badge tone="good">Connected</Badge> : <Badge>Not connected</Badge>;
}
