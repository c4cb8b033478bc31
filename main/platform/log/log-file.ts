import { chmodSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname, join } from "node:path";
import { getRotatingFileSink } from "@logtape/file";
import type { LogRecord, TextFormatter } from "@logtape/logtape";

const ROTATION = { maxSize: 2 ** 20, maxFiles: 4 };
const OWNER_ONLY_FILE = 0o600;
const OWNER_ONLY_DIRECTORY = 0o700;
/** The first attempt fails if another process rotates the file at the same moment. */
const MAX_ATTEMPTS = 2;

export function getLogFilePath(dataDirectory: string): string {
  return join(dataDirectory, "logs", "toolbooth.jsonl");
}

/** Appends `record` and flushes it to disk. Returns false if it could not be written, as when the disk is full. */
export function appendLogRecord(dataDirectory: string, record: LogRecord, formatter: TextFormatter): boolean {
  const path = getLogFilePath(dataDirectory);
  let isWritten = false;
  for (let attempt = 1; attempt <= MAX_ATTEMPTS && !isWritten; attempt += 1) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: OWNER_ONLY_DIRECTORY });
      const line = (hasPartialLine(path) ? "\n" : "") + formatter(record);
      // One sink per record: a long-lived one would keep its descriptor and size after another process's rotation.
      using sink = getRotatingFileSink(path, { ...ROTATION, bufferSize: 0, formatter: () => line });
      sink(record);
      isWritten = true;
      // A rotation creates the next file with the default mode.
      chmodSync(path, OWNER_ONLY_FILE);
    } catch {
      // The caller falls back to stderr.
    }
  }
  return isWritten;
}

/** A full disk can truncate a record, and the next one must start on its own line. Creates the file if it is missing. */
function hasPartialLine(path: string): boolean {
  const descriptor = openSync(path, "a+", OWNER_ONLY_FILE);
  try {
    const { size } = fstatSync(descriptor);
    const lastByte = Buffer.alloc(1);
    return size > 0 && readSync(descriptor, lastByte, 0, 1, size - 1) === 1 && lastByte.toString() !== "\n";
  } finally {
    closeSync(descriptor);
  }
}
