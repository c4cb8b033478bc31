import { isDeepStrictEqual } from "node:util";
import type { TestCase } from "../cases/test-case.ts";
import { commandLineOf } from "../connections/command.ts";
import type { ConnectionSettings } from "../connections/connection.ts";
import type { Revisions } from "../tools/revisions.ts";
import { nameOf, type Tool } from "../tools/tool.ts";
import { findByName, type ToolSettings } from "../tools/tools.ts";
import type { CheckedTool } from "./check-folders.ts";
import type { ConnectionFile, ToolEntry } from "./connection-file.ts";
import { stemOf } from "./folder.ts";
import { type FolderNotes, wasInFolder } from "./folder-notes.ts";

const NAME_PROPERTY = /\bname["']?\s*:\s*(["'`]).*?\1/;

/**
 * The tool that each file is a revision of, if any. No two files get the same one: published names choose first, then
 * drafts' names. A file with a new name renames the tool that it last held, or the one whose file it plainly replaces,
 * so that no agent's Deny is left behind.
 */
export function matchTools(
  known: Tool[],
  files: CheckedTool[],
  { stems }: FolderNotes,
  revisions: Revisions,
): (Tool | undefined)[] {
  const names = new Set(files.map(({ build }) => build.definition.name));
  const byName = Map.groupBy(known, (tool) => (names.has(nameOf(tool)) ? nameOf(tool) : tool.draftName));
  const matches = new Map(
    files.map((file) => {
      const { name } = file.build.definition;
      return [file, findByName(byName.get(name) ?? [], name)];
    }),
  );

  const matchTheRestBy = (keyOfTool: (tool: Tool) => string, keyOfFile: (file: CheckedTool) => string): void => {
    const unmatched = Map.groupBy(
      files.filter((file) => !matches.get(file)),
      (file) => `${file.kind} ${keyOfFile(file)}`,
    );
    if (unmatched.size === 0) return;
    const claimed = new Set(matches.values());
    const free = known.filter((tool) => stems.has(tool.id) && !tool.archived && !claimed.has(tool));
    for (const [key, [tool, ...rivals]] of Map.groupBy(free, (each) => `${each.kind} ${keyOfTool(each)}`)) {
      const [file, ...twins] = unmatched.get(key) ?? [];
      if (file && rivals.length + twins.length === 0) matches.set(file, tool);
    }
  };
  matchTheRestBy(
    ({ id }) => stems.get(id) ?? "",
    ({ path }) => stemOf(path) ?? "",
  );
  matchTheRestBy(
    ({ id, latestRevision }) => withoutName(revisions.find(id, latestRevision)?.source ?? ""),
    ({ text }) => withoutName(text),
  );
  return [...matches.values()];
}

function withoutName(source: string): string {
  return source.replace(NAME_PROPERTY, "");
}

/** What the tool is called until now, if a file gives it another name. */
export function formerNameOf(tool: Tool | undefined, nameInFile: string): string | undefined {
  return tool && nameOf(tool) !== nameInFile ? nameOf(tool) : undefined;
}

export function settingsIn({ ask_at, ...entry }: ToolEntry = {}): ToolSettings {
  return { ...entry, askAt: ask_at };
}

export function findEntry({ toolEntries }: ConnectionFile, tool: Tool): ToolEntry | undefined {
  return toolEntries.get(tool.draftName) ?? toolEntries.get(nameOf(tool));
}

/** The published tools to which the file gives other settings than they have. */
export function namesWithOtherSettings(file: ConnectionFile, tools: Tool[]): string[] {
  const differs = (tool: Tool): boolean =>
    Object.entries(settingsIn(findEntry(file, tool))).some(
      ([name, value]) => value !== undefined && !isDeepStrictEqual(value, Reflect.get(tool, name)),
    );
  return tools.filter((tool) => tool.published && differs(tool)).map(nameOf);
}

/** Whether tools reach another API, or run another command, under `after` than under `before`. */
export function isRetargeted(before: ConnectionSettings, after: ConnectionSettings): boolean {
  return before.base_url !== after.base_url || commandLineOf(before) !== commandLineOf(after);
}

/** The file's cases, and those that were saved in the window and have never been in a folder. */
export function mergeCases(notes: FolderNotes, toolId: string, own: TestCase[], fromFile: TestCase[]): TestCase[] {
  const inFile = new Set(fromFile.map((each) => JSON.stringify(each)));
  return [...fromFile, ...own.filter((each) => !inFile.has(JSON.stringify(each)) && !wasInFolder(notes, toolId, each))];
}
