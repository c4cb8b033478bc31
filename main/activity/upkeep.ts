import { logError } from "../platform/logger.ts";
import type { Settings } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { HOUR_MS, type LogIndex } from "./log-index.ts";
import { advanceCutoff, deleteSomeBefore } from "./retention.ts";

const IDLE_MS = 1000;
const BUSY_MS = 10;
const SLICE_MS = 15;

/** Indexes new entries and deletes old ones, in slices between which calls go on. Only the serving app does this. */
export class LogUpkeep {
  #timer: NodeJS.Timeout;
  #cutoff: number | null = null;
  #prunedAt = -Infinity;
  #isIndexed = true;

  constructor(private readonly parts: { store: Store; settings: Settings; changes: Changes; logIndex: LogIndex }) {
    this.#timer = setTimeout(() => this.#work(), IDLE_MS);
  }

  /** False while a backlog is being worked off, when a search can miss entries. */
  get isIndexed(): boolean {
    return this.#isIndexed;
  }

  /** After the retention has changed. */
  pruneSoon(): void {
    [this.#prunedAt, this.#cutoff] = [-Infinity, null];
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #work(): void {
    const { store, settings, changes, logIndex } = this.parts;
    let hasMore = false;
    try {
      const wasIndexed = this.#isIndexed;
      this.#isIndexed = logIndex.catchUp(SLICE_MS);
      if (performance.now() - this.#prunedAt > HOUR_MS)
        [this.#cutoff, this.#prunedAt] = [advanceCutoff(settings), performance.now()];
      const isPruned = this.#cutoff !== null && !deleteSomeBefore(store, this.#cutoff);
      if (isPruned) this.#cutoff = null;
      if (isPruned || wasIndexed !== this.#isIndexed) changes.announce("activity");
      hasMore = !logIndex.tidy(SLICE_MS) || !this.#isIndexed || this.#cutoff !== null;
    } catch (error) {
      logError("Could not index or prune the activity log.", error);
    }
    this.#timer = setTimeout(() => this.#work(), hasMore ? BUSY_MS : IDLE_MS);
  }
}
