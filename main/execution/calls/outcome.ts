import type { ContentBlock } from "@modelcontextprotocol/server";
import type { CallStatus } from "../../activity/entry.ts";
import type { JsonObject } from "../../support/json.ts";
import { messageOf } from "../../support/refusal.ts";
import type { Delivery } from "./delivery.ts";

export type FinalStatus = Exclude<CallStatus, "running" | "waiting">;

/** What a caller is told. */
export interface CallResult {
  isError: boolean;
  /** The result as JSON, or what went wrong and what to do next. */
  text: string;
  /** A warning that goes with a result, or what to do about a provider's refusal. */
  note?: string;
  /** The parsed result, where the tool has an output schema or its MCP server gave one. */
  structured?: unknown;
  /** An upstream server's own blocks, which are sent in place of `text`. */
  content?: ContentBlock[];
  /** Present where `text` or `note` is about what was sent. */
  delivery?: Delivery;
  /** That of the revision that ran. */
  outputSchema?: JsonObject;
}

export interface CallOutcome {
  status: FinalStatus;
  /** One line for the log. */
  summary: string;
  result: CallResult;
  /** What the output schema is checked against. */
  json?: string;
  /** What was thrown, unless the runtime returned an output. */
  error?: unknown;
}

/** Ends a call from outside its handler. The message is for the agent; `summary` is for the log, if it differs. */
export class CallAbortedError extends Error {
  constructor(
    readonly status: FinalStatus,
    message: string,
    readonly summary: string = message,
  ) {
    super(message);
  }
}

export type RejectionCause = "unauthorized" | "denied" | "paused" | "invalid" | "limit" | "duplicate";

/** Refuses a call before it has begun to run. */
export class CallRejectedError extends CallAbortedError {
  constructor(
    readonly rejectionCause: RejectionCause,
    message: string,
    summary?: string,
  ) {
    super("refused", message, summary);
  }
}

export function createFailure(error: unknown): CallOutcome {
  const text = messageOf(error);
  const { status, summary } =
    error instanceof CallAbortedError ? error : ({ status: "failed", summary: text } as const);
  return { status, summary, result: { isError: true, text }, error };
}
