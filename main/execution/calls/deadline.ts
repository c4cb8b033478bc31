/** A call's timeout. It does not advance while the call waits for a person. */
export class Deadline {
  /** Called each time that it is paused. */
  onPause: (() => void) | undefined;
  #remainingMs = 0;
  #resumedAt: number | null = null;
  #timer: NodeJS.Timeout | undefined;
  #onTimeout: (() => void) | undefined;

  get isPaused(): boolean {
    return this.#resumedAt === null;
  }

  /** Zero before `start`. */
  get remainingMs(): number {
    return this.#remainingMs - (this.#resumedAt === null ? 0 : performance.now() - this.#resumedAt);
  }

  start(timeoutMs: number, onTimeout: () => void): void {
    [this.#remainingMs, this.#onTimeout] = [timeoutMs, onTimeout];
    this.#resume();
  }

  async pauseDuring(wait: Promise<void>): Promise<void> {
    clearTimeout(this.#timer);
    [this.#remainingMs, this.#resumedAt] = [this.remainingMs, null];
    this.onPause?.();
    try {
      await wait;
    } finally {
      this.#resume();
    }
  }

  cancel(): void {
    this.#onTimeout = undefined;
    clearTimeout(this.#timer);
  }

  #resume(): void {
    if (!this.#onTimeout) return;
    this.#resumedAt = performance.now();
    this.#timer = setTimeout(this.#onTimeout, Math.max(0, this.#remainingMs));
  }
}
