import type Sqlite from "better-sqlite3";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import type { CallDetails, CallStatus } from "./entry.ts";
import type { LogIndex } from "./log-index.ts";

export interface Snapshot {
  status: CallStatus;
  summary: string;
  durationMs: number | null;
  details: CallDetails;
}

/** One entry, on its way into the database. */
export interface LogRow {
  /** Its first values, in the order of the insert statement, after `at`. */
  readonly opening: unknown[];
  /** Set once it is stored. */
  id?: number;
  /** What is still to be stored. */
  snapshot?: Snapshot;
  hasEnded?: boolean;
}

/** Stores entries. A commit costs several times what a row does, so the calls of one turn of the event loop can share one. */
export class LogWriter {
  readonly #storeAll: Sqlite.Transaction<(rows: LogRow[]) => number[]>;
  readonly #queued = new Set<LogRow>();
  #next: PromiseWithResolvers<void> | undefined;

  constructor(
    { database }: Store,
    private readonly changes: Changes,
    index: LogIndex,
  ) {
    const insert = database.prepare(
      `INSERT INTO activity (at, status, actor, agent_id, connection_id, connection_name, production, tool_id,
         tool_name, revision, summary, arguments) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    );
    const update = database.prepare(
      "UPDATE activity SET status = ?, summary = ?, duration_ms = ?, details = ? WHERE id = ?",
    );
    this.#storeAll = database.transaction((rows: LogRow[]) =>
      rows.map(({ opening, id = Number(insert.run(Date.now(), opening).lastInsertRowid), snapshot, hasEnded }) => {
        if (snapshot) {
          const { status, summary, durationMs, details } = snapshot;
          update.run(status, summary, durationMs, JSON.stringify(details), id);
          index.refresh(id, durationMs !== null && !hasEnded);
        }
        return id;
      }),
    );
  }

  /** Throws if it cannot be stored. */
  store(row: LogRow): void {
    this.#queued.delete(row);
    this.#commit([row]);
  }

  /** Rejects if it cannot be stored. */
  storeSoon(row: LogRow): Promise<void> {
    this.#queued.add(row);
    if (!this.#next) setImmediate(() => this.flush());
    return (this.#next ??= Promise.withResolvers()).promise;
  }

  flush(): void {
    const [rows, waiting] = [[...this.#queued], this.#next];
    this.#queued.clear();
    this.#next = undefined;
    try {
      if (rows.length > 0) this.#commit(rows);
      waiting?.resolve();
    } catch (error) {
      waiting?.reject(error);
    }
  }

  #commit(rows: LogRow[]): void {
    const ids = this.#storeAll.immediate(rows);
    // Only now, since the ids of a transaction that fails are given out again.
    for (const [index, row] of rows.entries()) {
      row.id = ids[index];
      if (row.snapshot) row.hasEnded = row.snapshot.durationMs !== null;
      row.snapshot = undefined;
    }
    this.changes.announce("activity");
  }
}
