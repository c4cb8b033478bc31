import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { Refusal, systemCodeOf } from "../support/refusal.ts";

const LOCK_FILE = "serving.lock";
/** Outlasts a look by `isServed`. */
const CLAIM_PATIENCE_MS = 100;

/**
 * Claims the right to serve a data folder, and returns the function that gives it up.
 * SQLite's lock is the operating system's, so a crash leaves nothing stale behind.
 */
export function claimDataFolder(dataDir: string): () => void {
  const lock = new Sqlite(join(dataDir, LOCK_FILE), { timeout: CLAIM_PATIENCE_MS });
  try {
    lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (systemCodeOf(error) !== "SQLITE_BUSY") throw error;
    throw new Refusal("unavailable", `Another Toolbooth is already serving ${dataDir}. Use that one, or close it.`);
  }
  return () => lock.close();
}

/** Whether another process has claimed the folder. It only reads. */
export function isServed(dataDir: string): boolean {
  const path = join(dataDir, LOCK_FILE);
  if (!existsSync(path)) return false;
  const lock = new Sqlite(path, { readonly: true, timeout: 0 });
  try {
    lock.pragma("user_version");
    return false;
  } catch (error) {
    if (systemCodeOf(error) !== "SQLITE_BUSY") throw error;
    return true;
  } finally {
    lock.close();
  }
}
