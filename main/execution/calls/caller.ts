import type { CallLifecycle } from "./call-lifecycle.ts";
import type { CallResult } from "./outcome.ts";

const HEARTBEAT_INTERVAL_MS = 10_000;

export interface ProgressStep {
  progress: number;
  total?: number;
  message?: string;
}

/** Whoever is waiting for a call's result. */
export interface Caller {
  /** Aborts when the caller cancels or disconnects. */
  signal: AbortSignal;
  /** What the log says when `signal` aborts. */
  abortMessage?: string;
  /** Once `signal` has aborted: whether the call must stop even if it has written. */
  hasCancelled?: () => boolean;
  /** How long it can wait for a person. */
  waitMs?: number;
  /** A string says only that the call is still alive. */
  reportProgress?: (progress: string | ProgressStep) => void;
  /** For a caller inside the app, which shows the call's prompt itself and can stop the call. */
  onAttached?: (lifecycle: CallLifecycle) => void;
}

interface AttachmentListener {
  onHeartbeat: () => void;
  onAborted: () => void;
}

/** One caller's connection to a call, from attaching until it gets a result. */
export class CallerAttachment {
  readonly #result = Promise.withResolvers<CallResult>();
  readonly #heartbeat: NodeJS.Timeout;
  #waitTimer: NodeJS.Timeout | undefined;
  #hasWaitTimedOut = false;

  constructor(
    readonly caller: Caller,
    private readonly listener: AttachmentListener,
  ) {
    this.#heartbeat = setInterval(listener.onHeartbeat, HEARTBEAT_INTERVAL_MS);
    caller.signal.addEventListener("abort", listener.onAborted);
  }

  get result(): Promise<CallResult> {
    return this.#result.promise;
  }

  /** One timer covers all prompts of a call, because the client's request timeout does not reset between them. */
  startWaitTimer(onTimeout: () => void): void {
    if (this.#hasWaitTimedOut) return onTimeout();
    this.#waitTimer ??= setTimeout(() => {
      this.#hasWaitTimedOut = true;
      onTimeout();
    }, this.caller.waitMs);
  }

  release(result: CallResult): void {
    this.caller.signal.removeEventListener("abort", this.listener.onAborted);
    clearInterval(this.#heartbeat);
    clearTimeout(this.#waitTimer);
    this.#result.resolve(result);
  }
}
