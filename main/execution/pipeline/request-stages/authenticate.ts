import { sendAuthenticated } from "../../../egress/authentication.ts";
import type { Credential } from "../../../egress/policy.ts";
import type { RequestStage } from "../context.ts";

/** Attaches the connection's credential, which may mean waiting for an OAuth token. */
export const authenticate: RequestStage = (request, { signal }, next) => {
  if (!request.isAuthenticated) return next();
  const sendWith = (credential: Credential): ReturnType<typeof next> => {
    request.credential = credential;
    return next();
  };
  return sendAuthenticated(request.destination, signal, sendWith, () => request.resetAttempt());
};
