import { WorkerClient, WorkerLimitError, type WorkerResult } from "../platform/worker/worker-client.ts";
import { builtPath } from "../support/installation.ts";
import { Refusal } from "../support/refusal.ts";
import type { ImportJob } from "./import-job.ts";
import { IMPORT_LIMITS } from "./limits.ts";

/** Runs an `ImportJob` off the main thread. Closing it stops whatever it is doing, and frees the source. */
export class ImportThread {
  readonly #worker = new WorkerClient<ImportJob>({
    scriptPath: builtPath("main", "importer.js"),
    maxHeapMiB: 3072,
    timeoutMs: IMPORT_LIMITS.stepTimeoutMs,
    isStateful: true,
  });

  constructor() {
    // The thread loads while the administrator chooses the source.
    this.#worker.start();
  }

  async call<Name extends keyof ImportJob>(
    method: Name,
    ...args: Parameters<ImportJob[Name]>
  ): Promise<WorkerResult<ImportJob[Name]>> {
    try {
      return await this.#worker.call(method, args);
    } catch (error) {
      if (!(error instanceof WorkerLimitError)) throw error;
      throw new Refusal("invalid", `Reading this source takes too much ${error.resource}. Split it.`);
    }
  }

  close(): Promise<void> {
    return this.#worker.close(new Refusal("unavailable", "The import was cancelled."));
  }
}
