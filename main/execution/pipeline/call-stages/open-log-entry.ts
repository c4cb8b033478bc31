import { messageOf } from "../../../support/refusal.ts";
import type { CallStage } from "../context.ts";
import { getLogSubject, serializeArgumentsForLog } from "../resolved-tool.ts";

/** Stores the call's log entry. A call whose entry cannot be stored neither runs nor shows a prompt. */
export const openLogEntry: CallStage = async ({ principal, tool, input, journal, services, approval }, next) => {
  if (!services) return next();
  const subject = getLogSubject(tool, principal);
  const record = services.activity.prepareCall(principal.name, subject, serializeArgumentsForLog(tool, input));
  journal.attachLogRecord(record);
  try {
    // Calls that start together share one commit.
    if (approval.point === "never") await record.openSoon();
    else record.open();
  } catch (error) {
    throw new Error(`The call did not run: ${messageOf(error)}`, { cause: error });
  }
  return next();
};
