import { endProcessOutOfMemory } from "./end-process.ts";
import { SANDBOX_LIMITS } from "./limits.ts";
import { Runner } from "./runner.ts";

const MiB = 2 ** 20;
const WATCH_EVERY_MS = 200;
const SHRINK_AFTER_MS = 5000;

/** An isolate's own limit is approximate, and blind to what V8 allocates outside the heap. */
const MAX_BYTES_PER_ISOLATE = 3 * SANDBOX_LIMITS.memoryMiB * MiB;
const MAX_PROCESS_BYTES = 2048 * MiB;

/** Hands out isolates, and ends the process if they outgrow it. */
export class RunnerPool {
  readonly #ready: Runner[] = [new Runner()];
  readonly #used: Runner[] = [];
  #busyCount = 0;
  #isRenewalDue = false;
  #watch: NodeJS.Timeout | undefined;
  #lastTakenAt = 0;

  take(): Runner {
    this.#busyCount += 1;
    this.#lastTakenAt = performance.now();
    this.#watch ??= setInterval(() => this.#tend(), WATCH_EVERY_MS);
    if (this.#ready.length === 0) this.#renewOne();
    return this.#ready.pop() ?? new Runner();
  }

  giveBack(runner: Runner): void {
    this.#busyCount -= 1;
    if (!runner.isDisposed) this.#used.push(runner);
    this.#renewSoon();
  }

  /** One isolate per turn of the event loop, so that messages keep flowing while contexts are made. */
  #renewSoon(): void {
    if (this.#used.length === 0 || this.#isRenewalDue) return;
    this.#isRenewalDue = true;
    setImmediate(() => {
      this.#isRenewalDue = false;
      this.#renewOne();
      this.#renewSoon();
    });
  }

  #renewOne(): void {
    const runner = this.#used.pop();
    try {
      runner?.renew();
      if (runner) this.#ready.push(runner);
    } catch {
      runner?.dispose();
    }
  }

  #tend(): void {
    const isolateCount = this.#ready.length + this.#used.length + this.#busyCount;
    const allowedBytes = Math.min((isolateCount + 1) * MAX_BYTES_PER_ISOLATE, MAX_PROCESS_BYTES);
    if (process.memoryUsage.rss() > allowedBytes) endProcessOutOfMemory();

    if (this.#busyCount > 0 || performance.now() - this.#lastTakenAt < SHRINK_AFTER_MS) return;
    for (const spare of this.#ready.splice(1)) spare.dispose();
    clearInterval(this.#watch);
    this.#watch = undefined;
  }
}
