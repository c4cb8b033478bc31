import type { LookupAddress } from "node:dns";
import type { Readable } from "node:stream";
// The build for Node adds only adapters that are not used here, and they make every start slower.
import axios from "axios/dist/browser/axios.cjs";
import { ACCEPTED_ENCODINGS, createSendState, leanAdapter, type SendState } from "./adapter.ts";
import { networkError } from "./network-error.ts";
import type { Credential, Route } from "./policy.ts";
import type { CheckedRequest } from "./request.ts";
import { pinnedTo, SocketPools } from "./socket-pools.ts";
import { encodeFields } from "./url.ts";

export interface RawReply {
  host: string;
  status: number;
  headerNames: string[];
  header(name: string): string | undefined;
  /** Already decompressed. Whoever gets it must read it to the end or destroy it. */
  body: Readable;
}

interface SendTerms {
  credential: Credential;
  route: Route;
  signal: AbortSignal;
  sendState?: SendState;
  /** Opens a connection for this request alone. */
  freshSocket?: boolean;
  /** Dials one of these, on a fresh socket, in place of looking the host up. */
  addresses?: LookupAddress[];
}

/** `false` stops axios from calling a POST with no body a form. */
const USUAL_HEADERS = { "user-agent": "Toolbooth", "accept-encoding": ACCEPTED_ENCODINGS, "content-type": false };

/** Puts the credential on checked requests, and sends them over kept-alive connections. */
export class Transport {
  readonly #pools = new SocketPools();
  // A bare instance has none of the default headers and transforms that would alter a checked request.
  readonly #axios = new axios.Axios({});

  async send(
    request: Pick<CheckedRequest, "method" | "url" | "headers" | "body">,
    { credential, route, signal, freshSocket, addresses, sendState = createSendState() }: SendTerms,
  ): Promise<RawReply> {
    const { method, url, body } = request;
    // Node would send the body of a DELETE with no length at all.
    const length = typeof body === "string" ? Buffer.byteLength(body) : body?.handle.sizeBytes;
    try {
      signal.throwIfAborted();
      const pool = this.#pools.poolFor(url, route, !freshSocket && !addresses);
      const { status, headers, data } = await this.#axios.request<Readable>({
        adapter: leanAdapter(addresses ? pinnedTo(addresses, pool) : pool, signal, sendState),
        method,
        url: signedAddress(url, credential),
        headers: { ...USUAL_HEADERS, ...request.headers, "content-length": length, ...credential.headers },
        data: typeof body === "object" ? body.read() : body,
      });
      return {
        host: url.host,
        status,
        headerNames: Object.keys(headers),
        header: (name) => (typeof headers[name] === "string" ? headers[name] : undefined),
        body: data,
      };
    } catch (error) {
      throw networkError(error, url.host, signal.aborted);
    }
  }

  close(): void {
    this.#pools.close();
  }
}

function signedAddress(url: URL, { params, path }: Credential): string {
  const query = encodeFields(params);
  const address = path === undefined ? url.href : url.origin + joinPaths(path, url.pathname) + url.search;
  return query === "" ? address : `${address}${url.search === "" ? "?" : "&"}${query}`;
}

function joinPaths(start: string, rest: string): string {
  return rest === "/" ? start : start.replace(/\/$/, "") + rest;
}
