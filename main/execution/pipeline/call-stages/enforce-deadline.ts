import { LIMITS } from "../../../support/limits.ts";
import { CallAbortedError } from "../../calls/outcome.ts";
import type { CallStage } from "../context.ts";

/** The timeout is the lower of the connection's and the tool's own. It aborts even a write that is in flight. */
export const enforceDeadline: CallStage = ({ tool, deadline, lifecycle }, next) => {
  const connectionSeconds = tool.connection?.settings.policy.limits?.seconds ?? Infinity;
  const timeoutMs = Math.min(LIMITS.callMs, connectionSeconds * 1000, tool.timeoutMs ?? Infinity);
  deadline.start(timeoutMs, () =>
    lifecycle.abort(new CallAbortedError("failed", `The call was stopped at its limit of ${timeoutMs / 1000} s.`)),
  );
  return next().finally(() => deadline.cancel());
};
