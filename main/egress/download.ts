import { parse as parseDisposition } from "content-disposition";
import { LIMITS } from "../support/limits.ts";
import { isLoopback } from "../support/loopback.ts";
import { mediaTypeOf } from "../support/media-types.ts";
import { clip } from "../support/text.ts";
import type { FileHandle } from "./files.ts";
import type { Masker } from "./masking.ts";
import { checkPathRules } from "./path-rules.ts";
import type { Destination } from "./policy.ts";
import { RequestError } from "./request-error.ts";
import type { RawReply } from "./transport.ts";
import { checkFieldKeys } from "./url.ts";

const MAX_FILENAME_BYTES = 255;

interface Redirect {
  from: URL;
  location: string | undefined;
  /** Counting this one. */
  count: number;
}

/**
 * Where a download's redirect leads, if the policy lets it be followed. It opens no socket. Its messages name only
 * the host, since the rest of a signed URL is a secret.
 */
export function redirectTarget(
  { from, location, count }: Redirect,
  { baseUrl, policy }: Pick<Destination, "baseUrl" | "policy">,
  masker: Masker,
): URL {
  const stop: (why: string) => never = (why) => {
    throw new RequestError("reply", masker.mask(`The download was stopped: ${why}.`));
  };
  if (count > LIMITS.redirects) stop(`it was redirected more than ${LIMITS.redirects} times`);
  const url = location ? URL.parse(location, from) : null;
  if (!url || url.username !== "" || url.password !== "") stop("it was redirected to an address that cannot be used");
  url.hash = "";

  const storageHosts = policy.files?.storageHosts ?? [];
  const isListed = (host: string): boolean =>
    host.startsWith("*.") ? url.host.endsWith(host.slice(1)) : url.host === host;
  if (url.origin === baseUrl.origin) {
    const basePath = baseUrl.pathname.replace(/\/$/, "");
    const isUnderBase = url.pathname.startsWith(`${basePath}/`);
    if (!isUnderBase && !storageHosts.some(isListed)) stop("it was redirected outside the connection's base URL");
    try {
      checkFieldKeys(Object.fromEntries(url.searchParams), policy.refusedParams);
      if (isUnderBase) checkPathRules(policy, "GET", url.pathname.slice(basePath.length), true);
    } catch {
      stop("it was redirected to an address that the policy does not allow, such as a sign-in page");
    }
    return url;
  }
  if (!storageHosts.some(isListed)) {
    stop(`it was redirected to ${url.host}, which is not a storage host (${storageHosts.join(", ") || "none is set"})`);
  }
  // Plain HTTP stays on this computer: only a base URL and a storage host that are both loopback can use it.
  const mayBePlain = baseUrl.protocol === "http:" && isLoopback(url.hostname);
  if (url.protocol !== "https:" && !(url.protocol === "http:" && mayBePlain)) stop(`${url.host} was not on HTTPS`);
  if (masker.mask(url.href) !== url.href) stop(`the redirect would have shown the credential to ${url.host}`);
  return url;
}

/** `url` is the one that the tool asked for. */
export function factsOfFile(reply: RawReply, url: URL, masker: Masker): Pick<FileHandle, "filename" | "mimeType"> {
  const stated = parseDisposition(reply.header("content-disposition") ?? "").parameters.filename;
  const inPath = decodeURIComponent(url.pathname.replace(/\/$/, "").split("/").at(-1) ?? "");
  const name = masker.mask(stated || url.searchParams.get("name") || inPath);
  // A name is the sender's text, and must not pass for a path wherever a tool puts it.
  const plainName = name.replace(/^.*[/\\]/s, "").replaceAll(/\p{Cc}/gu, "");
  const mimeType = mediaTypeOf(reply.header("content-type") ?? "");
  return {
    filename: clip(/^\.*$/.test(plainName) ? "file" : plainName, MAX_FILENAME_BYTES),
    mimeType: mimeType && masker.mask(mimeType) === mimeType ? mimeType : "application/octet-stream",
  };
}
