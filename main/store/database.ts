import { closeSync, existsSync, globSync, mkdirSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { logError } from "../platform/logger.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { MIGRATIONS } from "./migrations.ts";

export type Database = Sqlite.Database;

const KEEP_COPIES_MS = 14 * 86_400_000;

export function databasePathIn(dataDir: string): string {
  return join(dataDir, "toolbooth.db");
}

/** Opens the data folder's database, creating or migrating it as needed. */
export function openDatabase(dataDir: string): Database {
  const path = databasePathIn(dataDir);
  let database: Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    createPrivately(path);
    database = new Sqlite(path);
    database.pragma("journal_mode = WAL");
    database.pragma("synchronous = NORMAL");
    database.pragma("secure_delete = ON");
    // A checkpoint waits for the disk, so fewer and larger ones hold calls up less.
    database.pragma("wal_autocheckpoint = 4000");
    removeMigrationCopies(dataDir, KEEP_COPIES_MS);
    migrate(database);
    return database;
  } catch (error) {
    logError("Could not open the database.", error);
    database?.close();
    throw new Refusal("unavailable", `Cannot open ${path}: ${messageOf(error)}`);
  }
}

/** Copies a database that is in use, a few pages at a time. The file appears whole or not at all. */
export async function copyDatabase(database: Database, path: string, signal?: AbortSignal): Promise<void> {
  using draft = draftOf(path);
  await database.backup(draft.path);
  signal?.throwIfAborted();
  renameSync(draft.path, path);
}

/** Each holds the secrets, the passphrase's slot and the log as they were, so none is kept for long. */
export function removeMigrationCopies(dataDir: string, olderThanMs = -Infinity): void {
  for (const name of globSync("toolbooth-format-*.db", { cwd: dataDir })) {
    const path = join(dataDir, name);
    if (Date.now() - statSync(path).mtimeMs > olderThanMs) rmSync(path, { force: true });
  }
}

/** SQLite would make the file readable by everyone. Its journal files copy the mode that it finds. */
function createPrivately(path: string): void {
  // Closing any descriptor drops the process's locks on a file, so an existing one is left unopened.
  if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
}

function draftOf(finalPath: string): Disposable & { path: string } {
  const path = join(dirname(finalPath), `.${randomUUID()}.partial`);
  createPrivately(path);
  return { path, [Symbol.dispose]: () => rmSync(path, { force: true }) };
}

function migrate(database: Database): void {
  const storedVersion = (): number => {
    const version = Number(database.pragma("user_version", { simple: true }));
    if (version > MIGRATIONS.length) throw new Error("a newer Toolbooth wrote it. Update Toolbooth to open it.");
    return version;
  };
  const before = storedVersion();
  if (before === MIGRATIONS.length) return;
  if (before > 0) keepCopy(database, `toolbooth-format-${before}.db`);
  database
    .transaction(() => {
      // Another process may have got here first.
      for (const migration of MIGRATIONS.slice(storedVersion())) database.exec(migration);
      database.pragma(`user_version = ${MIGRATIONS.length}`);
    })
    .immediate();
}

function keepCopy(database: Database, name: string): void {
  const path = join(dirname(database.name), name);
  using draft = draftOf(path);
  database.prepare("VACUUM INTO ?").run(draft.path);
  renameSync(draft.path, path);
}
