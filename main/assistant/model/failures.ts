import { APICallError, type FinishReason } from "ai";
import { RequestError } from "../../egress/request-error.ts";
import { retryDelayMs } from "../../egress/retry.ts";
import { isJsonObject } from "../../support/json.ts";
import { messageOf } from "../../support/refusal.ts";

const MAX_ATTEMPTS = 4;
const MAX_RETRY_WAIT_MS = 60_000;
/** Anthropic's own status for what others call 503. */
const OVERLOADED = 529;

const REMEDIES: Partial<Record<number, string>> = {
  401: "Check the API key in Settings.",
  403: "Check that the key may use this model.",
  404: "Check the model's name and base URL in Settings.",
  429: "Try again later, or check the account's limits.",
};

/** How long to wait before asking again, or null if the failure is final. */
export function retryDelayFor(error: unknown, attempt: number): number | null {
  if (!APICallError.isInstance(error) || attempt >= MAX_ATTEMPTS) return null;
  const { statusCode = 0, responseHeaders } = error;
  const delay = retryDelayMs(statusCode === OVERLOADED ? 503 : statusCode, responseHeaders?.["retry-after"], attempt);
  return delay !== null && delay <= MAX_RETRY_WAIT_MS ? delay : null;
}

/** It may quote the server, and so must be masked. */
export function describeFailure(error: unknown, host: string): string {
  if (error instanceof RequestError) return error.message;
  if (APICallError.isInstance(error)) {
    const { statusCode = 0, message, cause } = error;
    if (cause instanceof RequestError) return cause.message;
    if (statusCode < 300) return cutOff(host);
    return [`${host} answered HTTP ${statusCode}.`, REMEDIES[statusCode], message && `It said: ${message}`]
      .filter(Boolean)
      .join(" ");
  }
  if (error instanceof Error && /^AI_(?:InvalidResponseData|NoOutputGenerated)/.test(error.name)) return cutOff(host);
  const said = isJsonObject(error) && typeof error.message === "string" ? error.message : messageOf(error);
  return `The reply from ${host} ended in an error: ${said}`;
}

/** Why a reply that ended in this way must not be used, if it must not. */
export function describeEnding(reason: FinishReason, rawReason: string | undefined, host: string): string | null {
  if (reason === "content-filter") return "The model refused this request.";
  if (reason === "length") return "The model reached its length limit before it had finished. Ask for less.";
  const isWhole = reason === "stop" || reason === "tool-calls" || (reason === "other" && rawReason !== undefined);
  return isWhole ? null : cutOff(host);
}

function cutOff(host: string): string {
  return `The reply from ${host} was cut off. Try again.`;
}
