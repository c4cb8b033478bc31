import { STATUS_CODES } from "node:http";
import { isJsonObject } from "../support/json.ts";
import type { Masker } from "./masking.ts";
import type { RequestPolicy } from "./policy.ts";
import { RequestError } from "./request-error.ts";

/** 300 and 304 are not among them: Salesforce answers 300 when an external id matches several records. */
export function isRedirect(status: number): boolean {
  return [301, 302, 303, 307, 308].includes(status);
}

/** The keys under which APIs usually put the text or the code of an error. */
const MESSAGE_KEYS = /^(?:errors?|(?:error_?)?(?:message|description|code)|detail|title)$/i;
/** One short line with no markup cannot be a record. */
const PLAIN_MESSAGE = /^[^\n{}<>=]{0,200}$/;

/**
 * The error for a reply other than 2xx, with the provider's own message. `body` is already masked. If `isBodyPrivate`,
 * nothing but the message is quoted, since an error's body can hold a whole record.
 */
export function statusError(
  status: number,
  body: string,
  { readError }: RequestPolicy,
  masker: Masker,
  isBodyPrivate = false,
): RequestError {
  const heading = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  const readMessage = (json: unknown): string =>
    readError?.(json) || (isBodyPrivate ? listErrorMessages(json).join(" ") : body);
  const fallback = !isBodyPrivate || PLAIN_MESSAGE.test(body.trim()) ? body : "";
  const message = readError || isBodyPrivate ? masker.mask(findMessage(body, readMessage) ?? fallback) : body;
  const detail = isRedirect(status) ? "redirects are not followed." : message.trim();
  return new RequestError("status", detail === "" ? heading : `${heading}: ${detail}`, status);
}

function findMessage(body: string, readMessage: (json: unknown) => string): string | undefined {
  try {
    return readMessage(JSON.parse(body));
  } catch {
    // A gateway's page says all that it has to say in its title.
    return /<title>([^<]{1,500})</i.exec(body)?.[1];
  }
}

export function listErrorMessages(json: unknown): string[] {
  if (typeof json === "string") return [json];
  if (Array.isArray(json)) return json.flatMap(listErrorMessages);
  if (!isJsonObject(json)) return [];
  return Object.entries(json).flatMap(([key, value]) => (MESSAGE_KEYS.test(key) ? listErrorMessages(value) : []));
}
