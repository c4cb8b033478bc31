import { writesThat } from "../egress/exchange.ts";
import { logError } from "../platform/logger.ts";
import type { CallDetails, Entry } from "./entry.ts";

export type EntryClassification = Pick<Entry, "isError" | "isPartial"> & {
  /** False for a call that was refused or stopped before it had sent anything. */
  hasRun: boolean;
};

/** What rows, filters and charts derive from an entry. */
export function classifyEntry(
  status: Entry["status"],
  { exchanges = [], isDryRun, wasWaiting }: Partial<CallDetails>,
): EntryClassification {
  const isIncomplete = status !== "running" && status !== "waiting" && status !== "succeeded";
  return {
    isError: !isDryRun && (status === "failed" || (status === "interrupted" && !wasWaiting)),
    isPartial: isIncomplete && writesThat(exchanges, "succeeded", "unknown", "sending").length > 0,
    hasRun: status === "succeeded" || status === "failed" || exchanges.some(({ fate }) => fate !== "not-sent"),
  };
}

/** Passes stored details to `read`, and empty ones if they are damaged, so that one entry hides no other. */
export function readDetails<Value>(json: string | null, read: (details: Partial<CallDetails>) => Value): Value {
  try {
    return read(JSON.parse(json ?? "{}") as Partial<CallDetails>);
  } catch (error) {
    logError("Could not parse the details of an activity log entry.", error);
    return read({});
  }
}
