/** A timeout that also holds across a system sleep, in which timers stand still and the date does not. */
export class Expiry {
  readonly expiresAt: number;
  readonly #timer: NodeJS.Timeout;

  constructor(
    timeoutMs: number,
    private readonly onExpired: () => void,
  ) {
    this.expiresAt = Date.now() + timeoutMs;
    this.#timer = setTimeout(onExpired, timeoutMs).unref();
  }

  expireIfDue(): void {
    if (Date.now() >= this.expiresAt) this.onExpired();
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }
}
