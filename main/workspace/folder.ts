import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { describeFileError } from "../support/file-paths.ts";
import { Refusal, systemCodeOf } from "../support/refusal.ts";
import { tidySource } from "../tools/authoring.ts";
import { KINDS_BY_FILE_ENDING } from "../tools/kinds.ts";
import type { ToolKindName } from "../tools/tool.ts";

export const CONNECTION_FILE = "connection.json";
export const CASES_ENDING = ".cases.json";

const ENDINGS = [...Object.keys(KINDS_BY_FILE_ENDING), CASES_ENDING];

/** Far above any valid file, so that a stray huge one is refused unread. */
const MAX_FILE_BYTES = 8 * 2 ** 20;

export interface TextFile {
  path: string;
  text: string;
}

export interface ToolFile extends TextFile {
  kind: ToolKindName;
  casesFile?: TextFile;
}

/** The files of one connection. `connectionFile` is absent where only tools were asked for, or it is missing. */
export interface ConnectionFolder {
  path: string;
  key: string;
  connectionFile?: TextFile;
  toolFiles: ToolFile[];
  /** Files of cases that belong to no tool file. */
  strayCases: TextFile[];
  /** Only a part of the folder was read. */
  isPartial?: boolean;
}

/**
 * Reads one file, a connection's folder, or a folder of those. `withCompanions` reads with a single file the
 * others that its cases need.
 */
export function readFolders(path: string, { withCompanions = false } = {}): ConnectionFolder[] {
  try {
    if (!statSync(path).isDirectory()) return [readLoneFile(path, withCompanions)];
    const folders = [path, ...visibleEntries(path).filter((entry) => statSync(entry).isDirectory())]
      .map((folder) => readFolder(folder, visibleEntries(folder)))
      .filter(({ connectionFile, toolFiles }) => connectionFile !== undefined || toolFiles.length > 0);
    if (folders.length === 0) throw new Refusal("missing", `${path} holds no ${CONNECTION_FILE} and no tool file.`);
    return folders;
  } catch (error) {
    const code = systemCodeOf(error);
    if (error instanceof Refusal || code === undefined) throw error;
    const subject = String(Reflect.get(error as object, "path") ?? path);
    throw new Refusal("missing", describeFileError(error, subject, "read"));
  }
}

/** What the names of a tool's file and of its cases start with. Undefined for any other file. */
export function stemOf(path: string): string | undefined {
  const ending = ENDINGS.find((each) => path.toLowerCase().endsWith(each));
  return ending && basename(path).slice(0, -ending.length);
}

function readLoneFile(path: string, withCompanions: boolean): ConnectionFolder {
  if (stemOf(path) === undefined && !isConnectionFile(path)) {
    throw new Refusal(
      "invalid",
      `${path} is neither a ${CONNECTION_FILE} nor a file that ends in ${ENDINGS.join(", ")}.`,
    );
  }
  const folder = join(path, "..");
  const isCompanion = (entry: string): boolean =>
    isConnectionFile(entry) || isConnectionFile(path) || pairingKeyOf(entry) === pairingKeyOf(path);
  const entries = withCompanions || isCasesFile(path) ? visibleEntries(folder).filter(isCompanion) : [path];
  return { ...readFolder(folder, entries), isPartial: true };
}

function readFolder(path: string, entries: string[]): ConnectionFolder {
  const connectionPath = entries.find(isConnectionFile);
  const casesPaths = Map.groupBy(entries.filter(isCasesFile), pairingKeyOf);
  const toolFiles = entries.flatMap((entry): ToolFile[] => {
    const kind = kindOf(entry);
    if (!kind && /\.tool\.\w+$/i.test(entry)) {
      throw new Refusal("invalid", `${entry} is a kind of tool that this version cannot read.`);
    }
    const casesPath = kind && casesPaths.get(pairingKeyOf(entry))?.shift();
    return kind ? [{ ...readTextFile(entry), kind, casesFile: casesPath ? readTextFile(casesPath) : undefined }] : [];
  });
  return {
    path,
    key: basename(resolve(path)).normalize(),
    connectionFile: connectionPath === undefined ? undefined : readTextFile(connectionPath),
    toolFiles,
    strayCases: [...casesPaths.values()].flat().map(readTextFile),
  };
}

function pairingKeyOf(path: string): string | undefined {
  return stemOf(path)?.normalize().toLowerCase();
}

function isCasesFile(path: string): boolean {
  return path.toLowerCase().endsWith(CASES_ENDING);
}

/** Hidden entries include git's folder and the `._name` twins that macOS leaves on other disks. */
function visibleEntries(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith(".") && name !== "node_modules")
    .toSorted()
    .map((name) => join(folder, name));
}

function isConnectionFile(path: string): boolean {
  return basename(path).toLowerCase() === CONNECTION_FILE;
}

function kindOf(path: string): ToolKindName | undefined {
  return Object.entries(KINDS_BY_FILE_ENDING).find(([ending]) => path.toLowerCase().endsWith(ending))?.[1];
}

function readTextFile(path: string): TextFile {
  if (statSync(path).size > MAX_FILE_BYTES)
    throw new Refusal("invalid", `${path} is too large to be a Toolbooth file.`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Refusal("invalid", `${path} is not UTF-8 text. Save it as UTF-8.`);
  return { path, text: tidySource(bytes.toString()) };
}
