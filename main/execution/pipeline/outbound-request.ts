import { createSendState, type SendState } from "../../egress/adapter.ts";
import type { Exchange, OutgoingRequest } from "../../egress/exchange.ts";
import type { Credential, Destination } from "../../egress/policy.ts";
import type { RequestError } from "../../egress/request-error.ts";
import type { RawReply } from "../../egress/transport.ts";

/**
 * A request that its connection's policy allows. The request stages know only this class; a subclass supplies what is
 * particular to HTTP or to MCP.
 */
export abstract class OutboundRequest<Response = unknown> {
  /** What the journal, and so the log, holds of it. */
  readonly exchange: Exchange;
  readonly sendState: SendState = createSendState();
  /** The one that was attached last, and that is masked in the response. */
  credential: Credential;
  /** False once a redirect has led off the connection's origin. */
  isAuthenticated = true;
  /** The `Retry-After` header of the last response. */
  retryAfter: string | undefined;

  constructor(
    readonly destination: Destination,
    /** Exactly what is sent, without the credential. */
    readonly description: OutgoingRequest,
  ) {
    this.exchange = { request: description, fate: "not-sent" };
    this.credential = destination.credential;
  }

  get isWrite(): boolean {
    return this.description.effect === "write";
  }

  /** Discards the result of an attempt that the provider did not act on, before the next one. */
  resetAttempt(): void {
    Object.assign(this.sendState, createSendState());
    Object.assign(this.exchange, {
      fate: "not-sent",
      status: undefined,
      replyHeaders: undefined,
      replyBody: undefined,
    });
    this.retryAfter = undefined;
  }

  /** Makes one attempt, and reads its response. It must pass `sendState` to `beginSend` before the first byte. */
  abstract send(signal: AbortSignal): Promise<Response>;

  /** Adds the delivery status to the message that the tool gets. */
  abstract describeFailure(error: RequestError): RequestError;

  /** Waits until the server can take the request. */
  waitForServer?(signal: AbortSignal): Promise<void>;

  /** Present if the request can be answered with a simulated HTTP response. */
  readResponse?(response: RawReply, signal: AbortSignal): Promise<Response>;

  /** Moves the request to the target of the last response, if that was a redirect to follow. */
  followRedirect?(): boolean;
}
