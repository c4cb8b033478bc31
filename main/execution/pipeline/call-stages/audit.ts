import { CallRejectedError } from "../../calls/outcome.ts";
import { logIfUnexpected } from "../../calls/unexpected-errors.ts";
import type { CallStage } from "../context.ts";

/** Logs how the call ended. One that ended before `openLogEntry` is a rejection, and those are sampled. */
export const audit: CallStage = async (call, next) => {
  const outcome = await next();
  const { error, summary } = outcome;
  const { journal, services, principal, tool } = call;
  if (error !== undefined) logIfUnexpected(error, call);
  if (journal.hasLogRecord) {
    const mask = (tool.origin === "built-in" && tool.maskForLog) || String;
    journal.finish(outcome.status, mask(summary), mask(outcome.result.text));
  } else {
    const cause = error instanceof CallRejectedError ? error.rejectionCause : "denied";
    services?.rejections.record({ principal, tool, arguments: call.arguments, cause, summary });
  }
  return outcome;
};
