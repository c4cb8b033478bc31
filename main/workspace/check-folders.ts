import { setImmediate as nextTurn } from "node:timers/promises";
import { casesFileSchema, type TestCase } from "../cases/test-case.ts";
import { positionsIn } from "../support/positions.ts";
import { readJsonAs } from "../support/read-json-as.ts";
import type { Build, ToolKindName } from "../tools/tool.ts";
import type { Home, Validation } from "../tools/tool-kind.ts";
import { type ConnectionFile, type Finding, readConnectionFile } from "./connection-file.ts";
import type { ConnectionFolder, TextFile, ToolFile } from "./folder.ts";
import type { SecretSource } from "./secret-references.ts";

export interface CheckedTool extends ToolFile {
  build: Build;
  /** Absent if it has no file of cases. */
  cases?: TestCase[];
  placeOfCase: (index: number) => Omit<Finding, "message">;
}

export interface CheckedFolder {
  path: string;
  key: string;
  connection?: ConnectionFile;
  tools: CheckedTool[];
  advice: Finding[];
}

interface Checks {
  validate: (kind: ToolKindName, source: string, home?: Home) => Promise<Validation>;
  secrets: SecretSource;
}

interface Verdict {
  checked: CheckedFolder[];
  findings: Finding[];
}

/** Finds every fault that can be found without a data folder. */
export async function checkFolders(folders: ConnectionFolder[], checks: Checks): Promise<Verdict> {
  const check = checkEachTool(folders, checks);
  for (;;) {
    const step = await check.next();
    if (step.done) return step.value;
  }
}

/** The same, pausing after each tool file. */
export async function* checkEachTool(folders: ConnectionFolder[], checks: Checks): AsyncGenerator<void, Verdict> {
  const findings: Finding[] = [];
  const checked: CheckedFolder[] = [];
  for (const folder of folders) checked.push(yield* checkFolder(folder, checks, findings));
  return { checked, findings };
}

export function formatFinding({ path, line, column, message }: Finding): string {
  return `${path}:${line}:${column}: ${message}`;
}

/** For a fault of a tool as a whole. */
export function findingAtName({ path, text }: TextFile, message: string): Finding {
  const start = Math.max(0, text.search(/["']?\bname["']?\s*:/));
  const { line, column } = positionsIn(text)(start, start);
  return { path, line, column, message };
}

async function* checkFolder(
  folder: ConnectionFolder,
  checks: Checks,
  findings: Finding[],
): AsyncGenerator<void, CheckedFolder> {
  const { path, key, connectionFile, toolFiles, strayCases, isPartial } = folder;
  const read = connectionFile && readConnectionFile(connectionFile, key, checks.secrets);
  if (read && "message" in read) findings.push(read);
  const connection = read && "input" in read ? read : undefined;
  const report = (file: TextFile, message: string): number =>
    findings.push({ path: file.path, line: 1, column: 1, message });

  const isServer = connection?.settings.provider === "mcp";
  const tools: CheckedTool[] = [];
  const pathsByName = new Map<string, string>();
  const advice: Finding[] = [];
  for (const file of toolFiles) {
    const { problems, build, advice: own } = await checks.validate(file.kind, file.text, connection?.settings);
    advice.push(...own.map((each) => ({ ...each, path: file.path })));
    if (isServer) report(file, "An MCP server lists its own tools. Move this file.");
    findings.push(...problems.map(({ line, column, message }) => ({ path: file.path, line, column, message })));
    const cases = checkCases(file, findings);
    if (build) {
      const namesake = pathsByName.get(build.definition.name);
      if (namesake) findings.push(findingAtName(file, `${namesake} has the same name. Rename one.`));
      pathsByName.set(build.definition.name, file.path);
      tools.push({ ...file, ...cases, build });
    }
    // Calls keep flowing while a large folder is checked.
    yield await nextTurn();
  }
  for (const file of strayCases) report(file, "No tool file of this folder starts with the same name.");

  // A misspelt name would leave the tool that was meant without its Deny.
  if (connection && !isServer && !isPartial && tools.length === toolFiles.length) {
    const unknown = connection.toolEntries.keys().filter((name) => !pathsByName.has(name));
    findings.push(
      ...unknown.map((name) => connection.findingAt(["tools", name], "No tool file of this folder has that name.")),
    );
  }
  return { path, key, connection, tools, advice };
}

function checkCases(file: ToolFile, findings: Finding[]): Pick<CheckedTool, "cases" | "placeOfCase"> {
  const { path, text } = file.casesFile ?? file;
  const read = file.casesFile && readJsonAs(casesFileSchema, text);
  if (read?.fault) findings.push({ path, ...read.fault });
  return {
    cases: read?.value?.cases,
    placeOfCase: (index) => ({ path, line: 1, column: 1, ...read?.positionOf(["cases", `${index}`]) }),
  };
}
