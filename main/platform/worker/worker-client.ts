import { basename } from "node:path";
import { Worker } from "node:worker_threads";
import { unlessAborted } from "../../support/abort.ts";
import { systemCodeOf } from "../../support/refusal.ts";
import { logError, writeLogEntry } from "../logger.ts";
import { createWorkerRpc, deserializeError, type ParentMethods } from "./worker-rpc.ts";

interface WorkerOptions {
  /** A script that calls `serveWorkerMethods`. */
  scriptPath: string;
  workerData?: unknown;
  maxHeapMiB: number;
  /** For each call, from when it leaves the queue. */
  timeoutMs: number;
  /** Stops the thread after this long without a call. */
  idleTimeoutMs?: number;
  /** If set, a thread that fails is not restarted, since its state is lost. Later calls reject with the same error. */
  isStateful?: boolean;
}

interface Thread {
  worker: Worker;
  call: (method: string, args: unknown[]) => Promise<unknown>;
  rejectPendingCall: (reason: Error) => void;
  hasCompletedCall: boolean;
}

type Method = (...args: never[]) => unknown;
export type WorkerResult<Called extends Method> = Awaited<ReturnType<Called>>;

/** About the cost of a restart. An aborted call that ends within it leaves the thread warm for the next call. */
const ABORT_GRACE_MS = 2000;

const PARENT_METHODS: ParentMethods = {
  log: (entry, error) =>
    writeLogEntry({ ...entry, properties: { ...entry.properties, error: error && deserializeError(error) } }),
};

/** A call exceeded `timeoutMs` or `maxHeapMiB`, and its thread was terminated. */
export class WorkerLimitError extends Error {
  constructor(readonly resource: "time" | "memory") {
    super(`The worker exceeded its ${resource} limit.`);
  }
}

/** Calls the methods of a worker thread, one at a time and in order. The thread starts, and restarts, on demand. */
export class WorkerClient<Methods extends Record<keyof Methods, Method>> {
  #thread: Thread | undefined;
  #queueTail: Promise<unknown> = Promise.resolve();
  #idleTimer: NodeJS.Timeout | undefined;
  #closeReason: Error | undefined;

  constructor(private readonly options: WorkerOptions) {}

  /** Starts the thread ahead of the first call. */
  start(): void {
    this.#getThread();
  }

  /**
   * Rejects as soon as `signal` aborts. A call that is still queued then never runs, and a running one has
   * `ABORT_GRACE_MS` to finish before its thread is terminated.
   */
  call<Name extends keyof Methods & string>(
    method: Name,
    args: Parameters<Methods[Name]>,
    signal?: AbortSignal,
  ): Promise<WorkerResult<Methods[Name]>> {
    const result = this.#queueTail.then(() => this.#runCall(method, args, signal));
    // The caller receives the error. The queue keeps neither it nor the result.
    this.#queueTail = Promise.allSettled([result]).then(() => undefined);
    return (signal ? unlessAborted(result, signal) : result) as Promise<WorkerResult<Methods[Name]>>;
  }

  /** Terminates the thread. Running, queued and later calls reject with `reason`. */
  async close(reason: Error = new Error("The worker is closed.")): Promise<void> {
    this.#closeReason ??= reason;
    if (this.#thread) await this.#terminate(this.#thread, reason);
  }

  async #runCall(method: string, args: unknown[], signal: AbortSignal | undefined): Promise<unknown> {
    signal?.throwIfAborted();
    const { timeoutMs, idleTimeoutMs } = this.options;
    const thread = this.#getThread();
    const terminateAfter = (delayMs: number, createReason: () => Error): NodeJS.Timeout =>
      setTimeout(() => void this.#terminate(thread, createReason()), delayMs);

    clearTimeout(this.#idleTimer);
    const timers = [terminateAfter(timeoutMs, () => new WorkerLimitError("time"))];
    const startGraceTimer = (): void => {
      // A first call is slow because the thread is loading, which a restart would only repeat.
      if (thread.hasCompletedCall)
        timers.push(terminateAfter(ABORT_GRACE_MS, () => new Error("The call was aborted.")));
    };
    signal?.addEventListener("abort", startGraceTimer);
    try {
      return await thread.call(method, args);
    } finally {
      signal?.removeEventListener("abort", startGraceTimer);
      for (const timer of timers) clearTimeout(timer);
      thread.hasCompletedCall = true;
      if (idleTimeoutMs !== undefined && this.#thread === thread) {
        this.#idleTimer = terminateAfter(idleTimeoutMs, () => new Error("The worker was idle.")).unref();
      }
    }
  }

  #getThread(): Thread {
    if (this.#closeReason) throw this.#closeReason;
    if (this.#thread) return this.#thread;
    const { scriptPath, workerData, maxHeapMiB } = this.options;
    const worker = new Worker(scriptPath, { workerData, resourceLimits: { maxOldGenerationSizeMb: maxHeapMiB } });
    const rpc = createWorkerRpc(worker, PARENT_METHODS);
    const thread: Thread = {
      worker,
      call: (method, args) => rpc.$callRaw({ method, args }),
      rejectPendingCall: (reason) => void rpc.$rejectPendingCalls(({ reject }) => reject(reason)),
      hasCompletedCall: false,
    };
    const handleFailure = (error: Error): void => {
      if (this.#thread !== thread) return;
      logError("A worker thread failed.", error, { script: basename(scriptPath) });
      const isOutOfMemory = systemCodeOf(error) === "ERR_WORKER_OUT_OF_MEMORY";
      void this.#terminate(thread, isOutOfMemory ? new WorkerLimitError("memory") : error);
    };
    worker.on("error", handleFailure);
    worker.on("exit", (exitCode) => handleFailure(new Error(`The worker exited with code ${exitCode}.`)));
    return (this.#thread = thread);
  }

  async #terminate(thread: Thread, reason: Error): Promise<void> {
    this.#thread = undefined;
    if (this.options.isStateful) this.#closeReason ??= reason;
    clearTimeout(this.#idleTimer);
    thread.rejectPendingCall(reason);
    await thread.worker.terminate();
  }
}
