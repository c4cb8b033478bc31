import type { CallStage } from "../context.ts";

/** Once the runtime has ended, waits for its pending writes, so that their status is known, and aborts its reads. */
export const settleRequests: CallStage = async ({ signal, journal, lifecycle }, next) => {
  signal.throwIfAborted();
  const outcome = await next();
  if (!journal.hasPendingRequests) return outcome;
  lifecycle.beginSettling();
  await journal.waitForRequests((request) => request.isWrite);
  lifecycle.abortRequests();
  await journal.waitForRequests();
  return outcome;
};
