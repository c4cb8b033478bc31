import type { Settings } from "../store/settings.ts";
import type { Store } from "../store/store.ts";
import { HOUR_MS } from "./log-index.ts";

const DAY_MS = 24 * HOUR_MS;
const BATCH_ROWS = 500;

/**
 * The time before which entries are to be deleted, or null to keep all. Asked once an hour, it moves a day at most,
 * so that a clock that is wrong for a while cannot empty the log.
 */
export function advanceCutoff(settings: Settings): number | null {
  const { retentionDays, retentionClock } = settings.read();
  const now = Math.min(Date.now(), (retentionClock ?? Infinity) + DAY_MS);
  // From a clock that was set back for a while, it would have years to make up.
  settings.set("retentionClock", Math.max(now, retentionClock ?? now));
  return retentionDays === null ? null : now - retentionDays * DAY_MS;
}

/** Deletes some of the oldest entries, few enough that no call waits. Returns whether there may be more. */
export function deleteSomeBefore({ database }: Store, cutoff: number): boolean {
  // The newest entry always stays, or SQLite would use ids again. Those that a wrong clock dated ahead hold none up.
  const old = `SELECT id FROM (SELECT id, at FROM activity WHERE at <= :now ORDER BY id LIMIT ${BATCH_ROWS})
    WHERE at < :cutoff AND id < (SELECT max(id) FROM activity)`;
  const times = { cutoff, now: Date.now() };
  return database
    .transaction(() => {
      database.prepare(`DELETE FROM activity_search WHERE rowid IN (${old})`).run(times);
      database.prepare("DELETE FROM activity_hours WHERE hour < ?").run(Math.floor(cutoff / HOUR_MS));
      return database.prepare(`DELETE FROM activity WHERE id IN (${old})`).run(times).changes > 0;
    })
    .immediate();
}
