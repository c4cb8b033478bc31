import { MIMEType } from "node:util";
import type { Masker } from "./masking.ts";
import type { RequestPolicy } from "./policy.ts";
import { RequestError } from "./request-error.ts";
import type { RawReply } from "./transport.ts";

/** A successful response as a tool sees it: decoded, within the limits, and with the credential masked. */
export interface Reply {
  ok: true;
  status: number;
  headers: Record<string, string>;
  data: unknown;
  /** The provider's own JSON, where it says just what `data` does. */
  json?: string;
}

/** What the third argument of a reviver holds; TypeScript's library does not describe it yet. */
interface ReviverContext {
  source?: string;
}

/** Written out, the digits let V8 skip ahead: `\d{16}` takes seven times as long over a large reply. */
const LONG_INTEGER = new RegExp(String.raw`(?<![\w".])${String.raw`\d`.repeat(16)}`);

export function mayHoldLargeInteger(json: string): boolean {
  return LONG_INTEGER.test(json);
}

export function visibleHeaders(reply: RawReply, policy: RequestPolicy, masker: Masker): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const name of reply.headerNames) {
    const passes = (listed: string): boolean =>
      listed === name || (listed.endsWith("*") && name.startsWith(listed.slice(0, -1)));
    const value = policy.replyHeaders.some(passes) ? reply.header(name) : undefined;
    if (value !== undefined) headers[name] = masker.mask(value);
  }
  return headers;
}

/** Takes text fields out of JSON text. It works on the text, so that the log and `"text"` replies lose them too. */
export function withoutFields(json: string, names: readonly string[] = []): string {
  return names.reduce((text, name) => {
    if (!text.includes(name)) return text;
    const field = String.raw`\s*"${RegExp.escape(name)}"\s*:\s*"(?:[^"\\]|\\.){0,4096}"`;
    return text.replaceAll(new RegExp(String.raw`,${field}|(?<=\{)${field}\s*,?`, "g"), "");
  }, json);
}

/** Decodes a body in the character set that its content type names. */
export function decodeText(body: Buffer, contentType: string): string {
  try {
    const charset = /charset/i.test(contentType) ? new MIMEType(contentType).params.get("charset") : null;
    return new TextDecoder(charset ?? "utf-8").decode(body);
  } catch {
    throw new RequestError("reply", "The reply's content type names a character set that cannot be read.");
  }
}

/**
 * Parses a JSON reply, keeping every digit of large integers. `masker` is given where the text holds a secret:
 * values are then masked one by one, since masking the text could break its syntax.
 */
export function parseJsonReply(text: string, masker: Masker | null): unknown {
  try {
    if (!masker && !mayHoldLargeInteger(text)) return JSON.parse(text);
    return JSON.parse(text, (_key: string, value: unknown, context?: ReviverContext) => {
      const exact = keepDigits(value, context?.source);
      return masker ? maskValue(exact, masker) : exact;
    });
  } catch {
    // The parser's own message quotes the text around the fault, which may be part of a secret.
    throw new RequestError("reply", 'The reply claims to be JSON but is not. In code, responseType "text" reads it.');
  }
}

function keepDigits(value: unknown, source = ""): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? source : value;
}

/** Masks one value. The reviver has already been through its children. */
function maskValue(value: unknown, masker: Masker): unknown {
  if (typeof value === "string" || typeof value === "number") {
    const masked = masker.mask(String(value));
    return masked === String(value) ? value : masked;
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [masker.mask(key), child]));
}
