import { createOfflineDestination } from "../../connections/destinations.ts";
import type { Connection } from "../../connections/connection.ts";
import { CallFiles } from "../../egress/files.ts";
import type { Destination } from "../../egress/policy.ts";
import type { Reply } from "../../egress/reply.ts";
import { checkRequest } from "../../egress/request.ts";
import { ResponseReader } from "../../egress/response-reader.ts";
import type { CallContext } from "../pipeline/context.ts";
import { HttpRequest, type HttpTransport } from "./http-request.ts";

const NO_NETWORK: HttpTransport = { send: () => Promise.reject(new Error("An offline run sends nothing.")) };

/** The policy HTTP client of one call. It turns a tool's options into requests for the request stages. */
export class HttpClient implements Disposable {
  readonly #files: CallFiles;
  readonly #reader: ResponseReader;

  constructor(
    private readonly call: CallContext,
    private readonly destination: Destination,
    private readonly transport: HttpTransport,
  ) {
    this.#files = new CallFiles(destination.policy.limits.file_bytes);
    this.#reader = new ResponseReader(this.#files);
  }

  /** `isQuery` is for a GraphQL query, whose document the caller has parsed. */
  async request(options: unknown, { isQuery = false, isBodyPrivate = false } = {}): Promise<Reply> {
    const { call, destination, transport } = this;
    let endUpload: (() => void) | undefined;
    try {
      return await call.sendRequest(() => {
        const request = { ...checkRequest(options, destination, (handle) => this.#files.find(handle)), isBodyPrivate };
        // Any other path of a built-in provider would ignore the document, and write.
        const readsDocument = !destination.policy.isStrict || request.url.pathname.endsWith("/graphql");
        if (isQuery && readsDocument) request.effect = "read";
        if (typeof request.body === "object") endUpload = this.#files.beginUpload(request.body.handle);
        return new HttpRequest(destination, request, transport, this.#reader);
      });
    } finally {
      endUpload?.();
    }
  }

  /** Frees the call's files, once no request uses them. */
  [Symbol.dispose](): void {
    const { journal } = this.call;
    if (journal.hasPendingRequests) void journal.waitForRequests().then(() => this.#files.releaseAll());
    else this.#files.releaseAll();
  }
}

export function createHttpClient(call: CallContext, connection: Connection): HttpClient {
  const { services } = call;
  return services
    ? new HttpClient(call, services.destinations.of(connection), services.transport)
    : new HttpClient(call, createOfflineDestination(connection.settings), NO_NETWORK);
}
