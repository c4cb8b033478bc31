import { CallRejectedError } from "../../calls/outcome.ts";
import type { CallStage } from "../context.ts";
import { getPausedMessage } from "../policies/pause-policy.ts";

/** Rejects a new call during Pause all, before any work is spent on it. `pausePolicy` stops those that have begun. */
export const checkPause: CallStage = ({ services, principal }, next) => {
  if (services?.pause.isPaused) throw new CallRejectedError("paused", getPausedMessage(principal));
  return next();
};
