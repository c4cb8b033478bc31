import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { Cases } from "../cases/cases.ts";
import { amended, type Connection, type ConnectionInput } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import type { VaultSecrets } from "../connections/vault-secrets.ts";
import type { Store } from "../store/store.ts";
import { Refusal } from "../support/refusal.ts";
import type { Revisions } from "../tools/revisions.ts";
import { nameOf, type Tool } from "../tools/tool.ts";
import { findByName, type Tools, type ToolSettings } from "../tools/tools.ts";
import { checkPinned } from "../tools/upstream/pinned.ts";
import { syncTools } from "../tools/upstream/sync.ts";
import type { Listing } from "../upstream/listing.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import { type CheckedFolder, type CheckedTool, findingAtName, formatFinding } from "./check-folders.ts";
import {
  findEntry,
  formerNameOf,
  isRetargeted,
  matchTools,
  namesWithOtherSettings,
  settingsIn,
  mergeCases,
} from "./compare-folder.ts";
import type { ConnectionFile } from "./connection-file.ts";
import { CONNECTION_FILE, stemOf } from "./folder.ts";
import { type FolderNotes, noteCases, noteText, readNotes, writeNotes } from "./folder-notes.ts";
import { getStricterSettings } from "./stricter-settings.ts";

export interface ApplyParts {
  store: Store;
  cases: Cases;
  secrets: NamedSecrets;
  connections: Connections;
  revisions: Revisions;
  tools: Tools;
  vaultSecrets: VaultSecrets;
}

export type Change = "added" | "changed" | "unchanged";

export interface AppliedConnection {
  connection: Connection;
  change: Change;
  /** `clearedAgents` are those whose exceptions a Deny cleared. */
  tools: { tool: Tool; change: Change; clearedAgents: string[]; formerName?: string }[];
  /** The published tools whose settings in the file were not taken, since nothing was to be published. */
  otherSettings: string[];
  /** The tools that were published before the base URL or command changed, and now reach the new one. */
  retargeted: string[];
  /** The published tools that the folder has no file for. */
  withoutFile: string[];
  /** The tools that the file's `"tools"` names, and that are neither published nor archived. */
  unpublished: string[];
}

/**
 * Loads checked folders, all or nothing. What a folder does not mention is left as it is. `listings` has, by key,
 * the tools of the MCP servers that could be reached. With `tighten`, published tools take the files' stricter settings.
 */
export function applyFolders(
  parts: ApplyParts,
  folders: CheckedFolder[],
  { publish, tighten = false, listings }: { publish: boolean; tighten?: boolean; listings?: Map<string, Listing> },
): AppliedConnection[] {
  return parts.store.write(() => {
    const [twin] = Map.groupBy(folders, ({ key }) => key.toLowerCase())
      .values()
      .filter(({ length }) => length > 1);
    if (twin)
      throw new Refusal("invalid", `${twin.map(({ path }) => path).join(" and ")} have the same name. Rename one.`);
    // Connections come first, so that every new prefix is in place before any name is claimed.
    const loaded = folders.map((folder) => ({ folder, ...applyConnection(parts, folder.key, fileOf(folder)) }));
    return loaded.map(({ folder, connection, change, retargeted }) => {
      const notes = readNotes(parts.secrets, connection.id);
      const tools =
        connection.settings.provider === "mcp"
          ? applyServer(parts, connection, fileOf(folder), listings?.get(folder.key), publish)
          : applyTools(parts, connection, folder, notes, publish);
      if (tighten) tightenTools(parts, connection, fileOf(folder));
      const [all, applied] = [parts.tools.ofConnection(connection.id), new Set(tools.map(({ tool }) => tool.id))];
      const outcome = {
        connection,
        change,
        retargeted,
        tools,
        otherSettings: namesWithOtherSettings(fileOf(folder), all),
        withoutFile: all.filter((tool) => tool.published && !applied.has(tool.id)).map(nameOf),
        unpublished: [...fileOf(folder).toolEntries.keys()].filter((name) => {
          const tool = findByName(all, name);
          return !tool?.published && !tool?.archived;
        }),
      };
      takeNotes(notes, folder, outcome);
      writeNotes(parts.secrets, connection.id, notes);
      return outcome;
    });
  });
}

export function fileOf({ path, connection }: CheckedFolder): ConnectionFile {
  if (!connection) throw new Refusal("invalid", `${path} has tool files but no ${CONNECTION_FILE}.`);
  return connection;
}

/** What the connection would be once its file is applied. */
export function inputFor(before: Connection | undefined, { input, statedFields }: ConnectionFile): ConnectionInput {
  // Nothing is kept of a record that someone else wrote.
  if (!before || before.unverified) return input;
  return amended(
    before.settings,
    Object.fromEntries(Object.entries(input).filter(([name]) => statedFields.includes(name))),
  );
}

function applyConnection(
  { connections, tools }: ApplyParts,
  key: string,
  file: ConnectionFile,
): Pick<AppliedConnection, "connection" | "change" | "retargeted"> {
  const before = connections.findByKey(key);
  try {
    const input = inputFor(before, file);
    const connection = before ? connections.update(before.id, before.version, input) : connections.create(input, key);
    const affected = before && isRetargeted(before.settings, connection.settings) ? tools.ofConnection(before.id) : [];
    const retargeted = affected.filter((tool) => tool.published).map(nameOf);
    return { connection, change: changeBetween(before, connection), retargeted };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, formatFinding(file.findingAt(error.details.field?.split(".") ?? [], error.message)));
  }
}

function tightenTools({ tools }: ApplyParts, connection: Connection, file: ConnectionFile): void {
  for (const tool of tools.ofConnection(connection.id)) {
    if (tool.published) tools.configure(tool.id, tool.version, getStricterSettings(findEntry(file, tool), tool));
  }
}

/** Publishes only the tools that the file names, and never a change: that needs a person to read the diff. */
function applyServer(
  parts: ApplyParts,
  connection: Connection,
  { toolEntries, findingAt }: ConnectionFile,
  listing: Listing | undefined,
  publish: boolean,
): AppliedConnection["tools"] {
  const { tools, revisions } = parts;
  const before = new Map(tools.ofConnection(connection.id).map((tool) => [tool.id, tool]));
  if (listing) syncTools(parts, connection.id, listing);
  const cleared = new Map<string, string[]>();
  for (const [name, entry] of toolEntries) {
    let tool = findByName(tools.ofConnection(connection.id), name);
    if (!tool && listing)
      throw new Refusal("invalid", formatFinding(findingAt(["tools", name], "The server has no such tool.")));
    if (!tool || !publish || tool.archived) continue;
    const { source, unverified } = revisions.get(tool.id, tool.latestRevision);
    // With no listing, nothing shows that a draft is still what its server offers.
    const build = listing && !tool.published && !tool.heldBack && !unverified && checkPinned(source).build;
    if (build)
      tool = tools.publish(tool.id, tool.version, { ...build, revision: tool.latestRevision }, { enable: true });
    if (tool.published) cleared.set(tool.id, tools.configure(tool.id, tool.version, settingsIn(entry)));
  }
  return tools.ofConnection(connection.id).map((tool) => ({
    tool,
    change: changeBetween(before.get(tool.id), tool),
    clearedAgents: cleared.get(tool.id) ?? [],
  }));
}

function applyTools(
  parts: ApplyParts,
  connection: Connection,
  folder: CheckedFolder,
  notes: FolderNotes,
  publish: boolean,
): AppliedConnection["tools"] {
  const matches = matchTools(parts.tools.ofConnection(connection.id), folder.tools, notes, parts.revisions);
  return folder.tools.map((file, index) => {
    const before = matches[index];
    const settings = publish ? settingsIn(fileOf(folder).toolEntries.get(file.build.definition.name)) : null;
    const cases =
      before && file.cases ? mergeCases(notes, before.id, parts.cases.of(before.id).cases, file.cases) : file.cases;
    try {
      return applyTool(parts, connection, { ...file, cases }, before, settings);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(error.code, formatFinding(findingAtName(file, error.message)));
    }
  });
}

/** `settings` is null for a draft. */
function applyTool(
  { tools, cases }: ApplyParts,
  connection: Connection,
  { kind, text: source, build, cases: fromFile }: CheckedTool,
  before: Tool | undefined,
  settings: ToolSettings | null,
): AppliedConnection["tools"][number] {
  let tool = before?.archived ? tools.restore(before.id, before.version) : before;
  const [toolId, baseRevision] = [tool?.id ?? randomUUID(), tool?.latestRevision ?? 0];
  tool = tools.addRevision({ toolId, connectionId: connection.id, kind, baseRevision, source }, build.definition);

  if (settings && tool.published?.revision !== tool.latestRevision) {
    tool = tools.publish(toolId, tool.version, { ...build, revision: tool.latestRevision }, { enable: true });
  }
  const clearedAgents = settings ? tools.configure(toolId, tool.version, settings) : [];
  const hasNewCases = fromFile !== undefined && tools.putCases(toolId, cases.of(toolId).version, fromFile);
  const after = tools.get(toolId);
  const change = before && hasNewCases ? "changed" : changeBetween(before, after);
  return { tool: after, change, clearedAgents, formerName: formerNameOf(before, build.definition.name) };
}

/** An export can then keep the folder's names, and tell which of its files have been edited since. */
function takeNotes(notes: FolderNotes, folder: CheckedFolder, { tools, otherSettings }: AppliedConnection): void {
  const file = fileOf(folder);
  // A setting that was not taken must not be overwritten unasked: it may be a Deny.
  if (otherSettings.length === 0) noteText(notes, basename(file.path), file.text);
  const stems = new Set(folder.tools.map(({ path }) => stemOf(path)));
  for (const [toolId, stem] of notes.stems) if (stems.has(stem)) notes.stems.delete(toolId);
  for (const [index, { path, text, casesFile, cases }] of folder.tools.entries()) {
    const toolId = tools[index]?.tool.id ?? "";
    notes.stems.set(toolId, stemOf(path) ?? "");
    noteText(notes, basename(path), text);
    if (casesFile) noteText(notes, basename(casesFile.path), casesFile.text);
    if (cases) noteCases(notes, toolId, cases);
  }
  for (const [field, variable] of file.variables) notes.variables.set(field, variable);
  for (const { build } of folder.tools) notes.entries.set(build.definition.name, {});
  for (const [name, entry] of file.toolEntries) notes.entries.set(name, entry);
  for (const { tool } of tools) {
    if (tool.published) {
      notes.entries.delete(tool.draftName);
      notes.entryNames.delete(tool.id);
    } else notes.entryNames.set(tool.id, tool.draftName);
  }
}

function changeBetween(before: { version: number } | undefined, after: { version: number }): Change {
  if (!before) return "added";
  return before.version === after.version ? "unchanged" : "changed";
}
