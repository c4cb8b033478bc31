import type { Connection } from "../connections/connection.ts";
import type { Permission, Tool } from "../tools/tool.ts";
import { type Agent, findInactiveReason } from "./agent.ts";

export interface Verdict {
  permission: Permission;
  /** For the administrator. An agent never learns why a tool is denied, or that it exists. */
  reason: string;
  /** The arguments that Ask lets pass. An agent's own Ask has none. */
  conditions?: Tool["conditions"];
}

/** Whether an agent may call a tool, and why. Listing, calling and the window all ask this one function. */
export function verdictFor(agent: Agent, tool: Tool, connection: Connection): Verdict {
  const deny = (reason: string): Verdict => ({ permission: "deny", reason });
  const inactiveReason = findInactiveReason(agent);
  if (inactiveReason) return deny(inactiveReason);
  if (connection.unverified) return deny("The connection could not be verified");
  if (tool.unverified) return deny("The tool could not be verified");
  if (!tool.published) return deny("The tool is not published");
  if (tool.heldBack !== undefined) return deny("The tool is held back until its change has been reviewed");
  if (!tool.enabled) return deny("The tool is disabled");
  if (!agent.connectionIds.includes(connection.id) && !agent.toolIds.includes(tool.id)) {
    return deny("Not granted to this agent");
  }
  const own = agent.exceptions[tool.id];
  return own
    ? { permission: own, reason: "Set for this agent" }
    : { permission: tool.permission, reason: "Set on the connection", conditions: tool.conditions };
}
