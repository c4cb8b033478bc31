import { writesThat } from "../egress/exchange.ts";
import { textCell } from "./csv.ts";
import type { EntryInFull } from "./entry.ts";
import type { Filter, LogReader } from "./log-reader.ts";

export type ExportFormat = "jsonl" | "csv";

const PAGE_ROWS = 200;
const PAGE_LENGTH = 2 ** 20;

const COLUMNS: Record<string, (entry: EntryInFull) => string | number | null | undefined> = {
  id: ({ id }) => id,
  time: ({ at }) => new Date(at).toISOString(),
  status: ({ status }) => status,
  actor: ({ actor }) => actor,
  connection: ({ connectionName }) => connectionName,
  production: ({ production }) => (production ? "yes" : "no"),
  tool: ({ toolName }) => toolName,
  revision: ({ revision }) => revision,
  duration_ms: ({ durationMs }) => durationMs && Math.round(durationMs),
  summary: ({ summary }) => summary,
  decisions: ({ details }) => details?.events.map(({ text }) => text).join("; "),
  arguments: (entry) => entry.arguments,
  writes: ({ details }) => writesThat(details?.exchanges ?? [], "succeeded", "unknown", "sending").join("; "),
  result: ({ details }) => details?.result,
};

/** One piece of an export, newest first. `before` leads to the next piece, and is null after the last. */
export function exportPage(
  log: LogReader,
  filter: Filter,
  format: ExportFormat,
  before?: number,
): { text: string; before: number | null } {
  // The mark makes Excel read the file as UTF-8.
  let text = format === "csv" && before === undefined ? `\uFEFF${Object.keys(COLUMNS).join(",")}\r\n` : "";
  // An export must not leave out what the index has yet to reach.
  if (!log.catchUpFor(filter)) return { text, before: before ?? Number.MAX_SAFE_INTEGER };
  let lastId: number | null = null;
  for (const { id } of log.list({ ...filter, before, limit: PAGE_ROWS })) {
    const entry = log.get(id);
    text += format === "csv" ? csvLineOf(entry) : `${JSON.stringify({ ...entry, at: COLUMNS.time?.(entry) })}\n`;
    lastId = id;
    if (text.length > PAGE_LENGTH) break;
  }
  return { text, before: lastId };
}

function csvLineOf(entry: EntryInFull): string {
  const cells = Object.entries(COLUMNS).map(([name, read]) => {
    const value = read(entry) ?? "";
    return typeof value === "number" || name === "time" ? value : textCell(value);
  });
  return `${cells.join(",")}\r\n`;
}
