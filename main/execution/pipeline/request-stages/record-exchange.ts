import { RequestError } from "../../../egress/request-error.ts";
import type { RequestStage } from "../context.ts";

/** Adds the request to the journal, and gives it its final delivery status. */
export const recordExchange: RequestStage = async (request, { journal }, next) => {
  const { exchange, sendState } = request;
  const markSettled = journal.addRequest(request);
  try {
    return await next();
  } catch (error) {
    if (exchange.fate === "sending") exchange.fate = sendState.hasStarted ? "unknown" : "not-sent";
    if (!(error instanceof RequestError)) throw error;
    const described = request.describeFailure(error);
    exchange.error = described.message;
    throw described;
  } finally {
    markSettled();
  }
};
