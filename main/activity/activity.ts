import type { Connection } from "../connections/connection.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { LIMITS } from "../support/limits.ts";
import { clip } from "../support/text.ts";
import { CallRecord } from "./call-record.ts";
import type { Entry } from "./entry.ts";
import type { LogIndex } from "./log-index.ts";
import { type LogRow, LogWriter } from "./log-writer.ts";

/** What an entry is about. Names are copied into it, since the log outlives what it mentions. */
export interface Subject {
  agentId?: string;
  connection?: Connection;
  toolId?: string;
  toolName?: string;
  revision?: number;
}

export const ADMINISTRATOR = "Administrator";
export const APP_ACTOR = "Toolbooth";

/** Writes the log of every call and every change. */
export class Activity {
  readonly #writer: LogWriter;

  constructor(
    private readonly store: Store,
    changes: Changes,
    private readonly index: LogIndex,
  ) {
    this.#writer = new LogWriter(store, changes, index);
  }

  /** An entry that is not stored yet. */
  prepareCall(actor: string, subject: Subject, argumentsJson: string): CallRecord {
    const row = rowOf("running", actor, subject, "", clip(argumentsJson, LIMITS.loggedBodyBytes));
    return new CallRecord(subject.connection?.settings.log_bodies ?? true, row, this.#writer);
  }

  /** Stores now what would be stored in a moment. */
  flush(): void {
    this.#writer.flush();
  }

  recordChange(summary: string, subject: Subject = {}, actor: string = ADMINISTRATOR): void {
    this.#writer.store(rowOf("change", actor, subject, summary, null));
  }

  recordAlert(summary: string, subject: Subject = {}): void {
    this.#writer.store(rowOf("alert", APP_ACTOR, subject, summary, null));
  }

  /** Closes the entries that are still open. Only the app that serves the folder may, as it starts and as it stops. */
  markInterrupted(): void {
    const { database } = this.store;
    const close = database.prepare<[], number>(
      `UPDATE activity
       SET status = 'interrupted', summary = CASE status
         WHEN 'waiting' THEN 'Toolbooth stopped while the call was waiting.'
         ELSE 'Toolbooth stopped during the call. Any write listed as sending may have been carried out.' END,
         details = iif(status = 'waiting' AND json_valid(details), json_set(details, '$.wasWaiting', json('true')), details)
       WHERE id > (SELECT up_to FROM activity_settled) AND status IN ('running', 'waiting') RETURNING id`,
    );
    for (const id of close.pluck().all()) this.index.refresh(id, true);
    database.exec("UPDATE activity_settled SET up_to = (SELECT ifnull(max(id), 0) FROM activity)");
  }
}

function rowOf(
  status: Entry["status"],
  actor: string,
  subject: Subject,
  summary: string,
  argumentsJson: string | null,
): LogRow {
  const { agentId, connection, toolId, toolName, revision } = subject;
  const { account_alias, production = false } = connection?.settings ?? {};
  const names = [actor, agentId, connection?.id, account_alias, Number(production), toolId, toolName, revision];
  return { opening: [status, ...names, summary, argumentsJson] };
}
