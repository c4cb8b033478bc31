import { LIMITS } from "../support/limits.ts";
import { clip } from "../support/text.ts";

export type RequestFailure = "refused" | "dns" | "tls" | "proxy" | "network" | "sign-in" | "status" | "reply";

/** A failed request as a tool sees it. It never has a `cause`: the errors of axios carry the credential. */
export class RequestError extends Error {
  constructor(
    readonly failure: RequestFailure,
    message: string,
    readonly status?: number,
  ) {
    super(clip(message, LIMITS.errorMessageBytes));
  }
}

/** The other side turned the request down as a whole, so nothing of it was carried out. */
export class Rejected extends RequestError {}

/** Stops a request before anything is sent. */
export function refuse(rule: string): never {
  throw new RequestError("refused", `Request refused, nothing was sent: ${rule}`);
}
