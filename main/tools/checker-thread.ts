import { WorkerClient, WorkerLimitError } from "../platform/worker/worker-client.ts";
import { builtPath } from "../support/installation.ts";
import { LIMITS } from "../support/limits.ts";
import { Refusal } from "../support/refusal.ts";
import { type Home, rejectedWhole, type Validation } from "./tool-kind.ts";

export interface CheckerMethods {
  check: (source: string, home: Home | undefined) => Validation | Promise<Validation>;
}

interface CheckJob {
  source: string;
  home: Home | undefined;
}

const IDLE_TIMEOUT_MS = 10 * 60_000;

/** Validates one kind of tool on a thread of its own, which starts when first needed and stops when long unused. */
export class CheckerThread {
  readonly #worker: WorkerClient<CheckerMethods>;

  constructor(kind: "code" | "http" = "code") {
    this.#worker = new WorkerClient({
      scriptPath: builtPath("main", "checker.js"),
      workerData: kind,
      maxHeapMiB: 1024,
      timeoutMs: LIMITS.validationMs,
      idleTimeoutMs: IDLE_TIMEOUT_MS,
    });
  }

  async check({ source, home }: CheckJob, signal?: AbortSignal): Promise<Validation> {
    try {
      return await this.#worker.call("check", [source, home], signal);
    } catch (error) {
      if (!(error instanceof WorkerLimitError)) throw error;
      return rejectedWhole("Checking this source takes too much time or memory. Simplify its types and schemas.");
    }
  }

  /** Rejects the checks that are running or queued. */
  close(): Promise<void> {
    return this.#worker.close(new Refusal("unavailable", "Toolbooth is closing."));
  }
}
