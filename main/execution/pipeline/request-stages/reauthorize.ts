import { RequestError } from "../../../egress/request-error.ts";
import { messageOf } from "../../../support/refusal.ts";
import { requireAuthorization } from "../authorization.ts";
import type { RequestStage } from "../context.ts";

/** Evaluates the policies again after the last wait, which is that for the socket: just before the first byte. */
export const reauthorize: RequestStage = async (request, call, next) => {
  call.signal.throwIfAborted();
  request.sendState.beforeSend = (): void => {
    try {
      requireAuthorization(call);
    } catch (error) {
      // The transport would report any other type of error as a network failure.
      throw new RequestError("refused", messageOf(error));
    }
  };
  return next();
};
