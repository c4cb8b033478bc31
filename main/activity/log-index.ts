import type Sqlite from "better-sqlite3";
import type { Store } from "../store/store.ts";
import { classifyEntry, readDetails } from "./classification.ts";
import type { Entry } from "./entry.ts";
import { searchable, textOfBody, textOfExchange } from "./search-text.ts";

const BATCH_ROWS = 200;
const MERGE_PAGES = 16;
export const HOUR_MS = 3_600_000;

type Row = Pick<Entry, "id" | "at" | "status" | "actor" | "summary"> &
  Record<
    "agent_id" | "connection_id" | "connection_name" | "tool_id" | "tool_name" | "arguments" | "details",
    string | null
  > & {
    duration_ms: number | null;
  };

/** A value to filter by, as one word of the index. */
export function facetOf(kind: "status" | "agent" | "connection" | "tool", value: string): string {
  return `${kind}${value.replaceAll(/[^a-z\d]/gi, "")}`;
}

/**
 * The log's full-text index and its hourly totals. Entries are added in batches, a moment after they are written:
 * doing it with each would cost a call more than its entry does.
 */
export class LogIndex {
  readonly #statements: Record<"next" | "one" | "put" | "count" | "mark" | "merge" | "changes", Sqlite.Statement>;
  #indexedUpTo: number;
  #changesWhenTidy = -1;

  constructor(private readonly store: Store) {
    const { database } = store;
    this.#indexedUpTo = database.prepare<[], number>("SELECT indexed_up_to FROM activity_settled").pluck().get() ?? 0;
    this.#statements = {
      next: database.prepare(`SELECT * FROM activity WHERE id > ? ORDER BY id LIMIT ${BATCH_ROWS}`),
      one: database.prepare("SELECT * FROM activity WHERE id = ?"),
      put: database.prepare("INSERT OR REPLACE INTO activity_search (rowid, words, facets) VALUES (?, ?, ?)"),
      mark: database.prepare("UPDATE activity_settled SET indexed_up_to = ?"),
      merge: database.prepare(`INSERT INTO activity_search (activity_search, rank) VALUES ('merge', ${MERGE_PAGES})`),
      changes: database.prepare("SELECT total_changes()").pluck(),
      count: database.prepare(
        `INSERT INTO activity_hours VALUES (:hour, :tool, :name, 1, :isError, :isTimed, :ms, :ms, :isPartial)
         ON CONFLICT DO UPDATE SET tool_name = :name, calls = calls + 1, errors = errors + :isError,
           timed = timed + :isTimed, total_ms = total_ms + :ms, max_ms = max(max_ms, :ms),
           partial = partial + :isPartial`,
      ),
    };
  }

  /** Indexes new entries for about `budgetMs` at most. Returns whether it has got to the end. */
  catchUp(budgetMs: number): boolean {
    const stopAt = performance.now() + budgetMs;
    let rows = this.#statements.next.all(this.#indexedUpTo) as Row[];
    if (rows.length === 0) return true;
    let upTo = this.#indexedUpTo;
    this.store.database
      .transaction(() => {
        for (let row = rows.shift(); row; row = performance.now() < stopAt ? rows.shift() : undefined) {
          this.#add(row, true);
          upTo = row.id;
          if (rows.length === 0) rows = this.#statements.next.all(upTo) as Row[];
        }
        this.#statements.mark.run(upTo);
      })
      .immediate();
    this.#indexedUpTo = upTo;
    return rows.length === 0;
  }

  /** Merges the index's pieces, dropping deleted entries, for about `budgetMs`. Returns whether none are left to merge. */
  tidy(budgetMs: number): boolean {
    const changes = (): number => Number(this.#statements.changes.get());
    const stopAt = performance.now() + budgetMs;
    while (changes() !== this.#changesWhenTidy) {
      if (performance.now() > stopAt) return false;
      const before = changes();
      this.#statements.merge.run();
      // The command counts as one change itself.
      if (changes() - before < 2) this.#changesWhenTidy = changes();
    }
    return true;
  }

  /** For an entry that has changed. One that a batch has not reached yet needs nothing. */
  refresh(id: number, hasJustEnded: boolean): void {
    const row = id <= this.#indexedUpTo ? (this.#statements.one.get(id) as Row | undefined) : undefined;
    if (row) this.#add(row, hasJustEnded);
  }

  #add(row: Row, mayCount: boolean): void {
    const { id, at, status, agent_id, connection_id, tool_id, tool_name, duration_ms } = row;
    const { text, waitedMs, isError, isPartial, hasRun } = readDetails(row.details, (details) => ({
      ...classifyEntry(status, details),
      text: [...(details.exchanges ?? []).map(textOfExchange), textOfBody(details.result ?? "")].join(" "),
      waitedMs: Number(details.waitedMs) || 0,
    }));
    // The filter for failures must agree with the charts.
    const isHarmless = !isError && (status === "failed" || status === "interrupted");
    const words = [row.actor, row.connection_name, tool_name, row.summary, textOfBody(row.arguments ?? ""), text];
    const facets = Object.entries({
      status: isHarmless ? "cancelled" : status,
      agent: agent_id,
      connection: connection_id,
      tool: tool_id,
    })
      .map(([kind, value]) => value && facetOf(kind as "tool", value))
      .join(" ");
    this.#statements.put.run(id, searchable(words.join(" ")), facets);

    const hasEnded = !["running", "waiting", "change", "alert"].includes(status);
    if (!mayCount || !hasEnded || tool_id === null) return;
    const isTimed = duration_ms !== null && hasRun;
    this.#statements.count.run({
      hour: Math.floor(at / HOUR_MS),
      tool: tool_id,
      name: tool_name ?? "",
      isError: Number(isError),
      isPartial: Number(isPartial),
      isTimed: Number(isTimed),
      ms: isTimed ? Math.max(0, duration_ms - waitedMs) : 0,
    });
  }
}
