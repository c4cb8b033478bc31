import { LIMITS } from "../support/limits.ts";
import { formatBytes } from "../support/text.ts";
import { READABLE_ENCODINGS } from "./adapter.ts";
import type { RequestPolicy } from "./policy.ts";
import { refuse } from "./request-error.ts";

export const HEADER_NAME = /^[!#$%&'*+.^_`|~\dA-Za-z-]+$/;
export const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie"];

/** Headers that frame the request, or that can send it elsewhere or change its method. */
const TRANSPORT_HEADERS = new Set([
  "host",
  "forwarded",
  "x-forwarded-host",
  "x-forwarded-prefix",
  "x-host",
  "x-original-url",
  "x-rewrite-url",
  "x-http-method",
  "x-http-method-override",
  "x-method-override",
  "accept-encoding",
  "connection",
  "content-encoding",
  "content-length",
  "expect",
  "keep-alive",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);

export function isTransportHeader(name: string): boolean {
  return TRANSPORT_HEADERS.has(asServersReadName(name));
}

/** Checks an author's headers, and returns them with lower-case names. */
export function checkHeaders(
  headers: Record<string, string>,
  credentialNames: string[],
  { owner, requestHeaders }: RequestPolicy,
): Map<string, string> {
  const reserved = new Set([...CREDENTIAL_HEADERS, ...credentialNames.map(asServersReadName)]);
  const checked = new Map<string, string>();
  let size = 0;
  for (const [name, value] of Object.entries(headers)) {
    size += name.length + value.length;
    if (size > LIMITS.headerBytes) refuse(`the headers are larger than ${formatBytes(LIMITS.headerBytes)}.`);
    if (!HEADER_NAME.test(name)) refuse(`${JSON.stringify(name)} is not a header name.`);
    if (reserved.has(asServersReadName(name))) {
      refuse(`the header "${name}" carries credentials, which only the connection supplies.`);
    }
    if (name.toLowerCase() === "accept-encoding") requireReadable(value);
    else if (isTransportHeader(name)) refuse(`the header "${name}" could change where or how the request is sent.`);
    if (requestHeaders && !requestHeaders.includes(name.toLowerCase())) {
      refuse(`${owner} policy does not allow the header "${name}". It allows ${requestHeaders.join(", ")}.`);
    }
    if (!HEADER_VALUE.test(value)) refuse(`the header "${name}" may hold only printable ASCII, with no line break.`);
    if (checked.has(name.toLowerCase())) refuse(`the header "${name}" is given twice.`);
    checked.set(name.toLowerCase(), value);
  }
  return checked;
}

function requireReadable(encodings: string): void {
  const names = encodings.split(",").map((part) => part.replace(/;.*/, "").trim().toLowerCase());
  if (names.some((name) => !READABLE_ENCODINGS.includes(name))) {
    refuse(`the header "Accept-Encoding" may name only ${READABLE_ENCODINGS.join(", ")}.`);
  }
}

/** CGI-style servers read `X_API_KEY` and `X.Api.Key` as `X-Api-Key`. */
function asServersReadName(name: string): string {
  return name.toLowerCase().replaceAll(/[^a-z\d]/g, "-");
}
