import { CallAbortedError } from "../calls/outcome.ts";
import type { CallContext, PipelineServices } from "./context.ts";
import { connectionPolicy } from "./policies/connection-policy.ts";
import { pausePolicy } from "./policies/pause-policy.ts";
import { permissionPolicy } from "./policies/permission-policy.ts";
import { type CallPolicy, denyAsUnavailable, type PolicyDecision } from "./policies/policy.ts";
import { principalPolicy } from "./policies/principal-policy.ts";
import { revisionPolicy } from "./policies/revision-policy.ts";

/** Evaluated when a call begins, after every change, after every wait for a person, and before each request leaves. */
export const CALL_POLICIES: readonly CallPolicy[] = [
  principalPolicy,
  connectionPolicy,
  permissionPolicy,
  revisionPolicy,
  pausePolicy,
];

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

const APPROVAL_REQUIRED = {
  reason: "it now needs a person's approval",
  message: "The call did not go on, because this tool now needs a person's approval.",
};

/** The strictest decision wins, and among equally strict ones the first. */
export function evaluatePolicies(call: CallContext, services: PipelineServices): PolicyDecision {
  let strictest: PolicyDecision | undefined;
  for (const policy of CALL_POLICIES) {
    const decision = policy(call, services);
    if (decision && (!strictest || STRICTNESS[decision.permission] > STRICTNESS[strictest.permission])) {
      strictest = decision;
    }
  }
  return strictest ?? denyAsUnavailable("no policy allows it");
}

/** Stops a call that is now denied, or that has gone on without a standing approval and would now need one. */
export function stopIfUnauthorized(call: CallContext, services: PipelineServices): void {
  const { approval, lifecycle } = call;
  const decision = evaluatePolicies(call, services);
  const lacksApproval = approval.source === "policy" || approval.grant?.isRevoked;
  const isUnapproved = decision.permission === "ask" && lacksApproval && !lifecycle.isWaiting;
  const denial = decision.permission === "deny" ? decision : isUnapproved && APPROVAL_REQUIRED;
  if (denial) lifecycle.stop(new CallAbortedError("refused", denial.message, `Stopped: ${denial.reason}.`));
}

/** Throws unless the call may go on. It sees what another process has committed up to this moment. */
export function requireAuthorization(call: CallContext): void {
  const { services, signal } = call;
  if (services) {
    services.store.catchUp();
    stopIfUnauthorized(call, services);
  }
  signal.throwIfAborted();
}
