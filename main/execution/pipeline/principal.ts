import { ADMINISTRATOR } from "../../activity/activity.ts";
import type { Agent } from "../../agents/agent.ts";

/** `agent` is the record as it was when the call began. The Playground's is not stored. */
export interface AgentPrincipal {
  type: "agent" | "playground";
  id: string;
  name: string;
  agent: Agent;
}

/** Who makes a call. */
export type Principal = AgentPrincipal | { type: "administrator"; id: string; name: string };

export const ADMINISTRATOR_PRINCIPAL: Principal = { type: "administrator", id: ADMINISTRATOR, name: ADMINISTRATOR };

export function createAgentPrincipal(agent: Agent, type: AgentPrincipal["type"] = "agent"): AgentPrincipal {
  return { type, id: agent.id, name: agent.name, agent };
}

export function getAgentId({ type, id }: Principal): string | undefined {
  return type === "administrator" ? undefined : id;
}
