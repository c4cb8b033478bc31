import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";

/** Holds the clock of the app's own timers, so that a test can step over minutes. Sockets and processes stay real. */
export function holdClock() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
}

/** Waits for something real to happen. Unlike `expect.poll`, it does not move a held clock. */
export async function until(condition) {
  const giveUpAt = performance.now() + 60_000;
  while (!condition()) {
    if (performance.now() > giveUpAt) throw new Error(`Never true: ${condition}`);
    await sleep(2);
  }
}

/** Moves the date and the monotonic clock, and no timer. */
export function skipAhead(ms, clocks = [Date, performance]) {
  for (const clock of clocks) {
    const real = clock.now.bind(clock);
    const spy = vi.spyOn(clock, "now").mockImplementation(() => real() + ms);
    onTestFinished(() => spy.mockRestore());
  }
}
