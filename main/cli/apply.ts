import { agentsNeedingRestart } from "../agents/restarts.ts";
import { commandLineOf } from "../connections/command.ts";
import { settingsFrom } from "../connections/connection.ts";
import type { Core } from "../core.ts";
import { logUnexpectedError } from "../platform/logger.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { publishedName } from "../tools/names.ts";
import { statusOf, type Tool } from "../tools/tool.ts";
import type { Listing } from "../upstream/listing.ts";
import { type AppliedConnection, applyFolders, inputFor } from "../workspace/apply.ts";
import { type CheckedFolder, checkFolders, formatFinding } from "../workspace/check-folders.ts";
import { readFolders } from "../workspace/folder.ts";
import { otherRecipients } from "../workspace/recipients.ts";
import { testFolders } from "../workspace/test-folders.ts";
import { openFileTools } from "./file-tools.ts";
import { withOpenCore } from "./unlock.ts";

interface Options {
  publish?: boolean;
  allowCommands?: boolean;
}

export async function apply(dir: string, { publish = false, allowCommands = false }: Options): Promise<void> {
  const checked = await check(dir, publish);
  await withOpenCore(async (core) => {
    const listings = await askServers(core, checked, allowCommands);
    const revisionsBefore = new Map(core.tools.all().map((tool) => [tool.id, tool.published?.revision]));
    for (const applied of applyFolders(core, checked, { publish, listings })) {
      console.log(describe(applied, core));
      if (publish && applied.unpublished.length > 0) {
        console.error(`${applied.connection.key}: could not publish ${applied.unpublished.join(", ")}.`);
        process.exitCode = 1;
      }
      const needsSignIn = core.oauth.statusOf(applied.connection).state === "signed-out";
      if (needsSignIn) console.log("  Its tools work once you have chosen Sign in on its page in Toolbooth.");
    }
    const published = core.tools.all().filter((tool) => tool.published?.revision !== revisionsBefore.get(tool.id));
    for (const name of agentsNeedingRestart(core, published)) console.log(`Restart ${name} to see the change.`);
  });
}

/** Nothing is published whose own cases fail. */
async function check(dir: string, publish: boolean): Promise<CheckedFolder[]> {
  const folders = readFolders(dir);
  await using fileTools = openFileTools();
  const { validate, runtimes } = fileTools;
  const { checked, findings } = await checkFolders(folders, { validate, secrets: (variable) => process.env[variable] });
  const faults = publish && findings.length === 0 ? (await testFolders(runtimes, checked)).failures : findings;
  if (faults.length === 0) return checked;
  throw new Refusal("invalid", [...faults.map(formatFinding), "Nothing was changed."].join("\n"));
}

/** A server that cannot be reached now has its tools read by the app, once it can be. */
async function askServers(core: Core, folders: CheckedFolder[], allowCommands: boolean): Promise<Map<string, Listing>> {
  const servers = folders.flatMap(({ key, connection: file }) => {
    const before = core.connections.findByKey(key);
    if (!file || ![file.settings, before?.settings].some((each) => each?.provider === "mcp")) return [];
    const input = inputFor(before, file);
    const settings = settingsFrom(input);
    return settings.provider === "mcp" ? { key, input, before, settings } : [];
  });
  const commands = servers.filter(({ settings }) => settings.command !== "");
  if (commands.length > 0 && !allowCommands) {
    const lines = commands.map(({ key, settings }) => `${key} would run: ${commandLineOf(settings)}`);
    throw new Refusal("invalid", [...lines, "Add --allow-commands if you trust that. Nothing was changed."].join("\n"));
  }
  const listings = new Map<string, Listing>();
  for (const { key, input, before } of servers) {
    try {
      const edited = before && { connectionId: before.id, lendsSignIn: false };
      const listing = await core.upstreams.probe(core.connections.accountFrom(input, before), edited);
      listings.set(key, listing);
      for (const warning of listing.warnings) console.error(`${key}: ${warning}`);
    } catch (error) {
      logUnexpectedError("Could not list an MCP server's tools.", error, { connection: key });
      if (!(error instanceof Refusal))
        console.error(`${key}: its tools could not be listed, so none of its drafts is published. ${messageOf(error)}`);
    }
  }
  return listings;
}

function describe(
  { connection, change, tools, otherSettings, retargeted, withoutFile }: AppliedConnection,
  core: Core,
): string {
  const toolLines = tools.map(({ tool, change: toolChange, clearedAgents, formerName }) => {
    const state = [statusOf(tool, core.revisions).replace("-", " "), tool.published && permissionOf(tool)]
      .filter(Boolean)
      .join(", ");
    const cleared = clearedAgents.length > 0 ? `; cleared the exceptions of ${clearedAgents.join(", ")}` : "";
    const renamed = formerName ? `; its file renames ${formerName} to ${tool.draftName}` : "";
    return `  ${publishedName(tool, connection)}: ${toolChange} (revision ${tool.latestRevision}, ${state})${renamed}${cleared}${tool.heldBack ? `. ${tool.heldBack}` : ""}`;
  });
  const remarks = [
    ...retargeted.map((name) => `  ${name}: was already published, and now calls this address.`),
    ...otherSettings.map((name) => `  ${name}: its settings in the file were not taken. They need --publish.`),
    ...withoutFile.map((name) => `  ${name}: has no file here, and stays published.`),
  ];
  const { key, settings } = connection;
  const heading = `${key}${settings.production ? " (production)" : ""} → ${settings.base_url || commandLineOf(settings)}: ${change}`;
  return [heading, ...otherRecipients(settings).map((line) => `  ${line}`), ...toolLines, ...remarks].join("\n");
}

function permissionOf({ permission, askAt, conditions }: Tool): string {
  if (permission !== "ask") return permission;
  return `ask${askAt === "write" ? " at each write" : ""}${conditions ? ` unless ${JSON.stringify(conditions)}` : ""}`;
}
