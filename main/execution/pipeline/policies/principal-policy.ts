import { type Agent, findInactiveReason } from "../../../agents/agent.ts";
import type { PipelineServices } from "../context.ts";
import type { AgentPrincipal } from "../principal.ts";
import { denyAsOutdated, denyAsUnavailable, type PolicyDecision, type PolicySubject } from "./policy.ts";

/** The token that made the call must still be valid. */
export function principalPolicy({ principal }: PolicySubject, services: PipelineServices): PolicyDecision | null {
  if (principal.type === "administrator") return null;
  const agent = findCurrentAgent(principal, services);
  if (!agent) return denyAsUnavailable("the agent was deleted");
  const inactiveReason = findInactiveReason(agent);
  if (inactiveReason) return denyAsUnavailable(inactiveReason.toLowerCase());
  return agent.tokenHash === principal.agent.tokenHash ? null : denyAsOutdated("the agent's token was replaced");
}

export function findCurrentAgent({ type, agent }: AgentPrincipal, { agents }: PipelineServices): Agent | undefined {
  return type === "playground" ? agent : agents.find(agent.id);
}
