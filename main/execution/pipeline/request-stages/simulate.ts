import { methodAndPathOf } from "../../../egress/exchange.ts";
import { CallAbortedError } from "../../calls/outcome.ts";
import type { RequestStage } from "../context.ts";

/** Answers the writes of a dry run, and every request of an offline run, without sending them. */
export const simulate: RequestStage = async (request, { mode, signal, lifecycle, simulateResponse }, next) => {
  if (mode === "live" || (mode === "dry-run" && !request.isWrite)) return next();
  signal.throwIfAborted();
  const response = simulateResponse?.(request.description);
  if (response && request.readResponse) {
    request.exchange.isSimulated = true;
    return request.readResponse(response, signal);
  }
  // Stopping the call keeps the handler from catching the error and continuing.
  const message = `Stopped at ${methodAndPathOf(request.description)}, which was not sent.`;
  throw lifecycle.stop(new CallAbortedError("cancelled", message));
};
