import type Sqlite from "better-sqlite3";
import type { LogReader } from "../../activity/log-reader.ts";
import { logError } from "../../platform/logger.ts";
import type { Store } from "../../store/store.ts";
import { LIMITS } from "../../support/limits.ts";
import { describeWrites, getDelivery } from "./delivery.ts";
import type { CallResult } from "./outcome.ts";

/** Long enough for a result to have left this process. */
const DELETE_DELAY_MS = 500;
const MAX_AGE_MS = 86_400_000;
const KEY_SEPARATOR = "\n";

interface RecoveredCalls {
  entryIdsByKey: Map<string, number[]>;
  expiresAt: number;
}

/**
 * The calls that have written, until their caller has received the result. Clients retry a call whose connection
 * broke, so without this a crash or a restart would have the write sent twice.
 */
export class UnacknowledgedWrites {
  readonly #statements: Record<"insert" | "delete" | "selectAll", Sqlite.Statement>;
  readonly #entryIds = new Set<number>();
  /** The calls from before this start. */
  #recovered: RecoveredCalls | undefined;
  readonly #acknowledged: { entryId: number; at: number }[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly dependencies: { store: Store; log: LogReader }) {
    const { database } = dependencies.store;
    this.#statements = {
      insert: database.prepare("INSERT OR REPLACE INTO unheard_writes VALUES (?, ?)"),
      delete: database.prepare("DELETE FROM unheard_writes WHERE entry_id IN (SELECT value FROM json_each(?))"),
      selectAll: database.prepare(
        "SELECT entry_id, repeat_key, at FROM unheard_writes LEFT JOIN activity ON id = entry_id",
      ),
    };
  }

  /** Called before each write of a call leaves. If this throws, the write must not be sent. */
  add(entryId: number, deduplicationKeys: string[]): void {
    if (!this.#entryIds.has(entryId)) this.#statements.insert.run(entryId, deduplicationKeys.join(KEY_SEPARATOR));
    this.#entryIds.add(entryId);
  }

  /** Does nothing for a call that has not written. */
  acknowledge(entryId: number | undefined): void {
    if (entryId === undefined || !this.#entryIds.delete(entryId)) return;
    this.#acknowledged.push({ entryId, at: performance.now() });
    this.#timer ??= setInterval(() => this.#deleteAcknowledged(DELETE_DELAY_MS), DELETE_DELAY_MS).unref();
  }

  /** What the first retry of a call from before this start gets instead of running. Undefined for any other call. */
  takeRecoveryResult(getDeduplicationKeys: () => string[]): CallResult | undefined {
    const { entryIdsByKey, expiresAt } = (this.#recovered ??= this.#loadRecovered());
    if (entryIdsByKey.size === 0 || performance.now() >= expiresAt) return undefined;
    const entryId = getDeduplicationKeys()
      .flatMap((key) => entryIdsByKey.get(key) ?? [])
      .find((id) => this.#entryIds.has(id));
    if (entryId === undefined) return undefined;
    this.acknowledge(entryId);
    const { exchanges = [], result } = this.dependencies.log.get(entryId).details ?? {};
    const delivery = getDelivery(exchanges);
    const writes = describeWrites(delivery);
    if (writes === "") return undefined;
    const lines = [
      "This repeats a call that was under way when Toolbooth stopped, so it did not run again.",
      writes,
      ...(result ? [`Its result was: ${result}`] : []),
      "If it really must run once more, repeat it.",
    ];
    return { isError: true, text: lines.join("\n"), delivery };
  }

  /** The rows of the calls that are still unacknowledged stay for the next start. */
  close(): void {
    this.#entryIds.clear();
    this.#deleteAcknowledged(0);
  }

  #loadRecovered(): RecoveredCalls {
    const entryIdsByKey = new Map<string, number[]>();
    const rows = this.#statements.selectAll.all() as { entry_id: number; repeat_key: string; at: number | null }[];
    for (const { entry_id: entryId, repeat_key: keys, at } of rows) {
      this.#entryIds.add(entryId);
      if (at === null || Date.now() - at > MAX_AGE_MS) this.acknowledge(entryId);
      else
        for (const key of keys.split(KEY_SEPARATOR))
          entryIdsByKey.set(key, [...(entryIdsByKey.get(key) ?? []), entryId]);
    }
    return { entryIdsByKey, expiresAt: performance.now() + LIMITS.parkedMs };
  }

  #deleteAcknowledged(minAgeMs: number): void {
    const count = this.#acknowledged.findLastIndex(({ at }) => performance.now() - at >= minAgeMs) + 1;
    const entryIds = this.#acknowledged.splice(0, count).map(({ entryId }) => entryId);
    if (this.#acknowledged.length === 0) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
    try {
      if (entryIds.length > 0) this.#statements.delete.run(JSON.stringify(entryIds));
    } catch (error) {
      // A stale row only makes one identical call after the next restart be reported as a duplicate.
      logError("Could not delete acknowledged writes.", error);
    }
  }
}
