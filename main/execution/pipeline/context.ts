import type { Activity } from "../../activity/activity.ts";
import type { Agents } from "../../agents/agents.ts";
import type { Approvals } from "../../approvals/approvals.ts";
import type { Grant } from "../../approvals/grant.ts";
import type { Grants } from "../../approvals/grants.ts";
import type { Connections } from "../../connections/connections.ts";
import type { Destinations } from "../../connections/destinations.ts";
import type { OutgoingRequest } from "../../egress/exchange.ts";
import type { RawReply, Transport } from "../../egress/transport.ts";
import type { Store } from "../../store/store.ts";
import type { JsonObject } from "../../support/json.ts";
import type { Tools } from "../../tools/tools.ts";
import type { Upstreams } from "../../upstream/upstreams.ts";
import type { CallJournal } from "../calls/call-journal.ts";
import type { CallLifecycle } from "../calls/call-lifecycle.ts";
import type { Deadline } from "../calls/deadline.ts";
import type { GlobalPause } from "../calls/global-pause.ts";
import type { CallOutcome } from "../calls/outcome.ts";
import type { RateLimiter } from "../calls/rate-limiter.ts";
import type { RejectionLog } from "../calls/rejection-log.ts";
import type { UnacknowledgedWrites } from "../calls/unacknowledged-writes.ts";
import type { OutboundRequest } from "./outbound-request.ts";
import type { Principal } from "./principal.ts";
import type { ResolvedTool } from "./resolved-tool.ts";

/** Which requests are really sent: all of them, only reads, or none. */
export type CallMode = "live" | "dry-run" | "offline";

/** What the stages use of the app. */
export interface PipelineServices {
  activity: Activity;
  agents: Agents;
  approvals: Approvals;
  connections: Connections;
  destinations: Destinations;
  grants: Grants;
  pause: GlobalPause;
  rateLimiter: RateLimiter;
  rejections: RejectionLog;
  store: Store;
  tools: Tools;
  transport: Transport;
  unacknowledgedWrites: UnacknowledgedWrites;
  upstreams: Upstreams;
}

export interface CallOptions {
  readonly principal: Principal;
  readonly tool: ResolvedTool;
  readonly mode: CallMode;
  /** As the caller gave them. */
  readonly arguments: JsonObject;
  /** Null for a call that reads no stored record and is not logged: an offline run, or a connection test. */
  readonly services: PipelineServices | null;
  /** Answers the requests that `mode` does not send. Null stops the call at that request. */
  readonly simulateResponse?: (request: OutgoingRequest) => RawReply | null;
}

interface ApprovalState {
  /** When a person is asked: not at all, before the call, before its only request, or before each write. */
  point: "never" | "call" | "request" | "write";
  /** Who has approved the call, or its current request. Undefined while that approval is still to come. */
  source?: "policy" | "person";
  /** The timed grant that the policies relied on, or that the person made with the approval. */
  grant?: Grant;
  /** Set while a person is being asked about one request. */
  promptRequest?: OutboundRequest;
  /** Set while a person is being asked: the revision that was published when the prompt opened. */
  promptRevision?: number;
}

export interface CallContext extends CallOptions {
  /** Aborts, with a `CallAbortedError`, when the call is stopped. */
  readonly signal: AbortSignal;
  readonly lifecycle: CallLifecycle;
  readonly journal: CallJournal;
  readonly deadline: Deadline;
  readonly approval: ApprovalState;
  /** The validated arguments, with defaults filled in. Equal to `arguments` before the `validateInput` stage. */
  input: JsonObject;
  /** The only way from a tool to the network. `createRequest` throws if the connection's policy refuses the request. */
  sendRequest<Response>(createRequest: () => OutboundRequest<Response>): Promise<Response>;
}

/** `next` never rejects: an error that a stage throws reaches the stages before it as an outcome. */
export type CallStage = (call: CallContext, next: () => Promise<CallOutcome>) => Promise<CallOutcome>;

/** `next` rejects with a `RequestError` if the request fails. Calling it again sends the request again. */
export type RequestStage = <Response>(
  request: OutboundRequest<Response>,
  call: CallContext,
  next: () => Promise<Response>,
) => Promise<Response>;
