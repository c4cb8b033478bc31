import type { OpenPrompt } from "../../approvals/approvals.ts";
import { LIMITS } from "../../support/limits.ts";
import type { CallJournal } from "./call-journal.ts";
import { type Caller, CallerAttachment, type ProgressStep } from "./caller.ts";
import { describeDelivery, getDelivery } from "./delivery.ts";
import { Expiry } from "./expiry.ts";
import { CallAbortedError, type CallResult } from "./outcome.ts";

const PENDING_MINUTES = LIMITS.parkedMs / 60_000;
export const HANDLER_ENDED = new CallAbortedError("cancelled", "The call has ended.");

interface ApprovalWait {
  prompt: OpenPrompt;
  /** Whether an approved call must not continue yet, because of Pause all. */
  isHeld: () => boolean;
  resolve: () => void;
  reject: (reason: CallAbortedError) => void;
}

export type CallState =
  | { type: "running" }
  | { type: "awaiting-approval"; wait: ApprovalWait }
  /** It continues once a caller is attached and calls are not paused. Until then it can still be denied. */
  | { type: "approved"; wait: ApprovalWait }
  /** The runtime has ended, and requests that it did not await are still pending. */
  | { type: "settling" }
  /** No further request is sent. A write that is in flight may still get its response. */
  | { type: "stopping"; reason: CallAbortedError }
  | { type: "finished" };

/**
 * The state of one call, which can outlast its caller. It has at most one caller at a time. Without one:
 *
 * - a call that waits for a person is pending, and does not continue, approved or not, until a caller attaches;
 * - a call that has written continues, and its result is retained for the retry;
 * - any other call stops.
 */
export class CallLifecycle {
  readonly #stopController = new AbortController();
  #writeController: AbortController | undefined;
  #state: CallState = { type: "running" };
  #attachment: CallerAttachment | null = null;
  #expiry: Expiry | undefined;

  constructor(private readonly journal: CallJournal) {}

  get state(): CallState {
    return this.#state;
  }

  /** Ends the handler, its reads and its waits. */
  get signal(): AbortSignal {
    return this.#stopController.signal;
  }

  /** Ends writes. Aborting one that is in flight loses its outcome, so `stop` does not. */
  get writeSignal(): AbortSignal {
    return (this.#writeController ??= new AbortController()).signal;
  }

  get stopReason(): CallAbortedError | undefined {
    return this.#state.type === "stopping" ? this.#state.reason : undefined;
  }

  get isWaiting(): boolean {
    return this.#wait !== undefined;
  }

  get promptId(): string | undefined {
    return this.#wait?.prompt.id;
  }

  get hasWritten(): boolean {
    return this.journal.hasWritten;
  }

  /** Whether a retry belongs to this call. After any stop but a denial, the retry of one that wrote nothing is new. */
  get isAwaitingRetry(): boolean {
    if (this.#attachment || this.#state.type === "finished") return false;
    return (this.stopReason?.status ?? "denied") === "denied" || this.hasWritten;
  }

  /** Resolves with the result, or with a notice that the call is pending. */
  attach(caller: Caller): Promise<CallResult> {
    this.#cancelExpiry();
    const onAborted = (): void =>
      this.#detach(caller.abortMessage ?? "The agent cancelled or disconnected", caller.hasCancelled?.());
    const attachment = new CallerAttachment(caller, { onAborted, onHeartbeat: () => this.#reportHeartbeat() });
    this.#attachment = attachment;
    caller.onAttached?.(this);
    if (caller.signal.aborted) onAborted();
    else this.#continueWait();
    return attachment.result;
  }

  /** Resolves once the call is approved and may continue. Rejects with a `CallAbortedError` if it is stopped first. */
  async waitForApproval(openPrompt: () => OpenPrompt, isHeld: () => boolean): Promise<void> {
    const { journal } = this;
    journal.save("waiting");
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const wait: ApprovalWait = { prompt: openPrompt(), isHeld, resolve, reject };
    this.#state = { type: "awaiting-approval", wait };
    if (this.#attachment) this.#continueWait();
    else this.#startExpiry();
    const askedAtMs = journal.elapsedMs;
    try {
      await promise;
    } finally {
      journal.waitedMs = (journal.waitedMs ?? 0) + journal.elapsedMs - askedAtMs;
    }
    journal.save("running");
  }

  /** Approves a waiting call, or withdraws the approval of one that has not continued yet. */
  setApproved(isApproved: boolean): void {
    const wait = this.#wait;
    if (!wait) return;
    this.#state = { type: isApproved ? "approved" : "awaiting-approval", wait };
    wait.prompt.setApproved(isApproved);
    this.continueIfApproved();
  }

  continueIfApproved(): void {
    const state = this.#state;
    if (state.type !== "approved" || !this.#attachment || state.wait.isHeld()) return;
    this.#transitionTo({ type: "running" })?.resolve();
  }

  /** Stops the call wherever it is. The first reason stays, and is returned. */
  stop(reason: CallAbortedError): CallAbortedError {
    if (this.stopReason || this.#state.type === "finished") return this.stopReason ?? reason;
    if (this.isWaiting) this.journal.wasWaiting = true;
    this.#transitionTo({ type: "stopping", reason })?.reject(reason);
    this.#stopController.abort(reason);
    if (!this.journal.hasWriteInFlight) this.#writeController?.abort(reason);
    return reason;
  }

  /** As `stop`, but it does not wait for the response to a write either. */
  abort(reason: CallAbortedError): void {
    this.stop(reason);
    this.abortRequests();
  }

  abortRequests(): void {
    this.#stopController.abort(HANDLER_ENDED);
    this.#writeController?.abort(HANDLER_ENDED);
  }

  beginSettling(): void {
    if (!this.stopReason) this.#transitionTo({ type: "settling" })?.reject(HANDLER_ENDED);
  }

  /** Gives `result` to the caller, if one is attached. */
  finish(result: CallResult): void {
    this.#transitionTo({ type: "finished" });
    this.#releaseCaller(result);
  }

  expireIfDue(): void {
    this.#expiry?.expireIfDue();
  }

  reportProgress(step: ProgressStep): void {
    this.#attachment?.caller.reportProgress?.(step);
  }

  /** A result for a caller that leaves while the call is still waiting. */
  createPendingResult(cause: string, nextStep = ""): CallResult {
    const { exchanges } = this.journal;
    const text = `${cause} ${describeDelivery(exchanges, "Nothing has been sent.")} ${nextStep}`.trim();
    return { isError: true, text, delivery: getDelivery(exchanges) };
  }

  get #wait(): ApprovalWait | undefined {
    return "wait" in this.#state ? this.#state.wait : undefined;
  }

  /** Closes the prompt of the previous state, if it had one, and returns its wait for the caller to settle. */
  #transitionTo(state: Exclude<CallState, { wait: ApprovalWait }>): ApprovalWait | undefined {
    const wait = this.#wait;
    this.#state = state;
    this.#cancelExpiry();
    wait?.prompt.close();
    return wait;
  }

  #continueWait(): void {
    this.continueIfApproved();
    if (!this.#wait) return;
    this.#wait.prompt.setParkedUntil(null);
    this.#attachment?.startWaitTimer(() => this.isWaiting && this.#detach("The agent's wait limit passed"));
    this.#reportHeartbeat();
  }

  #detach(cause: string, hasCancelled = false): void {
    const parked = `It is parked for ${PENDING_MINUTES} minutes: ask the user to`;
    const retry = "in Toolbooth, then repeat the same call with the same arguments.";
    this.#releaseCaller(
      this.#state.type === "approved"
        ? this.createPendingResult("This call is approved, but all calls are paused.", `${parked} resume them ${retry}`)
        : this.createPendingResult("A person has not yet approved this call.", `${parked} answer it ${retry}`),
    );
    if (this.isWaiting) {
      this.journal.recordEvent(`${cause}, so the call is parked`);
      this.#startExpiry();
    } else if (this.hasWritten && !hasCancelled) {
      this.journal.recordEvent(`${cause}; the call has written, so it runs on`);
    } else {
      this.abort(new CallAbortedError("cancelled", `${cause}.`));
    }
  }

  #releaseCaller(result: CallResult): void {
    this.#attachment?.release(result);
    this.#attachment = null;
  }

  #startExpiry(): void {
    const message = `The call was parked for ${PENDING_MINUTES} minutes and has expired.`;
    this.#expiry = new Expiry(LIMITS.parkedMs, () => this.stop(new CallAbortedError("expired", message)));
    this.#wait?.prompt.setParkedUntil(this.#expiry.expiresAt);
  }

  #cancelExpiry(): void {
    this.#expiry?.cancel();
    this.#expiry = undefined;
  }

  #reportHeartbeat(): void {
    const messages: Partial<Record<CallState["type"], string>> = {
      "awaiting-approval": "Waiting for a person to approve this call in Toolbooth",
      approved: "Approved, and waiting for the administrator to resume calls in Toolbooth",
    };
    this.#attachment?.caller.reportProgress?.(messages[this.#state.type] ?? "Running");
  }
}
