import type { Exchange } from "../egress/exchange.ts";
import { logError } from "../platform/logger.ts";
import { LIMITS } from "../support/limits.ts";
import { clip } from "../support/text.ts";
import type { CallDetails, CallStatus } from "./entry.ts";
import type { LogRow, LogWriter, Snapshot } from "./log-writer.ts";

const SUMMARY_BYTES = 300;

interface CallEnding {
  status: CallStatus;
  summary: string;
  result: string;
  durationMs: number;
}

/** One call's entry in the log: a projection of its journal, with bodies truncated or left out. */
export class CallRecord {
  #latest: Omit<Snapshot, "details"> & { result?: string } = { status: "running", summary: "", durationMs: null };

  constructor(
    private readonly keepsBodies: boolean,
    private readonly row: LogRow,
    private readonly writer: LogWriter,
  ) {}

  /** Undefined until it is stored. */
  get id(): number | undefined {
    return this.row.id;
  }

  /** Stores the entry's opening. Throws if that fails. */
  open(): void {
    this.writer.store(this.row);
  }

  /** The same, together with the other calls that are starting. */
  openSoon(): Promise<void> {
    return this.writer.storeSoon(this.row);
  }

  /** Throws if it cannot be stored. */
  save(details: CallDetails, status: CallStatus = this.#latest.status): void {
    this.#latest.status = status;
    this.row.snapshot = this.#createSnapshot(details);
    this.writer.store(this.row);
  }

  /** For events after which the call goes on regardless: a log that cannot be written must not cost it its result. */
  saveIfPossible(details: CallDetails): void {
    try {
      this.save(details);
    } catch (error) {
      logSaveError(error);
    }
  }

  /** `isDeferred` lets the caller get its result first. After a crash in between, the entry shows as interrupted. */
  finish(details: CallDetails, ending: CallEnding, { isDeferred = false } = {}): void {
    // A failure's text can quote a reply.
    const summary = this.keepsBodies || ending.status !== "failed" ? clip(ending.summary, SUMMARY_BYTES) : "";
    this.#latest = { ...ending, summary };
    if (!isDeferred) return this.saveIfPossible(details);
    this.row.snapshot = this.#createSnapshot(details);
    this.writer.storeSoon(this.row).catch(logSaveError);
  }

  #createSnapshot({ events, exchanges, console, waitedMs, line, isDryRun, wasWaiting }: CallDetails): Snapshot {
    const { result, ...columns } = this.#latest;
    const details = {
      events,
      exchanges: exchanges.map((exchange) => this.#kept(exchange)),
      console: this.keepsBodies ? console : [],
      result: this.#keptBody(result),
      waitedMs,
      line,
      isDryRun,
      wasWaiting,
    };
    return { ...columns, details };
  }

  #kept(exchange: Exchange): Exchange {
    const { request, replyBody, status, error } = exchange;
    return {
      ...exchange,
      request: request && { ...request, body: this.#keptBody(request.body) },
      replyHeaders: this.keepsBodies ? exchange.replyHeaders : undefined,
      replyFile: this.keepsBodies ? exchange.replyFile : undefined,
      replyBody: this.#keptBody(replyBody),
      error: status === undefined ? error : this.#keptBody(error),
    };
  }

  #keptBody(body: string | undefined): string | undefined {
    return body !== undefined && this.keepsBodies ? clip(body, LIMITS.loggedBodyBytes) : undefined;
  }
}

function logSaveError(error: unknown): void {
  logError("Could not write a call's entry in the activity log.", error);
}
