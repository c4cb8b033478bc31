import { MASK } from "../../egress/masking.ts";
import { RequestError } from "../../egress/request-error.ts";
import { systemCodeOf } from "../../support/refusal.ts";
import { looksSecret, replaceSecretsInPath } from "../../support/secret-spotting.ts";
import { clip } from "../../support/text.ts";
import { AGENT_TOKEN_PREFIX } from "../../support/tokens.ts";
import { maskRegisteredSecrets } from "./secret-registry.ts";

const MAX_STRING_BYTES = 4096;
const MAX_DEPTH = 6;
/** With `MAX_STRING_BYTES`, bounds the size of a record. */
const MAX_VALUE_COUNT = 64;
const OMITTED = "[omitted]";

/** V8 quotes the text around a JSON syntax error, which can be part of a body or of a secret. */
const JSON_EXCERPT = /Unexpected token '[^]{1,2}', [^]{1,60}? is not valid JSON/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g;
/** Matched by form, because only the hashes of agent tokens are stored. */
const AGENT_TOKEN = new RegExp(`${AGENT_TOKEN_PREFIX}[\\w-]{43}`, "g");
const URL_USER_INFO = /(?<=:\/\/)[^\s/?#]+(?=@)/g;
const AUTHORIZATION_VALUE = /\b(?:Bearer|Basic|Token) +[\w.~+/=-]{8,}/g;
/** `name=`, `name: ` or `"name":`, with the value in a lookahead because it can contain further pairs. */
const NAME_VALUE_PAIR =
  /(?<![\w.-])([\w.-]{1,64})(?:=|: +|\\?["']: *)(?=(\\?"[^"]{0,4096}|'[^']{0,4096}|[^\s&"']{1,4096}))/g;

/** Masks registered secrets and well-known secret forms, and then truncates, so that no secret is left half masked. */
export function redactText(text: string): string {
  const masked = maskRegisteredSecrets(text)
    .replaceAll(JSON_EXCERPT, "Invalid JSON")
    .replaceAll(PRIVATE_KEY, MASK)
    .replaceAll(AGENT_TOKEN, MASK)
    .replaceAll(URL_USER_INFO, MASK)
    .replaceAll(AUTHORIZATION_VALUE, (value) => (looksSecret("", value) ? MASK : value));
  return clip(
    replaceSecretsInPath(maskNamedValues(masked), () => MASK),
    MAX_STRING_BYTES,
  );
}

function maskNamedValues(text: string): string {
  let masked = "";
  let copiedLength = 0;
  for (const { 0: prefix, 1: name = "", 2: quotedValue = "", index } of text.matchAll(NAME_VALUE_PAIR)) {
    const value = quotedValue.replace(/^\\?["']/, "");
    if (index < copiedLength || !looksSecret(name, value)) continue;
    const endIndex = index + prefix.length + quotedValue.length;
    masked += text.slice(copiedLength, endIndex - value.length) + MASK;
    copiedLength = endIndex;
  }
  return masked + text.slice(copiedLength);
}

/** An uncaught error from a worker thread passes only `instanceof`, and one from another realm only `Error.isError`. */
function isError(value: unknown): value is Error {
  return value instanceof Error || Error.isError(value);
}

/** Returns a bounded, JSON-safe copy of `properties` with secrets masked. */
export function redactProperties(properties: Record<string, unknown>): Record<string, unknown> {
  let valueCount = 0;

  function redactValue(value: unknown, depth: number): unknown {
    valueCount += 1;
    if (depth > MAX_DEPTH || valueCount > MAX_VALUE_COUNT) return OMITTED;
    if (value === undefined || value === null || typeof value === "number" || typeof value === "boolean") return value;
    if (typeof value === "string" || typeof value === "bigint") return redactText(String(value));
    if (isError(value)) return redactError(value, depth);
    if (Array.isArray(value)) return value.slice(0, MAX_VALUE_COUNT).map((item) => redactValue(item, depth + 1));
    // A buffer, a request or another class instance can hold a body or a credential.
    return Object.getPrototypeOf(value) === Object.prototype ? redactObject(value, depth) : OMITTED;
  }

  function redactObject(object: object, depth: number): Record<string, unknown> {
    return Object.fromEntries(
      Object.entries(object)
        .slice(0, MAX_VALUE_COUNT)
        .map(([name, value]) => [redactText(name), looksSecret(name, value) ? MASK : redactValue(value, depth + 1)]),
    );
  }

  /** Other fields are dropped: an HTTP client's error holds the whole request and response. */
  function redactError(error: Error, depth: number): Record<string, unknown> {
    // With a status, its message quotes the response body.
    if (error instanceof RequestError && error.status !== undefined) {
      return { name: "RequestError", code: error.failure, status: error.status };
    }
    const redactField = (value: unknown): unknown => (value === undefined ? value : redactValue(value, depth + 1));
    const redactCause = (cause: unknown): unknown =>
      typeof cause === "object" && !isError(cause) ? OMITTED : redactField(cause);
    return {
      name: redactField(error.name),
      code: redactField(systemCodeOf(error)),
      message: redactField(error.message),
      stack: redactField(error.stack),
      cause: redactCause(error.cause),
      errors: error instanceof AggregateError ? error.errors.slice(0, MAX_VALUE_COUNT).map(redactCause) : undefined,
    };
  }

  return redactObject(properties, 0);
}
