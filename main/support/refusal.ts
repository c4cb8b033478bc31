export type RefusalCode = "invalid" | "missing" | "stale" | "name-clash" | "unconfirmed" | "locked" | "unavailable";

export interface RefusalDetails {
  /** The form field at fault, as a dotted path. */
  field?: string;
  /** A value that would have been accepted. */
  suggestion?: string;
}

/** An expected failure. Its message names the cause and the remedy, and is safe to show. */
export class Refusal extends Error {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message);
  }
}

export function refuseField(field: string, remedy: string): never {
  throw new Refusal("invalid", remedy, { field });
}

const DAMAGED =
  "Toolbooth's database is damaged. Close Toolbooth, move the files toolbooth.db* out of its data folder, and put a backup there as toolbooth.db.";
const NOT_WRITABLE =
  "Toolbooth may not write to its database. Check the permissions of its data folder, and that the disk is not read-only.";

/** SQLite's own words name neither the database nor a remedy. */
const STORAGE_FAULTS: Partial<Record<string, string>> = {
  FULL: "The disk that holds Toolbooth's data is full. Free some space, then try again.",
  IOERR: "Toolbooth could not read or write its database. The disk may be full or failing.",
  READONLY: NOT_WRITABLE,
  CANTOPEN: NOT_WRITABLE,
  CORRUPT: DAMAGED,
  NOTADB: DAMAGED,
  BUSY: "Another program is writing to Toolbooth's database. Try again once it has finished.",
};

export function messageOf(error: unknown): string {
  const [, fault = ""] = /^SQLITE_([A-Z]+)/.exec(systemCodeOf(error) ?? "") ?? [];
  return STORAGE_FAULTS[fault] ?? (error instanceof Error ? error.message : String(error));
}

/** The code of a system error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
