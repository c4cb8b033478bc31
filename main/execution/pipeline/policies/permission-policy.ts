import { type Verdict, verdictFor } from "../../../agents/permission.ts";
import { meetsConditions } from "../../../approvals/conditions.ts";
import type { PipelineServices } from "../context.ts";
import type { AgentPrincipal } from "../principal.ts";
import type { PublishedTool } from "../resolved-tool.ts";
import { type CallPolicy, denyAsUnavailable } from "./policy.ts";
import { findCurrentAgent } from "./principal-policy.ts";

/** Deny, Ask or Allow as the administrator has set it. Conditions and a timed grant turn Ask into Allow. */
export const permissionPolicy: CallPolicy = ({ principal, tool, mode, input, journal, approval }, services) => {
  if (principal.type === "administrator") {
    const reason = mode === "live" ? "run from the editor" : "dry run from the editor, which sends no write";
    return { permission: "allow", reason };
  }
  if (tool.origin !== "published") {
    const agent = findCurrentAgent(principal, services);
    const isGranted = agent && tool.origin === "built-in" && tool.isGrantedTo?.(agent);
    return isGranted
      ? { permission: "allow", reason: "granted to this agent" }
      : denyAsUnavailable("not granted to this agent");
  }

  const verdict = resolveCurrentPermission(principal, tool, services, { isFinishing: journal.hasAppliedWrite });
  const { permission, conditions } = verdict;
  const reason = verdict.reason.toLowerCase();
  if (permission === "deny") return denyAsUnavailable(reason);
  if (permission === "ask" && conditions && meetsConditions(conditions, input)) {
    return { permission: "allow", reason: `Ask is ${reason}, but the arguments meet its conditions` };
  }
  // A grant that runs out does not stop the calls that it has let in. One that is revoked does.
  if (permission === "ask" && approval.grant && !approval.grant.isRevoked) {
    return { permission: "allow", reason: `Ask is ${reason}, but a timed grant covers it` };
  }
  return { permission, reason };
};

/** With `isFinishing`, disabling, archiving and deleting the tool are ignored, so that no job is left half done. */
export function resolveCurrentPermission(
  principal: AgentPrincipal,
  { toolId, record, connection }: PublishedTool,
  services: PipelineServices,
  { isFinishing = false } = {},
): Verdict {
  const agent = findCurrentAgent(principal, services);
  const current = services.tools.find(toolId);
  if (agent && isFinishing && !current?.published && !current?.unverified) {
    // Archiving and deleting also remove the tool from each agent's record, which is no decision about the agent.
    const exceptions = { ...principal.agent.exceptions, ...agent.exceptions };
    return verdictFor({ ...agent, toolIds: principal.agent.toolIds, exceptions }, record, connection);
  }
  if (!agent || !current) return { permission: "deny", reason: "Its agent or tool was deleted" };
  return verdictFor(agent, isFinishing ? { ...current, enabled: true } : current, connection);
}
