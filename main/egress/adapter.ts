import type http from "node:http";
import { pipeline, Readable, type Transform } from "node:stream";
import { TLSSocket } from "node:tls";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { AxiosAdapter } from "axios";
import { proxyError } from "./network-error.ts";
import type { SocketPool } from "./socket-pools.ts";

/** The progress of one attempt, which decides the delivery status of a write that failed. */
export interface SendState {
  /** Runs synchronously before the first byte, once the socket is connected. If it throws, nothing is sent. */
  beforeSend?: () => void;
  hasStarted: boolean;
  /** True from reusing a keep-alive socket until the response begins: the server may have just closed it. */
  isSocketUnconfirmed: boolean;
}

export function createSendState(beforeSend?: () => void): SendState {
  return { beforeSend, hasStarted: false, isSocketUnconfirmed: false };
}

/** Every transport calls this immediately before it writes the first byte of a request. */
export function beginSend(state: SendState): void {
  state.beforeSend?.();
  state.hasStarted = true;
}

export const ACCEPTED_ENCODINGS = "gzip, br";

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** A reply in any other encoding would reach a handler unread, and so with no credential masked. */
export const READABLE_ENCODINGS = [...DECOMPRESSORS.keys(), "identity"];

/**
 * An axios adapter that sends one request exactly as given, and hands the reply back as a stream. The stock one
 * can follow redirects and proxy variables, accepts a truncated compressed body, and does not tell how far it got.
 */
export function leanAdapter(pool: SocketPool, signal: AbortSignal, state: SendState): AxiosAdapter {
  return (config) =>
    new Promise((resolve, reject) => {
      let hasReplied = false;
      const headers = config.headers.toJSON(true) as http.OutgoingHttpHeaders;
      const request = pool.request(config.url ?? "", { method: config.method, headers, ...pool.options }, (reply) => {
        hasReplied = true;
        state.isSocketUnconfirmed = false;
        // A provider can answer an upload before it has all of it, and then wants no more.
        reply.on("close", () => request.writableEnded || request.destroy());
        resolve({
          config,
          status: reply.statusCode ?? 0,
          statusText: "",
          headers: reply.headers as never,
          data: bodyOf(reply, request),
        });
      });
      const stop = (reason: Error): void => {
        // A request that is still waiting for its tunnel would report this only once the tunnel is up.
        reject(reason);
        request.destroy(reason);
      };
      const blameProxy = pool.proxyHost === undefined ? undefined : watchTunnel(request, pool.proxyHost, stop);
      const abort = (): void => stop(blameProxy?.({ code: "ETIMEDOUT" }) ?? new Error("Stopped"));
      signal.addEventListener("abort", abort);
      request.on("error", reject).on("close", () => {
        signal.removeEventListener("abort", abort);
        // Node gives neither a reply nor an error for a 101.
        if (!hasReplied) reject(new Error("Closed with no reply"));
      });
      // Node writes nothing, not even the headers, until the body is written.
      const writeRequest = (): void => {
        if (request.destroyed) return;
        try {
          beginSend(state);
        } catch (error) {
          return stop(error as Error);
        }
        state.isSocketUnconfirmed = request.reusedSocket;
        if (config.data instanceof Readable) config.data.on("error", stop).pipe(request);
        else request.end(config.data);
      };
      request.on("socket", (socket) => {
        if (socket.connecting) socket.once(socket instanceof TLSSocket ? "secureConnect" : "connect", writeRequest);
        else writeRequest();
      });
    });
}

/**
 * Blames the proxy for whatever fails before the tunnel is up, since its refusal would otherwise pass for the
 * provider's. Returns the function that does so for a failure, or gives nothing once the tunnel is up.
 */
function watchTunnel(
  request: http.ClientRequest,
  proxyHost: string,
  stop: (reason: Error) => void,
): (failure: { code?: string }) => Error | undefined {
  let isUp = request.reusedSocket;
  const blame = ({ code }: { code?: string }): Error | undefined =>
    isUp ? undefined : proxyError(proxyHost, { error: Object.assign(new Error(), { code }) });
  request.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
    isUp = statusCode === 200;
    if (!isUp) stop(proxyError(proxyHost, { statusCode }));
  });
  request.on("error", (error: NodeJS.ErrnoException) => stop(blame(error) ?? error));
  return blame;
}

function bodyOf(reply: http.IncomingMessage, { method }: http.ClientRequest): Readable {
  const decompressor = DECOMPRESSORS.get(reply.headers["content-encoding"]?.toLowerCase() ?? "");
  const hasNoBody = method === "HEAD" || reply.statusCode === 204 || reply.headers["content-length"] === "0";
  // An error of either stream reaches whoever reads the result.
  return decompressor && !hasNoBody ? pipeline(reply, decompressor(), () => undefined) : reply;
}
