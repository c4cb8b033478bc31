import type { CallRecord } from "../../activity/call-record.ts";
import type { CallDetails } from "../../activity/entry.ts";
import type { Exchange } from "../../egress/exchange.ts";
import type { OutboundRequest } from "../pipeline/outbound-request.ts";
import type { FinalStatus } from "./outcome.ts";

const MAX_EVENTS = 200;

/** The working state of a call: its requests with their delivery status, and its events. The log stores a projection. */
export class CallJournal implements CallDetails {
  readonly events: CallDetails["events"] = [];
  /** In the order in which the tool made them, refused ones included. */
  readonly exchanges: Exchange[] = [];
  readonly console: string[] = [];
  waitedMs: number | undefined;
  line: number | undefined;
  isDryRun: true | undefined;
  wasWaiting: true | undefined;
  readonly #startedAt = performance.now();
  readonly #writes: OutboundRequest[] = [];
  readonly #pendingRequests = new Map<OutboundRequest, Promise<void>>();
  #record: CallRecord | undefined;

  get elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  get hasLogRecord(): boolean {
    return this.#record !== undefined;
  }

  /** Undefined until the log entry is stored. */
  get entryId(): number | undefined {
    return this.#record?.id;
  }

  /** Whether any byte of a write has left. A write that waits for a token or a socket has not. */
  get hasWritten(): boolean {
    return this.#writes.some(({ sendState }) => sendState.hasStarted);
  }

  /** As `hasWritten`, less the writes that the provider rejected: whether stopping now could leave a job half done. */
  get hasAppliedWrite(): boolean {
    return this.#writes.some(({ sendState, exchange }) => sendState.hasStarted && exchange.fate !== "rejected");
  }

  get hasWriteInFlight(): boolean {
    return this.#writes.some((write) => write.sendState.hasStarted && this.#pendingRequests.has(write));
  }

  get hasPendingRequests(): boolean {
    return this.#pendingRequests.size > 0;
  }

  attachLogRecord(record: CallRecord): void {
    this.#record = record;
  }

  addExchange(exchange: Exchange): void {
    this.restartTiming(exchange);
    this.exchanges.push(exchange);
  }

  /** Leaves the time until now, such as a wait for a person, out of the request's duration. */
  restartTiming(exchange: Exchange): void {
    exchange.startMs = Math.floor(this.elapsedMs);
  }

  /** Returns the function to call once the request has settled. */
  addRequest(request: OutboundRequest): () => void {
    const { exchange } = request;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.addExchange(exchange);
    if (request.isWrite) this.#writes.push(request);
    this.#pendingRequests.set(request, promise);
    return () => {
      const wasAttempted = exchange.fate !== "not-sent" || exchange.error !== undefined;
      if (wasAttempted) exchange.durationMs = this.elapsedMs - (exchange.startMs ?? 0);
      this.#pendingRequests.delete(request);
      resolve();
    };
  }

  async waitForRequests(isIncluded: (request: OutboundRequest) => boolean = () => true): Promise<void> {
    await Promise.all(
      this.#pendingRequests.entries().flatMap(([request, done]) => (isIncluded(request) ? [done] : [])),
    );
  }

  /** Adds an event, which is stored with the next save. */
  addEvent(text: string): void {
    if (this.events.length < MAX_EVENTS) this.events.push({ at: Date.now(), text });
  }

  /** Adds an event and stores it. The call continues even if the log cannot be written. */
  recordEvent(text: string): void {
    this.addEvent(text);
    this.#record?.saveIfPossible(this);
  }

  /** Throws if the log cannot be written. */
  save(status?: "running" | "waiting"): void {
    this.#record?.save(this, status);
  }

  finish(status: FinalStatus, summary: string, result: string): void {
    const ending = { status, summary, result, durationMs: this.elapsedMs };
    this.#record?.finish(this, ending, { isDeferred: status === "succeeded" && !this.hasWritten });
  }
}
