import type { Connections } from "../connections/connections.ts";
import type { Tool } from "../tools/tool.ts";
import type { Agents } from "./agents.ts";
import { verdictFor } from "./permission.ts";
import type { Presence } from "./presence.ts";

interface Parts {
  agents: Agents;
  connections: Connections;
  presence: Presence;
}

/** The names of the connected agents that may call one of these tools, and that will not hear of its publication. */
export function agentsNeedingRestart({ agents, connections, presence }: Parts, published: Tool[]): string[] {
  return agents
    .all()
    .filter((agent) => presence.needsRestartToSeeChanges(agent.id))
    .filter((agent) =>
      published.some((tool) => verdictFor(agent, tool, connections.get(tool.connectionId)).permission !== "deny"),
    )
    .map((agent) => agent.name);
}
