const FIRST_MS = 500;
const MAX_MS = 60_000;
/** What has stayed up this long starts afresh with the shortest wait. */
const STEADY_AFTER_MS = 30_000;

/** The waits between attempts at something that keeps failing. */
export class Backoff {
  #failureCount = 0;
  #upSince = Infinity;

  noteUp(): void {
    this.#upSince = Math.min(this.#upSince, performance.now());
  }

  /** Returns how long to wait. */
  noteDown(): number {
    if (performance.now() - this.#upSince > STEADY_AFTER_MS) this.#failureCount = 0;
    this.#upSince = Infinity;
    this.#failureCount += 1;
    return Math.min(MAX_MS, FIRST_MS * 2 ** (this.#failureCount - 1));
  }
}
