import { CallRejectedError } from "../../calls/outcome.ts";
import { decideApproval, findPromptLimitError } from "../approval-gate.ts";
import type { CallStage } from "../context.ts";
import { releaseUnusedGrants } from "../grant-coverage.ts";

/** Evaluates the policies, and sets the point at which a person is asked, if one is. */
export const decide: CallStage = (call, next) => {
  const { approval, journal, services, tool } = call;
  if (!services) return next();
  const decision = decideApproval(call, services);
  if (decision.permission === "deny") throw new CallRejectedError("denied", decision.message, decision.reason);
  if (decision.permission === "allow") {
    journal.addEvent(`Allow: ${decision.reason}`);
    if (!approval.grant) return next();
  } else {
    const limitError = findPromptLimitError(call, services);
    if (limitError) throw new CallRejectedError("limit", limitError);
    approval.point = tool.origin !== "published" ? "call" : tool.isSingleRequest ? "request" : tool.record.askAt;
    journal.addEvent(`Ask${approval.point === "write" ? " at each write" : ""}: ${decision.reason}`);
  }
  return next().finally(() => releaseUnusedGrants(call));
};
