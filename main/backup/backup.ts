import { existsSync, statSync } from "node:fs";
import { chmod, copyFile, mkdtemp, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { type Core, createCore } from "../core.ts";
import { logError } from "../platform/logger.ts";
import { copyDatabase, databasePathIn } from "../store/database.ts";
import { describeFileError } from "../support/file-paths.ts";
import { messageOf, Refusal, refuseField, systemCodeOf } from "../support/refusal.ts";
import type { Vault } from "../vault/vault.ts";

/** A backup that has been checked and opened, and waits for the app to stop. */
export interface Restoration {
  /** The backup's vault, for `Vault.unlockFrom` after a restart within this process. */
  vault: Vault;
  /** Replaces the database in one transaction. The one before is kept beside it. */
  finish(): Promise<void>;
}

/** Writes the whole database to one file, while calls go on. Its secrets stay encrypted. */
export async function backUp(
  { store, activity, vault }: Core,
  { path, replace }: { path: string; replace: boolean },
  signal?: AbortSignal,
): Promise<void> {
  // On Windows the keychain's key is in the data directory, so it is lost with the data that the backup is to replace.
  if (!vault.status().hasPassphrase)
    throw new Refusal("invalid", "Set a passphrase first. Without one, the backup could not be opened after a loss.");
  if (path.startsWith(databasePathIn(store.dataDir)))
    refuseField("path", "That is the database itself. Choose another file.");
  refuseDirectory(path);
  if (!replace && existsSync(path)) refuseField("path", "That file exists. Choose another name.");
  await copyDatabase(store.database, path, signal).catch((error: unknown) => {
    signal?.throwIfAborted();
    const isFileError = systemCodeOf(error)?.startsWith("E");
    refuseField(
      "path",
      isFileError ? describeFileError(error, path, "written") : `${path} cannot be written. ${messageOf(error)}`,
    );
  });
  activity.recordChange(`Backed up to ${path}`);
}

/**
 * Tries a backup on a copy, so that nothing is replaced by one that is damaged or that nobody can open. The copy gets
 * the current passphrase, since the backup's own may have been changed because it leaked.
 */
export async function prepareRestoration(
  { store: { dataDir }, vault: currentVault }: Core,
  { path, passphrase }: { path: string; passphrase: string },
  signal?: AbortSignal,
): Promise<Restoration> {
  refuseDirectory(path);
  const scratchDir = await mkdtemp(join(dataDir, "restoring-"));
  const copy = databasePathIn(scratchDir);
  const discard = (): Promise<void> => rm(scratchDir, { recursive: true, force: true });
  try {
    await copyFile(path, copy).catch((error: unknown) => refuseField("path", describeFileError(error, path, "read")));
    await chmod(copy, 0o600);
    // In a copy of a data folder that was in use, the newest changes are in this file.
    if (existsSync(`${path}-wal`)) await copyFile(`${path}-wal`, `${copy}-wal`);
    requireSound(copy);
    const restored = createCore(scratchDir, currentVault.keychain);
    await prepareCopy(restored, currentVault, passphrase, path).finally(() => restored.close());
    // The checks above block the event loop, so a cancellation can still be queued.
    await nextTurn();
    signal?.throwIfAborted();
    return { vault: restored.vault, finish: () => swapIn(copy, databasePathIn(dataDir)).finally(discard) };
  } catch (error) {
    await discard();
    throw error;
  }
}

function refuseDirectory(path: string): void {
  if (existsSync(path) && statSync(path).isDirectory())
    refuseField("path", `${path} is a directory. Add the file's name.`);
}

function requireSound(path: string): void {
  const database = new Sqlite(path);
  try {
    database.prepare("SELECT kind FROM vault_slots").all();
    if (database.pragma("quick_check", { simple: true }) !== "ok") throw new Error("Damaged");
  } catch (error) {
    logError("A backup failed its integrity check.", error);
    refuseField("path", "This is not a backup of Toolbooth, or it is damaged.");
  } finally {
    database.close();
  }
}

/** Old data brings back agents and permissions that were since taken away, so it starts with all calls paused. */
async function prepareCopy(
  { vault, pause, activity }: Core,
  currentVault: Vault,
  passphrase: string,
  path: string,
): Promise<void> {
  await vault.tryKeychain();
  if (!vault.isOpen && !vault.status().hasPassphrase) {
    throw new Refusal(
      "locked",
      "This backup has no passphrase, so it opens only with the keychain that it was made with.",
    );
  }
  if (!vault.isOpen) await vault.unlock(passphrase);
  vault.copyPassphraseFrom(currentVault);
  activity.recordChange(`Restored the backup ${path}`);
  pause.setPaused(true);
}

async function swapIn(restoredPath: string, livePath: string): Promise<void> {
  const [live, restored] = [new Sqlite(livePath), new Sqlite(restoredPath)];
  try {
    await copyDatabase(live, join(dirname(livePath), `toolbooth-before-restore-${Date.now()}.db`));
    await restored.backup(livePath);
  } finally {
    live.close();
    restored.close();
  }
}
