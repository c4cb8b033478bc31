import { redirectTarget } from "../../egress/download.ts";
import { describeFile } from "../../egress/files.ts";
import { getCredentialMasker } from "../../egress/masking.ts";
import { type Destination, NO_CREDENTIAL } from "../../egress/policy.ts";
import type { Reply } from "../../egress/reply.ts";
import type { CheckedRequest } from "../../egress/request.ts";
import { RequestError } from "../../egress/request-error.ts";
import type { ResponseReader } from "../../egress/response-reader.ts";
import { isRedirect } from "../../egress/status-error.ts";
import type { RawReply, Transport } from "../../egress/transport.ts";
import { isUnder } from "../../support/url-paths.ts";
import { OutboundRequest } from "../pipeline/outbound-request.ts";

export type HttpTransport = Pick<Transport, "send">;

/** One HTTP request of a tool. */
export class HttpRequest extends OutboundRequest<Reply> {
  /** Differs from `original` after a download has been redirected. */
  #target: CheckedRequest;
  #redirect: { location: string | undefined } | undefined;
  #redirectCount = 0;

  constructor(
    destination: Destination,
    private readonly original: CheckedRequest,
    private readonly transport: HttpTransport,
    private readonly reader: ResponseReader,
  ) {
    const { method, url, effect, headers, body } = original;
    super(destination, {
      method,
      url: url.href,
      effect,
      headers,
      body: typeof body === "object" ? describeFile(body.handle) : body,
    });
    this.#target = original;
  }

  async send(signal: AbortSignal): Promise<Reply> {
    const { isAuthenticated, sendState } = this;
    const credential = isAuthenticated ? this.credential : NO_CREDENTIAL;
    const { route } = this.destination;
    const response = await this.transport.send(this.#target, { credential, route, signal, sendState });
    const { status, host } = response;
    this.retryAfter = response.header("retry-after");
    if (this.original.responseType === "file" && isRedirect(status)) {
      this.#redirect = { location: response.header("location") };
    } else if (isAuthenticated || status < 300) {
      return this.readResponse(response, signal);
    }
    // Its body may quote a signed URL.
    response.body.destroy();
    throw new RequestError("status", `HTTP ${status} from the storage host ${host}.`, status);
  }

  override readResponse(response: RawReply, signal: AbortSignal): Promise<Reply> {
    const { original: request, destination, exchange, credential } = this;
    const masker = getCredentialMasker(credential);
    return this.reader.read(response, { request, policy: destination.policy, exchange, masker, signal });
  }

  override followRedirect(): boolean {
    const { original, destination, credential } = this;
    if (!this.#redirect) return false;
    const redirect = { ...this.#redirect, from: this.#target.url, count: (this.#redirectCount += 1) };
    this.#redirect = undefined;
    const url = redirectTarget(redirect, destination, getCredentialMasker(credential));
    this.isAuthenticated = url.origin === original.url.origin;
    // The credential's path is put back when the request is sent.
    const prefix = credential.path?.replace(/\/$/, "");
    if (this.isAuthenticated && prefix && isUnder(url.pathname, prefix))
      url.pathname = url.pathname.slice(prefix.length);
    this.#target = { ...original, url, headers: this.isAuthenticated ? original.headers : { accept: "*/*" } };
    return true;
  }

  /** The delivery status of a write comes first, so that truncating the message cannot lose it. */
  describeFailure(error: RequestError): RequestError {
    const { fate, status } = this.exchange;
    if (!this.isWrite || fate === "rejected") return error;
    const prefixes = {
      "not-sent": "Request failed, nothing was sent.",
      succeeded: `The write succeeded (HTTP ${status}), but its reply could not be used.`,
      unknown: "Write failed, outcome unknown: the provider may have carried it out.",
    };
    const message = `${prefixes[fate === "sending" ? "unknown" : fate]} ${error.message}`;
    return new RequestError(error.failure, message, status ?? error.status);
  }
}
