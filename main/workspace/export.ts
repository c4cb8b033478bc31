import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rm } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Activity } from "../activity/activity.ts";
import type { Store } from "../store/store.ts";
import { describeFileError } from "../support/file-paths.ts";
import { Refusal, systemCodeOf } from "../support/refusal.ts";
import { replaceFile } from "../support/replace-file.ts";
import { counted } from "../support/text.ts";
import { tidySource } from "../tools/authoring.ts";
import { supportFiles } from "./editor-support.ts";
import { listSettingChanges } from "./export-changes.ts";
import { type ExportParts, planExport, type PlannedFolder } from "./export-plan.ts";
import { CONNECTION_FILE, stemOf } from "./folder.ts";
import { isKnownText, noteCases, noteText, readNotes, writeNotes } from "./folder-notes.ts";

const MAX_NAMED_CONFLICTS = 20;

export interface ExportReport {
  connections: number;
  tools: number;
  /** Of files. */
  written: number;
  removed: number;
  changes: FileChange[];
  remarks: string[];
}

/** What an export does to a file that already exists in a connection's directory. */
interface FileChange {
  /** Relative to the output directory. */
  path: string;
  action: "replace" | "delete";
  /** Whether the file holds text that Toolbooth has never loaded or written. */
  isConflict: boolean;
  /** For a `connection.json`, each setting that changes. */
  settingChanges: string[];
}

export interface ExportPreview {
  changes: FileChange[];
  /** The other files to write: new ones, and the generated typings and schemas. */
  otherFileCount: number;
  /** Identifies the files' present and planned texts. */
  digest: string;
}

/** What differs between the disk and the plan. */
interface Steps {
  write: Map<string, string>;
  remove: string[];
  /** Each with an absolute path, and the text on disk. */
  changes: (FileChange & { present: string })[];
  remarks: string[];
}

/** Compares an export with `dir`, and writes nothing. */
export async function previewExport(parts: ExportParts, dir: string): Promise<ExportPreview> {
  const steps = await planSteps(await planExport(parts), dir);
  const replacedCount = steps.changes.length - steps.remove.length;
  return {
    changes: listChanges(steps, dir),
    otherFileCount: steps.write.size - replacedCount,
    digest: getDigest(steps),
  };
}

/**
 * Writes every connection as a folder. It replaces a file that was edited elsewhere only with `force`. With the `digest`
 * of a preview, it writes only what that preview showed.
 */
export async function exportFolders(
  parts: ExportParts & { store: Store; activity: Activity },
  dir: string,
  { force, digest }: { force: boolean; digest?: string },
): Promise<ExportReport> {
  const folders = await planExport(parts);
  const steps = await planSteps(folders, dir);
  if (digest !== undefined && digest !== getDigest(steps))
    throw new Refusal(
      "stale",
      "The files or the tools changed after the preview, so nothing was written. Export again.",
    );
  const conflicts = steps.changes.filter(({ isConflict }) => isConflict).map(({ path }) => path);
  if (conflicts.length > 0 && !force) throw conflictIn(conflicts);

  // First, so that an export that is cut short can be repeated.
  rememberTexts(parts, folders, dir);
  try {
    for (const [path, text] of steps.write) await replaceFile(path, text);
    for (const path of steps.remove) await rm(path);
  } catch (error) {
    throwExportError(error, dir);
  }
  return {
    connections: folders.length,
    tools: folders.reduce((sum, { toolCount }) => sum + toolCount, 0),
    written: steps.write.size,
    removed: steps.remove.length,
    changes: listChanges(steps, dir),
    remarks: steps.remarks,
  };
}

async function planSteps(folders: PlannedFolder[], dir: string): Promise<Steps> {
  if (folders.length === 0) throw new Refusal("missing", "There is no connection to export yet.");
  const steps: Steps = { write: new Map(), remove: [], changes: [], remarks: [] };
  try {
    await compareRoot(folders, dir, steps);
    for (const folder of folders) await compareFolder(folder, join(dir, folder.connection.key), steps);
    for (const { path, text, isUsers } of supportFiles()) {
      const present = await textAt(join(dir, path));
      if (isUsers ? present === null : present !== text) steps.write.set(join(dir, path), text);
    }
  } catch (error) {
    throwExportError(error, dir);
  }
  return steps;
}

function listChanges({ changes }: Steps, dir: string): FileChange[] {
  return changes.map(({ present: _present, path, ...change }) => ({ ...change, path: relative(dir, path) }));
}

function getDigest({ write, changes }: Steps): string {
  return hash("sha256", JSON.stringify([[...write], changes]));
}

function throwExportError(error: unknown, dir: string): never {
  if (error instanceof Refusal || !systemCodeOf(error)?.startsWith("E")) throw error;
  throw new Refusal("unavailable", describeFileError(error, dir, "written"));
}

async function compareRoot(folders: PlannedFolder[], dir: string, steps: Steps): Promise<void> {
  const keys = new Set(folders.map(({ connection }) => connection.key.toLowerCase()));
  for (const name of await readdir(dir).catch(unlessAbsent([]))) {
    if (name.toLowerCase() === CONNECTION_FILE) {
      throw new Refusal("invalid", `${dir} is one connection's folder. Export to the folder that holds it.`);
    }
    if (!keys.has(name.toLowerCase()) && existsSync(join(dir, name, CONNECTION_FILE))) {
      steps.remarks.push(`${name} is not a connection in Toolbooth. Delete its folder, or apply would add it.`);
    }
  }
}

async function compareFolder(folder: PlannedFolder, path: string, steps: Steps): Promise<void> {
  const { connection, notes, files, remarks } = folder;
  steps.remarks.push(...remarks.map((remark) => `${connection.key}: ${remark}`));
  for (const [name, text] of files) {
    const present = await textAt(join(path, name));
    if (present === text) continue;
    const filePath = join(path, name);
    steps.write.set(filePath, text);
    if (present === null) continue;
    const settingChanges = name === CONNECTION_FILE ? listSettingChanges(filePath, connection.key, present, text) : [];
    const isConflict = !isKnownText(notes, name, present);
    steps.changes.push({ path: filePath, action: "replace", isConflict, settingChanges, present });
  }
  const planned = new Map(files.keys().map((name) => [name.toLowerCase(), name]));
  const listed = new Set(await readdir(path).catch(unlessAbsent([])));
  for (const name of listed) {
    if (stemOf(name) === undefined || name.startsWith(".") || files.has(name)) continue;
    // Where letter case makes no difference, it is a planned file under another spelling.
    const twin = planned.get(name.toLowerCase());
    if (twin !== undefined && !listed.has(twin) && existsSync(join(path, twin))) continue;
    const present = (await textAt(join(path, name))) ?? "";
    if (isKnownText(notes, name, present)) {
      steps.remove.push(join(path, name));
      steps.changes.push({ path: join(path, name), action: "delete", isConflict: false, settingChanges: [], present });
    } else steps.remarks.push(`${connection.key}: ${name} is not in Toolbooth, and was left as it is.`);
  }
}

function rememberTexts(
  { store, secrets, activity }: ExportParts & { store: Store; activity: Activity },
  folders: PlannedFolder[],
  dir: string,
): void {
  store.write(() => {
    for (const { connection, files, cases } of folders) {
      const notes = readNotes(secrets, connection.id);
      for (const [name, text] of files) noteText(notes, name, text);
      for (const [toolId, own] of cases) noteCases(notes, toolId, own);
      writeNotes(secrets, connection.id, notes);
    }
    activity.recordChange(`Exported ${counted(folders.length, "connection")} to ${dir}`);
  });
}

function conflictIn(paths: string[]): Refusal {
  const more = paths.length > MAX_NAMED_CONFLICTS ? [`and ${paths.length - MAX_NAMED_CONFLICTS} more`] : [];
  const heading = "Nothing was written, because these files have changes that Toolbooth has not loaded:";
  return new Refusal("unconfirmed", [heading, ...paths.slice(0, MAX_NAMED_CONFLICTS), ...more].join("\n"));
}

/** As `apply` would read it, so that a checkout's line endings are no change. */
function textAt(path: string): Promise<string | null> {
  return readFile(path, "utf8").then(tidySource, unlessAbsent(null));
}

function unlessAbsent<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (systemCodeOf(error) === "ENOENT") return fallback;
    throw error;
  };
}
