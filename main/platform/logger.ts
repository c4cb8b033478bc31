import { configureSync, getConfig, getJsonLinesFormatter, getLogger, getThrottlingFilter } from "@logtape/logtape";
import { RequestError } from "../egress/request-error.ts";
import { Refusal } from "../support/refusal.ts";
import { appendLogRecord } from "./log/log-file.ts";
import { redactProperties, redactText } from "./log/redaction.ts";

export interface LogEntry {
  level: "warning" | "error" | "fatal";
  /** Constant text, since repeats are throttled by message. Values belong in `properties`. */
  message: string;
  /** Identifiers and counts only: never call arguments, request bodies or response bodies. */
  properties: Record<string, unknown>;
}

export interface LogTarget {
  dataDirectory: string;
  /** Identifies the process among those that share the file, such as `desktop` or `serve`. */
  processName: string;
}

const CATEGORY = "toolbooth";
/** Each record is flushed to disk, so an error that repeats on every call must not be written every time. */
const THROTTLE = { limit: 10, windowMs: 60_000 };

let logTarget: LogTarget | null = null;
let forwardEntry: ((entry: LogEntry) => void) | undefined;

/** Selects the log file of this process. The first record creates it. While `target` is null, records go to stderr. */
export function setLogTarget(target: LogTarget | null): void {
  logTarget = target;
}

/** For a worker thread, which has no log target and does not know the secrets to mask. */
export function forwardLogEntries(forward: (entry: LogEntry) => void): void {
  forwardEntry = forward;
}

/** Logs `error` unless it is an expected failure, whose message already tells the administrator the cause. */
export function logUnexpectedError(message: string, error: unknown, properties?: Record<string, unknown>): void {
  if (!(error instanceof Refusal || error instanceof RequestError)) logError(message, error, properties);
}

export function logWarning(message: string, properties: Record<string, unknown> = {}): void {
  writeLogEntry({ level: "warning", message, properties });
}

/** Logs the name, code, message, stack and causes of `error`, and none of its other fields. Never throws. */
export function logError(message: string, error: unknown, properties: Record<string, unknown> = {}): void {
  writeLogEntry({ level: "error", message, properties: { ...properties, error } });
}

export function writeLogEntry(entry: LogEntry): void {
  if (forwardEntry) return forwardEntry(entry);
  if (getConfig() === null) configureLogTape();
  getLogger(CATEGORY)[entry.level](entry.message, entry.properties);
}

function configureLogTape(): void {
  const formatter = getJsonLinesFormatter({ message: "template", properties: "flatten" });
  const throttle = getThrottlingFilter({
    ...THROTTLE,
    clock: () => performance.now(),
    summary: {
      // LogTape's own summary properties hold the suppressed records whole.
      logger: { warning: (message) => logWarning(message) },
      message: ({ suppressed, lastRecord }) => `Suppressed ${suppressed} repeats of: ${String(lastRecord.rawMessage)}`,
    },
  });
  configureSync({
    filters: { throttle },
    sinks: {
      file: (record) => {
        const redacted = {
          ...record,
          category: [logTarget?.processName ?? CATEGORY],
          rawMessage: redactText(String(record.rawMessage)),
          properties: { pid: process.pid, ...redactProperties(record.properties) },
        };
        if (!logTarget || !appendLogRecord(logTarget.dataDirectory, redacted, formatter)) {
          // Unlike `process.stderr.write`, `console.error` ignores a closed pipe.
          console.error("%s", formatter(redacted).trimEnd());
        }
      },
    },
    loggers: [
      { category: CATEGORY, lowestLevel: "warning", filters: ["throttle"], sinks: ["file"] },
      // By default LogTape prints its own diagnostics on stdout, which belongs to the commands.
      { category: ["logtape", "meta"], lowestLevel: null, sinks: [] },
    ],
  });
}
