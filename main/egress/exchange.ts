import type { FileFacts } from "./files.ts";
import type { Effect } from "./policy.ts";

/** What became of a request. `unknown` means that the provider may or may not have acted on it. */
export type Fate = "sending" | "succeeded" | "rejected" | "not-sent" | "unknown";

/** A request exactly as it is sent, short of the credential. */
export interface OutgoingRequest {
  method: string;
  url: string;
  effect: Effect;
  headers: Record<string, string>;
  body?: string;
}

/** One request and its reply, as the log and the window show them. It holds no credential. */
export interface Exchange {
  /** Absent where the options were refused before they made a request. */
  request?: OutgoingRequest;
  fate: Fate;
  /** It was not sent, and its fate is that of a typed reply. */
  isSimulated?: true;
  status?: number;
  /** Those that the policy lets a tool see. */
  replyHeaders?: Record<string, string>;
  replyBody?: string;
  replyFile?: FileFacts;
  error?: string;
  /** From the start of the call. */
  startMs?: number;
  durationMs?: number;
}

export function fateOfStatus(status: number): Fate {
  if (status >= 200 && status < 300) return "succeeded";
  // A server can fail after it has committed, and "see other" often follows a write that was carried out.
  const isInconclusive = status === 302 || status === 303 || (status >= 500 && status !== 501 && status !== 503);
  return isInconclusive ? "unknown" : "rejected";
}

export function methodAndPathOf({ method, url }: OutgoingRequest): string {
  return `${method} ${new URL(url).pathname}`;
}

/** The writes with one of the given fates, each as `POST /path`. */
export function writesThat(exchanges: readonly Exchange[], ...fates: Fate[]): string[] {
  return exchanges.flatMap(({ request, fate, isSimulated }) =>
    request?.effect === "write" && !isSimulated && fates.includes(fate) ? methodAndPathOf(request) : [],
  );
}
