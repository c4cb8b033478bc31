import { isUtf8 } from "node:buffer";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { logError } from "../platform/logger.ts";
import { describeFileError } from "../support/file-paths.ts";
import { Refusal, systemCodeOf } from "../support/refusal.ts";

const OWNER_MAY_WRITE = 0o200;
const PRIVATELY = { mode: 0o600, flag: "wx", flush: true };

export interface ConfigFile {
  /** Where any links lead, so that a linked file stays linked. */
  path: string;
  /** Null if there is no file yet. */
  text: string | null;
}

/** Throws if the file is not one to put a token in. */
export function readConfigFile(givenPath: string): ConfigFile {
  if (!isAbsolute(givenPath))
    throw new Error("It is not an absolute path. Correct the variable that names its folder.");
  const path = realPathOf(givenPath);
  refuseInsideProject(path);
  if (!existsSync(path)) return { path, text: null };
  if (!(statSync(path).mode & OWNER_MAY_WRITE)) throw new Error("It is read-only.");
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("It is not UTF-8 text. Save it as UTF-8.");
  return { path, text: bytes.toString() };
}

/** Replaces the file in one step. Returns the path of its backup, if there was anything to back up. */
export function replaceConfigFile({ path, text: original }: ConfigFile, text: string): string | null {
  const draft = `${path}.toolbooth-draft`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    rmSync(draft, { force: true });
    writeFileSync(draft, text, PRIVATELY);
    const backup = original === null ? null : backUp(path, original);
    renameSync(draft, path);
    return backup;
  } catch (error) {
    logError("Could not write a client's configuration file.", error);
    if (existsSync(draft)) rmSync(draft, { force: true });
    throw new Refusal("unavailable", `${describeFileError(error, path, "written")} Nothing was changed.`);
  }
}

function backUp(path: string, text: string): string {
  for (let number = 1; ; number += 1) {
    const backup = `${path}.toolbooth-backup-${number}`;
    if (lstatSync(backup, { throwIfNoEntry: false })) continue;
    writeFileSync(backup, text, PRIVATELY);
    return backup;
  }
}

/** The file, its folders and a link's target need not exist. */
function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(systemCodeOf(error) ?? "") || path === dirname(path)) throw error;
    const folder = realPathOf(dirname(path));
    const isLink = systemCodeOf(error) === "ENOENT" && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPathOf(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
  }
}

/** A link or a variable can lead into a repository. One that is the home folder itself is the user's own affair. */
function refuseInsideProject(path: string): void {
  const home = realPathOf(homedir());
  for (let folder = dirname(path); folder !== home && folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git")))
      throw new Error(`It lies in the git repository ${folder}, where a token could be committed.`);
  }
}
