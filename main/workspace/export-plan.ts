import { setImmediate as nextTurn } from "node:timers/promises";
import type { Cases } from "../cases/cases.ts";
import { casesFileText, type TestCase } from "../cases/test-case.ts";
import type { Connection } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import { storedSecretsOf } from "../connections/stored-secrets.ts";
import type { TokenInput } from "../connections/token-input.ts";
import { Masker } from "../egress/masking.ts";
import { logUnexpectedError } from "../platform/logger.ts";
import type { JsonObject } from "../support/json.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { fileEndingOf } from "../tools/kinds.ts";
import type { Revisions } from "../tools/revisions.ts";
import { isUnreviewed, nameOf, type Tool, workingRevisionOf } from "../tools/tool.ts";
import type { Tools, ToolSettings } from "../tools/tools.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import type { ToolEntry } from "./connection-file.ts";
import { SCHEMA_PATHS } from "./editor-support.ts";
import { CASES_ENDING, CONNECTION_FILE } from "./folder.ts";
import { findDraftEntry, type FolderNotes, readNotes } from "./folder-notes.ts";
import { referenceTo, variableFor } from "./secret-references.ts";

/** A password such as "password" stands in many a file without giving anything away. */
const EVERYDAY_WORD = /^[A-Z]?[a-z]{1,11}$/;

export interface ExportParts {
  cases: Cases;
  connections: Connections;
  revisions: Revisions;
  secrets: NamedSecrets;
  tools: Tools;
}

export interface PlannedFolder {
  connection: Connection;
  notes: FolderNotes;
  /** Texts by file name. */
  files: Map<string, string>;
  /** By tool id. */
  cases: Map<string, TestCase[]>;
  toolCount: number;
  /** What the person should know of this folder. */
  remarks: string[];
}

/** Works out every file of an export. The same data always gives the same texts, and none holds a secret. */
export async function planExport(parts: ExportParts): Promise<PlannedFolder[]> {
  const connections = parts.connections.all().toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const toolsOf = Map.groupBy(parts.tools.all(), (tool) => tool.connectionId);
  const valuesByVariable = new Map<string, string>();
  const hidden: string[] = [];
  const folders: PlannedFolder[] = [];
  for (const connection of connections) {
    const { settings, key } = connection;
    const secrets = parts.connections.accountOf(connection)?.secrets;
    if (!secrets)
      throw new Refusal("invalid", `${key} could not be verified. Check its settings, and save them again.`);
    hidden.push(...storedSecretsOf({ settings, secrets }));
    const notes = readNotes(parts.secrets, connection.id);
    const tools = (toolsOf.get(connection.id) ?? []).filter((tool) => !tool.archived && !isUnreviewed(tool));
    const references = referencesFor(connection, secrets, notes, valuesByVariable);
    folders.push(await planFolder(parts, connection, notes, tools, references));
  }
  requireNoSecrets(folders, new Masker(hidden.filter((secret) => !EVERYDAY_WORD.test(secret))));
  return folders;
}

async function planFolder(
  { cases, revisions }: ExportParts,
  connection: Connection,
  notes: FolderNotes,
  tools: Tool[],
  references: JsonObject,
): Promise<PlannedFolder> {
  const [files, entries, casesByTool] = [
    new Map<string, string>(),
    new Map<string, ToolEntry>(),
    new Map<string, TestCase[]>(),
  ];
  const stems = new Set(tools.flatMap(({ id }) => notes.stems.get(id)?.toLowerCase() ?? []));
  const remarks: string[] = [];
  const named = tools.map((tool) => ({ tool, name: workingNameOf(tool) }));
  for (const { tool, name } of named.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name))) {
    const [ending, revision] = [fileEndingOf(tool.kind), workingRevisionOf(tool)];
    if (entries.has(name)) remarks.push(`Two tools are named ${name}. Rename one, or the folder cannot be loaded.`);
    const noted = findDraftEntry(notes, tool);
    if (tool.published) entries.set(name, entryOf(tool));
    else if (noted ?? ending) entries.set(name, entryOf({ ...tool, ...draftSettingsFrom(noted) }));
    if (!ending) continue;

    // Calls keep flowing while thousands of tools are read.
    await nextTurn();
    const stem = notes.stems.get(tool.id) ?? freeStem(name, stems);
    try {
      files.set(stem + ending, revisions.verifiedSource(tool.id, revision));
    } catch (error) {
      logUnexpectedError("Could not read a revision for export.", error, { toolId: tool.id });
      throw new Refusal("invalid", `${connection.key}/${name}: ${messageOf(error)}`);
    }
    const own = cases.of(tool.id).cases;
    casesByTool.set(tool.id, own);
    if (own.length > 0) files.set(stem + CASES_ENDING, casesFileText(own, `../${SCHEMA_PATHS.cases}`));
    if (tool.published && tool.published.revision !== revision) {
      remarks.push(`${name} is written as revision ${revision}, while agents have ${tool.published.revision}.`);
    }
  }
  // A server that has not been reached yet has no tools to go by.
  const listed = connection.settings.provider === "mcp" && tools.length === 0 ? notes.entries : entries;
  const file = { ...fieldsOf(connection), ...references, tools: Object.fromEntries(listed) };
  files.set(CONNECTION_FILE, `${JSON.stringify(file, null, 2)}\n`);
  return { connection, notes, files, cases: casesByTool, toolCount: tools.length, remarks };
}

/** Every field is stated, since `apply` keeps whatever a file leaves out. */
function fieldsOf({ settings }: Connection): JsonObject {
  const { account_alias, provider, production, base_url, command, args, auth_type, auth_options } = settings;
  const { proxy_url, ca_file, tool_prefix, log_bodies, policy } = settings;
  const auth_schema = settings.auth_type === "custom" ? settings.auth_schema : undefined;
  return {
    $schema: `../${SCHEMA_PATHS.connection}`,
    account_alias,
    provider,
    production,
    tool_prefix,
    log_bodies,
    policy,
    ...(command ? { command, args } : { base_url, proxy_url, ca_file, auth_type, auth_options, auth_schema }),
  };
}

/** Two different secrets never share a variable, or one connection would be sent the other's. */
function referencesFor(
  { key, settings }: Connection,
  secrets: TokenInput,
  { variables }: FolderNotes,
  valuesByVariable: Map<string, string>,
): JsonObject {
  const within = settings.command ? "env" : "token_input";
  const referenceFor = (name: string, value: string): string => {
    const noted = variables.get(`${within}.${name}`);
    let variable = noted ?? variableFor(key, name);
    const isFree = (): boolean => !valuesByVariable.has(variable) || valuesByVariable.get(variable) === value;
    for (let number = 2; !isFree(); number += 1) variable = `${variableFor(key, name)}_${number}`;
    valuesByVariable.set(variable, value);
    return referenceTo(variable);
  };
  const references = Object.keys(secrets)
    .toSorted()
    .map((name) => [name, secrets[name] && referenceFor(name, secrets[name])]);
  return { [within]: Object.fromEntries(references) };
}

function entryOf({ kind, enabled, permission, askAt, conditions }: Tool): ToolEntry {
  const isAsk = permission === "ask";
  return {
    enabled,
    permission,
    ...(kind === "code" && (isAsk || askAt !== "call") && { ask_at: askAt }),
    ...((isAsk || conditions) && { conditions }),
  };
}

/** A draft that came from no folder is written as disabled, so that `apply --publish` gives it to no agent. */
function draftSettingsFrom(entry: ToolEntry = { enabled: false }): ToolSettings {
  const { enabled = true, permission = "ask", ask_at: askAt = "call", conditions = null } = entry;
  return { enabled, permission, askAt, conditions };
}

function workingNameOf(tool: Tool): string {
  return workingRevisionOf(tool) === tool.latestRevision ? tool.draftName : nameOf(tool);
}

/** Names that differ only in letter case would be one file on Windows and macOS. */
function freeStem(wanted: string, taken: Set<string>): string {
  let stem = wanted;
  for (let number = 2; taken.has(stem.toLowerCase()); number += 1) stem = `${wanted}-${number}`;
  taken.add(stem.toLowerCase());
  return stem;
}

/** People paste credentials into code, comments and typed replies. */
function requireNoSecrets(folders: PlannedFolder[], masker: Masker): void {
  for (const { connection, files } of folders) {
    for (const [name, text] of files) {
      const masked = masker.mask(text);
      if (masked === text) continue;
      const maskedLines = masked.split("\n");
      const line = text.split("\n").findIndex((each, index) => each !== maskedLines[index]) + 1;
      const fault = `${connection.key}/${name} would hold a stored secret, at line ${line}. Take it out first.`;
      throw new Refusal("invalid", `${fault} Nothing was written.`);
    }
  }
}
