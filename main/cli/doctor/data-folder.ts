import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { type Database, databasePathIn } from "../../store/database.ts";
import { MIGRATIONS } from "../../store/migrations.ts";
import { messageOf, systemCodeOf } from "../../support/refusal.ts";
import { failed, noted, passed, type Verdict } from "./verdict.ts";

/** The database, its journal and its copies. */
const HOLDS_DATA = /^toolbooth.*\.db(?:-wal)?$/;
const OTHERS_ACCESS = 0o077;
const OTHERS_WRITE = 0o022;
const CHOOSE_ANOTHER = "or choose another folder with TOOLBOOTH_DATA_DIR.";
const RESTORE = "Close Toolbooth, keep a copy of the file, and restore a backup.";

export function checkFolder(dir: string): Verdict {
  let nearest = dir;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) return failed(`${nearest} is not a folder.`, `Move it, ${CHOOSE_ANOTHER}`);
  const names = nearest === dir && mayUse(dir) ? readdirSync(dir).filter((name) => HOLDS_DATA.test(name)) : [];
  const files = names.map((name) => join(dir, name));
  const barred = [nearest, ...files].find((path) => !mayUse(path));
  if (barred) return failed(`This user cannot read and write ${barred}.`, `Change its owner, ${CHOOSE_ANOTHER}`);
  if (nearest !== dir) return passed(`${dir} does not exist yet. The first start makes it.`);
  if (process.platform === "win32") return noted(`${dir} can be written. Its access lists were not checked.`);

  // A folder that others may list gives nothing away, as long as its files are private.
  const loose = [...files.filter((path) => modeOf(path) & OTHERS_ACCESS), ...(modeOf(dir) & OTHERS_WRITE ? [dir] : [])];
  if (loose.length === 0) return passed(`Only this user can read or change the data in ${dir}.`);
  const quoted = loose.map((path) => `'${path.replaceAll("'", String.raw`'\''`)}'`);
  return failed("Other users have access to Toolbooth's data.", `Run: chmod go-rwx ${quoted.join(" ")}`);
}

export function checkDatabase(dir: string): Verdict {
  const path = databasePathIn(dir);
  try {
    const verdict = lookInto(dir, (database) => {
      const version = Number(database.pragma("user_version", { simple: true }));
      if (version > MIGRATIONS.length)
        return failed(`A newer Toolbooth wrote ${path}.`, "Update Toolbooth to open it.");
      const finding = String(database.pragma("integrity_check(1)", { simple: true })).replaceAll("\n", " ");
      if (finding !== "ok") return failed(`${path} is damaged (${finding}).`, RESTORE);
      const upgrade = version < MIGRATIONS.length ? " The next start brings its format up to date." : "";
      return passed(`It passes SQLite's integrity check.${upgrade}`);
    });
    return verdict ?? passed("There is none yet. The first start makes it.");
  } catch (error) {
    const isDamaged = /^SQLITE_(?:CORRUPT|NOTADB)/.test(systemCodeOf(error) ?? "");
    return isDamaged
      ? failed(`${path} is damaged (${messageOf(error)}).`, RESTORE)
      : failed(`${path} cannot be read (${messageOf(error)}).`, "Check its owner, and the disk's free space.");
  }
}

/** Only Electron can ask the keychain, so this tells which ways in the folder has, and not whether that one works. */
export function checkKeychain(dir: string): Verdict {
  const slots = readColumn(dir, "SELECT kind FROM vault_slots");
  if (slots === null) return noted("The key slots cannot be read until the database can.");
  const untried = "Only the desktop app can tell whether the keychain still opens it.";
  if (slots.includes("passphrase")) {
    const keychain = slots.includes("keychain")
      ? `It also has a keychain slot. ${untried}`
      : "It has no keychain slot.";
    return passed(`The folder has a passphrase, with which commands and serve open it. ${keychain}`);
  }
  if (!slots.includes("keychain")) return passed("The folder has no key yet. The first start makes one.");
  return noted(
    `The folder has only a keychain slot, so commands and serve cannot open it until you set a passphrase in Settings. ${untried}`,
  );
}

/** Empty if there is no database yet, and null if it cannot be read, which its own check reports. */
export function readColumn(dir: string, query: string): unknown[] | null {
  try {
    const read = (database: Database): unknown[] =>
      database.pragma("user_version", { simple: true }) === 0 ? [] : database.prepare(query).pluck().all();
    return lookInto(dir, read) ?? [];
  } catch {
    return null;
  }
}

/** Reads the database, if there is one, and leaves the folder's files as they were. */
function lookInto<T>(dir: string, read: (database: Database) => T): T | undefined {
  const path = databasePathIn(dir);
  if (!existsSync(path)) return undefined;
  // On closing, a writable connection would move a journal into the database, and a read-only one leave a new one behind.
  const database = new Sqlite(path, { fileMustExist: true, readonly: existsSync(`${path}-wal`) });
  try {
    database.pragma("query_only = ON");
    return read(database);
  } finally {
    database.close();
  }
}

function mayUse(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function modeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
}
