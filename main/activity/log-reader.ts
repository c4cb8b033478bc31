import { z } from "zod";
import type { Store } from "../store/store.ts";
import { Refusal } from "../support/refusal.ts";
import { classifyEntry, readDetails } from "./classification.ts";
import type { CallDetails, Entry, EntryInFull } from "./entry.ts";
import { facetOf, HOUR_MS, type LogIndex } from "./log-index.ts";
import { SearchQuery } from "./search-query.ts";

const CATCH_UP_MS = 40;

const STATUSES_BY_GROUP = {
  succeeded: ["succeeded"],
  failed: ["failed", "interrupted"],
  refused: ["refused", "denied", "expired", "cancelled"],
  open: ["running", "waiting"],
  changes: ["change", "alert"],
} satisfies Record<string, Entry["status"][]>;

export const filterSchema = z.object({
  /** Words that must all occur. One that ends in `*` is a beginning. */
  text: z.string().max(500).optional(),
  status: z.enum(["succeeded", "failed", "refused", "open", "changes"]).optional(),
  agentId: z.string().optional(),
  connectionId: z.string().optional(),
  toolId: z.string().optional(),
  since: z.number().optional(),
  callsOnly: z.boolean().optional(),
});
export type Filter = z.infer<typeof filterSchema>;

/** `before` is the id of the last entry of the previous page. */
type Page = Filter & { before?: number; limit: number };

export interface ToolTotals {
  toolId: string;
  toolName: string;
  hour: number;
  calls: number;
  errors: number;
  /** How many did not succeed, although they had written. */
  partial: number;
  /** How many calls ran, and so have a time. Waiting for a person is not part of it. */
  timed: number;
  totalMs: number;
  maxMs: number;
}

const ENTRY_COLUMNS = `id, at, status, actor, agent_id AS agentId, connection_id AS connectionId,
  connection_name AS connectionName, production, tool_id AS toolId, tool_name AS toolName, revision,
  duration_ms AS durationMs, summary, iif(status = 'succeeded', NULL, details) AS unsuccessfulDetails`;

type Row = Omit<Entry, "production" | "isError" | "isPartial"> & {
  production: number;
  unsuccessfulDetails: string | null;
};

/** Reads the log, newest first, in a time that does not grow with it. */
export class LogReader {
  readonly #query: SearchQuery;

  constructor(
    private readonly store: Store,
    private readonly index: LogIndex,
  ) {
    this.#query = new SearchQuery(store.database);
  }

  list(page: Page): Entry[] {
    const { before = Number.MAX_SAFE_INTEGER, connectionId, callsOnly, since, limit } = page;
    this.catchUpFor(page);
    const match = this.#matchFor(page);
    const id = match === null ? "id" : "activity_search.rowid";
    const conditions = [
      `${id} < :before AND ${id} >= :first`,
      match !== null && "activity_search MATCH :match",
      match === null && connectionId && "connection_id = :connectionId",
      callsOnly && "status NOT IN ('change', 'alert')",
    ];
    const source = match === null ? "activity" : "activity_search CROSS JOIN activity ON id = activity_search.rowid";
    return this.store.database
      .prepare<object, Row>(
        `SELECT ${ENTRY_COLUMNS} FROM ${source} WHERE ${conditions.filter(Boolean).join(" AND ")} ORDER BY ${id} DESC LIMIT :limit`,
      )
      .all({
        before: BigInt(before),
        first: BigInt(since === undefined ? 0 : this.#firstIdSince(since)),
        match,
        connectionId,
        limit,
      })
      .map(entryFrom);
  }

  /** Works off some of the index's backlog, and tells whether `list` would now miss nothing that fits the filter. */
  catchUpFor(filter: Filter): boolean {
    return this.#matchFor(filter) === null || this.index.catchUp(CATCH_UP_MS);
  }

  get(id: number): EntryInFull {
    const row = this.store.database
      .prepare<[number], Row & { arguments: string | null; details: string | null }>(
        `SELECT ${ENTRY_COLUMNS}, arguments, iif(json_valid(details), details, NULL) AS details FROM activity WHERE id = ?`,
      )
      .get(id);
    if (!row) throw new Refusal("missing", "This entry is no longer in the log.");
    return {
      ...entryFrom(row),
      arguments: row.arguments,
      details: JSON.parse(row.details ?? "null") as CallDetails | null,
    };
  }

  /** Reads only as far as the first one. */
  hasAgentCall(): boolean {
    const sql = "SELECT 1 FROM activity WHERE agent_id IS NOT NULL AND status NOT IN ('change', 'alert') LIMIT 1";
    return this.store.database.prepare(sql).get() !== undefined;
  }

  /** For each tool, its totals in steps of `stepHours` from `since` on. `hour` is where a step starts. */
  totals(since: number, stepHours: number): ToolTotals[] {
    this.index.catchUp(CATCH_UP_MS);
    return this.store.database
      .prepare<object, ToolTotals>(
        `SELECT tool_id AS toolId, tool_name AS toolName, :first + (hour - :first) / :step * :step AS hour,
           sum(calls) AS calls, sum(errors) AS errors, sum(partial) AS partial,
           sum(timed) AS timed, sum(total_ms) AS totalMs, max(max_ms) AS maxMs
         FROM activity_hours WHERE hour >= :first GROUP BY 3, 1 ORDER BY 3, 1`,
      )
      .all({ first: BigInt(Math.floor(since / HOUR_MS)), step: BigInt(stepHours) });
  }

  /** The index's query, or null where it is not needed. */
  #matchFor({ text = "", status, agentId, connectionId, toolId }: Filter): string | null {
    const terms = [
      ...this.#query.conditionsFor(text),
      status && `facets:(${STATUSES_BY_GROUP[status].map((each) => facetOf("status", each)).join(" OR ")})`,
      agentId && `facets:${facetOf("agent", agentId)}`,
      toolId && `facets:${facetOf("tool", toolId)}`,
    ].filter(Boolean);
    if (terms.length === 0) return null;
    return [...terms, connectionId && `facets:${facetOf("connection", connectionId)}`].filter(Boolean).join(" AND ");
  }

  /** Ids rise with time, so a binary search stands in for an index that every call would have to pay for. */
  #firstIdSince(since: number): number {
    const { database } = this.store;
    const timeFrom = database
      .prepare<[number], number>("SELECT at FROM activity WHERE id >= ? ORDER BY id LIMIT 1")
      .pluck();
    let [low, high] = [0, (database.prepare<[], number>("SELECT max(id) FROM activity").pluck().get() ?? 0) + 1];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if ((timeFrom.get(middle) ?? Infinity) < since) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function entryFrom({ unsuccessfulDetails, ...row }: Row): Entry {
  const { isError, isPartial } = readDetails(unsuccessfulDetails, (details) => classifyEntry(row.status, details));
  return { ...row, production: row.production === 1, isError, isPartial };
}
