import { SANDBOX_LIMITS } from "./limits.ts";
import type { FromSandbox } from "./messages.ts";
import type { Runner } from "./runner.ts";

/** How long leftover promise chains may run on after the result, before their isolate is thrown away. */
const WIND_DOWN_MS = 1000;

interface Host {
  send: (message: FromSandbox) => void;
  /** Called once, when no more of the guest's code can run. */
  onReleased: () => void;
}

/** One call inside the sandbox process, from its start until its isolate is free again. */
export class HostedCall {
  #turnsUnderWay = 0;
  #unansweredRequests = 0;
  #busySeconds = 0;
  #hasEnded = false;
  #isReleased = false;
  #windDown: NodeJS.Timeout | undefined;

  constructor(
    private readonly call: number,
    private readonly runner: Runner,
    private readonly host: Host,
  ) {}

  start(code: string, input: string): void {
    void this.#turn(this.runner.start(code, input, (...message) => this.#hear(...message)));
  }

  answer(request: number, json: string): void {
    if (this.#hasEnded) return;
    this.#unansweredRequests -= 1;
    void this.#turn(this.runner.answer(request, json));
  }

  /** Main hears back only once the guest has really stopped, and kills the process if that takes too long. */
  cancel(): void {
    if (this.#turnsUnderWay > 0) this.runner.dispose();
    this.#hasEnded = true;
    this.#releaseIfQuiet();
  }

  /** Called about once a second. */
  stopIfSpinning(): void {
    if (this.#turnsUnderWay > 0) this.#busySeconds += 1;
    if (this.#busySeconds <= SANDBOX_LIMITS.busySeconds) return;
    this.#fail("The handler kept computing for longer than a call may last.");
    this.runner.dispose();
  }

  #hear(type: string, first: string, second?: string | number): void {
    const { call } = this;
    if (this.#hasEnded) return;
    if (type === "request") {
      this.#unansweredRequests += 1;
      this.host.send({ type, call, request: Number(second), options: first });
    } else if (type === "log") this.host.send({ type, call, text: first });
    else if (type === "returned") this.#end({ type, call, json: first });
    else this.#end({ type: "threw", call, message: first, stack: String(second) });
  }

  async #turn(guestIsIdle: Promise<void>): Promise<void> {
    this.#turnsUnderWay += 1;
    try {
      await guestIsIdle;
    } catch (error) {
      const outOfMemory = `The handler used more than its ${SANDBOX_LIMITS.memoryMiB} MiB of memory.`;
      this.#fail(this.runner.isDisposed ? outOfMemory : `The handler could not run: ${String(error).slice(0, 500)}`);
      this.runner.dispose();
    }
    this.#turnsUnderWay -= 1;
    // There are no timers, so only the answer to a request can ever wake the guest again.
    if (this.#turnsUnderWay === 0 && this.#unansweredRequests === 0) {
      this.#fail("The handler never finishes: it waits for a promise that nothing can settle.");
    }
    this.#releaseIfQuiet();
  }

  #fail(message: string): void {
    this.#end({ type: "threw", call: this.call, message, stack: "" });
  }

  #end(message: FromSandbox): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.host.send(message);
    this.#windDown = setTimeout(() => this.runner.dispose(), WIND_DOWN_MS);
  }

  #releaseIfQuiet(): void {
    if (!this.#hasEnded || this.#turnsUnderWay > 0 || this.#isReleased) return;
    this.#isReleased = true;
    if (this.#windDown) clearTimeout(this.#windDown);
    else this.host.send({ type: "cancelled", call: this.call });
    this.host.onReleased();
  }
}
