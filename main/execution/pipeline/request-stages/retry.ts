import { setTimeout as sleep } from "node:timers/promises";
import { RequestError } from "../../../egress/request-error.ts";
import { retryDelayMs } from "../../../egress/retry.ts";
import type { RequestStage } from "../context.ts";

/** Retries a read while the provider is busy and the deadline allows. A write is never retried. */
export const retry: RequestStage = async (request, { signal, deadline }, next) => {
  if (request.isWrite) return next();
  for (let attempt = 1; ; attempt += 1) {
    try {
      return await next();
    } catch (error) {
      if (!(error instanceof RequestError) || signal.aborted) throw error;
      const isStaleSocket = attempt === 1 && request.sendState.isSocketUnconfirmed;
      if (!isStaleSocket) {
        const status = error.failure === "status" ? error.status : undefined;
        const delayMs = retryDelayMs(status ?? 0, request.retryAfter, attempt);
        if (delayMs === null || delayMs >= deadline.remainingMs) throw error;
        await sleep(delayMs, undefined, { signal });
      }
      request.resetAttempt();
    }
  }
};
