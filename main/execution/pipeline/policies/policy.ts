import type { CallContext, PipelineServices } from "../context.ts";

/** `reason` is for the administrator, and completes "Allow: …". `message` is for the agent. */
export type PolicyDecision =
  { permission: "allow" | "ask"; reason: string } | { permission: "deny"; reason: string; message: string };

/** Decides from the records as they are now. Null means that the policy has no objection. */
export type CallPolicy = (call: CallContext, services: PipelineServices) => PolicyDecision | null;

/** What a call and a timed grant both rest on. */
export type PolicySubject = Pick<CallContext, "principal" | "tool">;

/** An agent never learns why a tool is denied. */
export function denyAsUnavailable(reason: string): PolicyDecision {
  return { permission: "deny", reason, message: "This tool is no longer available, so the call did not go on." };
}

export function denyAsOutdated(reason: string): PolicyDecision {
  const message = `The call did not go on, because ${reason} in the meantime. List the tools again.`;
  return { permission: "deny", reason, message };
}
