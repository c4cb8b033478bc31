import { getDeduplicationKeys } from "../../calls/deduplication.ts";
import type { RequestStage } from "../context.ts";

/** Stores a write before it leaves, so that a crash cannot hide it. A write that cannot be stored is not sent. */
export const journalWrite: RequestStage = async (request, call, next) => {
  const { journal, principal, services } = call;
  request.exchange.fate = "sending";
  if (request.isWrite) {
    journal.save();
    if (principal.type !== "administrator" && journal.entryId !== undefined) {
      services?.unacknowledgedWrites.add(journal.entryId, getDeduplicationKeys(call));
    }
  }
  return next();
};
