import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { STATUS_CODES } from "node:http";
import { unlessAborted } from "../support/abort.ts";
import { LIMITS } from "../support/limits.ts";
import { readWithin } from "../support/read-stream.ts";
import { Refusal } from "../support/refusal.ts";
import { clip, formatBytes } from "../support/text.ts";
import type { Scope } from "./address-scope.ts";
import { networkError } from "./network-error.ts";
import { NO_CREDENTIAL, type Route } from "./policy.ts";
import { decodeText } from "./reply.ts";
import { isRedirect } from "./status-error.ts";
import { type RawReply, Transport } from "./transport.ts";

/** A fetch has this long, and a second more for each MiB that it may read. */
const BASE_SECONDS = 30;
const MAX_QUOTED_URL_BYTES = 300;

interface Terms {
  route: Route;
  maxBytes: number;
  signal: AbortSignal;
}

/** One request of a fetch. With no `addresses`, the proxy finds the host. */
interface Hop {
  url: URL;
  scope: Scope;
  addresses?: LookupAddress[];
}

/**
 * Reads the page or document at an address that the administrator typed, with no credential or cookie. The `url` of
 * the result is where redirects led. It rejects with a `Refusal`, or with the reason of `signal`.
 */
export async function fetchDocument(
  url: string,
  { route, maxBytes, signal: cancelled }: Terms,
): Promise<{ text: string; url: string; contentType: string }> {
  let target = documentUrl(url);
  const seconds = BASE_SECONDS + Math.ceil(maxBytes / 2 ** 20);
  const patience = new AbortController();
  const deadline = setTimeout(() => patience.abort(), seconds * 1000);
  const signal = AbortSignal.any([cancelled, patience.signal]);
  const transport = new Transport();
  try {
    let hop: Hop | undefined;
    for (let redirects = 0; redirects <= LIMITS.redirects; redirects += 1) {
      hop = await unlessAborted(hopTo(target, route, hop), signal);
      const reply = await transport.send(
        { method: "GET", url: target, headers: { accept: "*/*" }, body: undefined },
        { credential: NO_CREDENTIAL, route, signal, addresses: hop.addresses },
      );
      try {
        if (!isRedirect(reply.status)) return { url: target.href, ...(await contentOf(reply, maxBytes)) };
        target = redirectTarget(target, reply.header("location"));
      } finally {
        reply.body.on("error", () => undefined).destroy();
      }
    }
    throw new Refusal("unavailable", `The address redirects more than ${LIMITS.redirects} times.`);
  } catch (error) {
    cancelled.throwIfAborted();
    if (error instanceof Refusal) throw error;
    const late = `${target.host} did not send the document within ${seconds} s.`;
    throw new Refusal("unavailable", patience.signal.aborted ? late : networkError(error, target.host).message);
  } finally {
    clearTimeout(deadline);
    transport.close();
  }
}

/** Reads an address as people paste it. */
export function documentUrl(typed: string): URL {
  const text = typed.trim();
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Refusal("invalid", "Enter a web address, such as https://docs.example.com/api.");
  }
  if (url.username !== "" || url.password !== "") {
    throw new Refusal("invalid", "Take the user name and password out of the address. It is fetched without them.");
  }
  url.hash = "";
  return url;
}

export function redirectTarget(from: URL, location: string | undefined): URL {
  const url = location === undefined ? null : URL.parse(location, from);
  if (!url || !/^https?:$/.test(url.protocol) || url.username !== "" || url.password !== "") {
    throw new Refusal("unavailable", `${from.host} redirects to something other than a plain web address.`);
  }
  if (from.protocol === "https:" && url.protocol === "http:") throw notFollowed(from, url, "is not HTTPS");
  url.hash = "";
  return url;
}

/**
 * The addresses that are checked here are the ones that are dialled, so a name cannot be rebound in between. A proxy
 * looks names up for itself, so what it reaches counts as public. It carries only HTTPS, where a name that is rebound
 * to a private server fails on that server's certificate.
 */
async function hopTo(url: URL, route: Route, previous: Hop | undefined): Promise<Hop> {
  const isProxied = route.proxyUrl !== "" && url.protocol === "https:";
  if (isProxied && (!previous || previous.url.hostname === url.hostname)) return { url, scope: "public" };

  const addresses = await lookup(url.hostname.replace(/^\[(.*)\]$/, "$1"), { all: true }).catch((error: unknown) => {
    throw isProxied && previous ? notFollowed(previous.url, url, "only the proxy can tell to be public") : error;
  });
  const { scopeAfterRedirect } = await import("./address-scope.ts");
  const scope = scopeAfterRedirect(
    previous?.scope ?? "local",
    addresses.map(({ address }) => address),
  );
  if (!scope) throw notFollowed(previous?.url ?? url, url, "is on a private network or this computer");
  return isProxied ? { url, scope: "public" } : { url, scope, addresses };
}

function notFollowed(from: URL, to: URL, fault: string): Refusal {
  const address = clip(to.href, MAX_QUOTED_URL_BYTES);
  return new Refusal("unavailable", `${from.host} redirects to ${address}, which ${fault}. It was not followed.`);
}

async function contentOf(reply: RawReply, maxBytes: number): Promise<{ text: string; contentType: string }> {
  const { host, status, body } = reply;
  if (status < 200 || status > 299) {
    const heading = `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
    const hint =
      status === 401 || status === 403 ? " It is fetched without signing in, so paste its text instead." : "";
    throw new Refusal("unavailable", `${host} answered ${heading}.${hint}`);
  }
  const isAnnouncedTooLarge = Number(reply.header("content-length")) > maxBytes;
  const bytes = isAnnouncedTooLarge ? null : await readWithin(body, (size) => size <= maxBytes);
  if (!bytes) throw new Refusal("invalid", `The document is larger than ${formatBytes(maxBytes)}.`);
  const contentType = reply.header("content-type") ?? "";
  return { text: decodeText(bytes, contentType), contentType };
}
