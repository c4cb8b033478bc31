import { logError } from "../platform/logger.ts";

interface SamplerOptions {
  /** How many events of one key are logged before the rest are only counted. */
  sampleSize: number;
  intervalMs: number;
}

interface SampleWindow {
  remainingSamples: number;
  skippedCount: number;
  timer: NodeJS.Timeout;
  recordCount: (skippedCount: number) => void;
}

/** Bounds what a flood of similar events adds to the log: a sample, and then one sample and a count per interval. */
export class EventSampler {
  readonly #windows = new Map<string, SampleWindow>();

  constructor(private readonly options: SamplerOptions) {}

  /** Calls `recordEvent` now, or counts the event for a later call of `recordCount`. Never throws. */
  add(key: string, recordEvent: () => void, recordCount: SampleWindow["recordCount"]): void {
    const window = this.#windows.get(key) ?? this.#openWindow(key, this.options.sampleSize, recordCount);
    if (window.remainingSamples === 0) {
      window.skippedCount += 1;
      return;
    }
    window.remainingSamples -= 1;
    tryToRecord(recordEvent);
  }

  /** Records the counts so far. */
  close(): void {
    for (const [key, window] of this.#windows) this.#closeWindow(key, window);
  }

  #openWindow(key: string, remainingSamples: number, recordCount: SampleWindow["recordCount"]): SampleWindow {
    const onElapsed = (): void => {
      this.#closeWindow(key, window);
      if (window.skippedCount > 0) this.#openWindow(key, 1, recordCount);
    };
    const timer = setTimeout(onElapsed, this.options.intervalMs).unref();
    const window: SampleWindow = { remainingSamples, skippedCount: 0, timer, recordCount };
    this.#windows.set(key, window);
    return window;
  }

  #closeWindow(key: string, { timer, skippedCount, recordCount }: SampleWindow): void {
    clearTimeout(timer);
    this.#windows.delete(key);
    if (skippedCount > 0) tryToRecord(() => recordCount(skippedCount));
  }
}

function tryToRecord(record: () => void): void {
  try {
    record();
  } catch (error) {
    logError("Could not log a rejected request.", error);
  }
}
