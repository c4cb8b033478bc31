import { Readable } from "node:stream";
import { LIMITS } from "../support/limits.ts";
import { isLoopback } from "../support/loopback.ts";
import { readWithin } from "../support/read-stream.ts";
import { formatBytes } from "../support/text.ts";
import type { SendState } from "./adapter.ts";
import { networkError } from "./network-error.ts";
import { type Credential, type Destination, type Method, NO_CREDENTIAL, type Route } from "./policy.ts";
import { Rejected, RequestError } from "./request-error.ts";
import { isRedirect } from "./status-error.ts";
import type { RawReply, Transport } from "./transport.ts";

/** Each token of a streamed reply comes wrapped in a few hundred bytes. */
const MODEL_REPLY_BYTES = 32 * 2 ** 20;

/** What the MCP and model SDKs send their requests with. */
export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Sends one request of an MCP session to the connection's URL, and to no other. */
export async function fetchMcpEndpoint(
  transport: Transport,
  { baseUrl, route }: Destination,
  url: string | URL,
  init: RequestInit,
  { credential, sendState }: { credential: Credential; sendState: SendState },
): Promise<Response> {
  if (String(url) !== baseUrl.href) throw new RequestError("refused", "An MCP connection reaches only its own URL.");
  const signal = init.signal ?? new AbortController().signal;
  const reply = await transport.send(requestOf(baseUrl, init), { credential, route, signal, sendState });
  if (reply.status !== 401) return responseOf(reply, signal);
  reply.body.destroy();
  throw new Rejected("status", "The server wants another sign-in (HTTP 401).", 401);
}

/** Reaches the addresses that a server names for its OAuth, with no credential. */
export function discoveryFetch(
  transport: Transport,
  { baseUrl, route }: Pick<Destination, "baseUrl" | "route">,
): Fetch {
  return async (address, init = {}) => {
    const signal = AbortSignal.timeout(LIMITS.tokenRequestMs);
    const request = requestOf(requireDiscoverable(address, baseUrl), init);
    return responseOf(await transport.send(request, { credential: NO_CREDENTIAL, route, signal }), signal);
  };
}

/** Reaches a model's server, under `baseUrl` and nowhere else. The SDK has put the key among the headers. */
export function modelFetch(transport: Transport, baseUrl: string, route: Route): Fetch {
  return async (address, init = {}) => {
    const url = new URL(address);
    if (!url.href.startsWith(`${baseUrl}/`))
      throw new RequestError("refused", "A model is reached only at its base URL.");
    const signal = init.signal ?? new AbortController().signal;
    const terms = { credential: NO_CREDENTIAL, route, signal, freshSocket: true };
    const response = await responseOf(await transport.send(requestOf(url, init), terms), signal, MODEL_REPLY_BYTES);
    if (!response.ok || !/html|json/.test(response.headers.get("content-type") ?? "")) return response;
    throw new RequestError("reply", `${url.host} answered, but not with a model's stream. Check the base URL.`);
  };
}

/** A server elsewhere must not be able to send Toolbooth to this computer's own ports, or to plain HTTP. */
export function requireDiscoverable(address: string | URL, baseUrl: URL): URL {
  const url = URL.parse(address);
  const isAllowed =
    url &&
    (isLoopback(url.hostname)
      ? isLoopback(baseUrl.hostname) && /^https?:$/.test(url.protocol)
      : url.protocol === "https:");
  if (isAllowed) return url;
  throw new RequestError(
    "sign-in",
    `The server names ${url?.origin ?? "no address"} for signing in, which is not safe to use.`,
  );
}

function requestOf(url: URL, { method = "GET", headers, body }: RequestInit): Parameters<Transport["send"]>[0] {
  const text = typeof body === "string" ? body : undefined;
  return { method: method as Method, url, headers: Object.fromEntries(new Headers(headers)), body: text };
}

async function responseOf(
  reply: RawReply,
  signal: AbortSignal,
  maxBytes: number = LIMITS.upstreamMessageBytes,
): Promise<Response> {
  const { status, body, host } = reply;
  const tooLarge = (): RequestError => new RequestError("reply", `The reply is larger than ${formatBytes(maxBytes)}.`);
  if (isRedirect(status) || status < 200 || status > 599) {
    body.destroy();
    throw new RequestError(
      "status",
      `${host} answered HTTP ${status}. Redirects are not followed, so give the exact URL.`,
      status,
    );
  }
  const init = { status, headers: reply.headerNames.map((name): [string, string] => [name, reply.header(name) ?? ""]) };
  if (status === 200 && reply.header("content-type")?.startsWith("text/event-stream")) {
    let size = 0;
    const stream = Readable.toWeb(body) as ReadableStream<Uint8Array>;
    body.on("data", (chunk: Buffer) => (size += chunk.length) > maxBytes && body.destroy(tooLarge()));
    return new Response(stream, init);
  }
  const bytes = await readWithin(body, (size) => size <= maxBytes).catch((error: unknown) => {
    throw networkError(error, host, signal.aborted);
  });
  if (bytes) return new Response(bytes.length === 0 ? null : bytes.toString(), init);
  body.destroy();
  throw tooLarge();
}
