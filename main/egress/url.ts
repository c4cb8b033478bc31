import { LIMITS } from "../support/limits.ts";
import { formatBytes } from "../support/text.ts";
import { isUnder } from "../support/url-paths.ts";
import { refuse } from "./request-error.ts";

type FieldValue = string | number | boolean | null;
export type FieldValues = FieldValue | FieldValue[] | Delimited;
export type Fields = Record<string, FieldValues>;

/** Items that share one field, with a delimiter that is not encoded. A class, so that no JSON can pose as one. */
export class Delimited {
  constructor(
    readonly items: string[],
    readonly delimiter: string,
  ) {}
}

/** More layers of percent-encoding than any honest path has. */
const MAX_ENCODING_LAYERS = 4;

/** Joins an author's path and query to the base URL. The result lies under the base URL, or the request is refused. */
export function buildUrl(baseUrl: URL, path: string, query: string): URL {
  checkUrlSize(path);
  checkPath(path);
  const basePath = baseUrl.pathname.replace(/\/$/, "");
  const url = new URL(baseUrl);
  url.pathname = path === "" ? basePath : `${basePath}/${path.replace(/^\//, "")}`;
  url.search = query;
  if (url.origin !== baseUrl.origin || !isUnder(url.pathname, basePath)) {
    refuse("the path leads outside the connection's base URL.");
  }
  checkUrlSize(url.href);
  return url;
}

/** Encodes a query or a form. An array repeats its key, and null leaves it out. */
export function encodeFields(fields: Fields): string {
  const encodeValue = (value: Exclude<FieldValue, null> | Delimited): string =>
    value instanceof Delimited ? value.items.map(encodeText).join(value.delimiter) : encodeText(String(value));
  return Object.entries(fields)
    .flatMap(([key, values]) =>
      [values].flat().flatMap((value) => (value === null ? [] : `${encodeText(key)}=${encodeValue(value)}`)),
    )
    .join("&");
}

export function encodeText(text: string): string {
  return text.isWellFormed() ? encodeURIComponent(text) : refuse("a parameter holds half of a Unicode surrogate pair.");
}

export function checkFieldKeys(fields: Fields, reservedKeys: readonly string[]): void {
  const isReserved = (name: string): boolean => reservedKeys.some((reserved) => asServersReadKey(reserved) === name);
  const key = Object.keys(fields).find((candidate) => isReserved(asServersReadKey(candidate)));
  if (key !== undefined) refuse(`the parameter "${key}" could replace the credential or the method.`);
}

/** PHP and Rack read `API.key[]` and ` api_key` as `api_key`, and some servers stop at a NUL. */
function asServersReadKey(key: string): string {
  const [name = ""] = key.replace(/^[\s[\]]+/, "").split(/[[\]\p{Cc}]/u, 1);
  return name.trim().toLowerCase().replaceAll(/[. ]/g, "_");
}

function checkUrlSize(text: string): void {
  if (text.length > LIMITS.urlBytes) refuse(`the URL is longer than ${formatBytes(LIMITS.urlBytes)}.`);
}

function checkPath(path: string): void {
  if (/^(?:[a-z][a-z\d+.-]*:|\/\/)/i.test(path)) {
    refuse('"path" must be relative to the connection\'s base URL, as in "/invoices/42".');
  }
  if (/[?#]/.test(path)) refuse('"path" cannot contain "?" or "#". Put the query in "params".');
  if (path.includes("\\")) refuse('"path" cannot contain a backslash.');
  if (/\p{Cc}/u.test(path)) refuse('"path" cannot contain control characters.');
  if (path.includes("//")) refuse('"path" has an empty segment. Is a value missing?');
  if (fullyDecoded(path).split(/[/\\]/).some(isDotSegment)) {
    refuse('"path" cannot contain "." or ".." segments, in any encoding.');
  }
}

/** The path as the most eager chain of proxies and servers would read it. */
export function fullyDecoded(path: string): string {
  let decoded: string;
  try {
    decoded = decodeURIComponent(encodeURI(path).replaceAll("%25", "%"));
  } catch {
    refuse('"path" has a malformed percent-escape or character. Use encodeURIComponent on each value.');
  }
  for (let layer = 1; layer <= MAX_ENCODING_LAYERS; layer += 1) {
    const next = unescapeOnce(decoded).normalize("NFKC");
    if (next === decoded) return decoded;
    decoded = next;
  }
  return refuse('"path" is percent-encoded too many times.');
}

/** Decodes what it can, as servers do: `%2e`, IIS's `%u002e`, and the overlong forms of UTF-8. */
function unescapeOnce(text: string): string {
  return text
    .replaceAll(/%u([\da-f]{4})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replaceAll(/%c0%a([ef])/gi, "%2$1")
    .replaceAll(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/** Servers variously drop `;parameters`, spaces and everything after a NUL before they resolve a segment. */
function isDotSegment(segment: string): boolean {
  return /^\s*\.\.?\s*(?:[;?#\p{Cc}]|$)/u.test(segment);
}
