import { Command, CommanderError, InvalidArgumentError } from "commander";
import { registerSecrets } from "../platform/log/secret-registry.ts";
import { logUnexpectedError, setLogTarget } from "../platform/logger.ts";
import { exitOnUncaughtError } from "../platform/process-errors.ts";
import { dataDir } from "../support/data-dir.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { VERSION } from "../support/version.ts";
import type { ConvertOptions } from "./convert.ts";

const WRONG_USAGE = 2;

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Use a number from 0 to 65535.");
  return Number(text);
}

// Each command is loaded only when it runs.
const program = new Command("toolbooth")
  .description("Give AI agents narrow, approved actions on real systems. With no command, opens the desktop app.")
  .version(VERSION)
  .exitOverride()
  .showHelpAfterError("Run toolbooth --help for the commands.")
  .addHelpText(
    "after",
    "\nTOOLBOOTH_DATA_DIR chooses the data folder, and TOOLBOOTH_PASSPHRASE opens it without a prompt.",
  )
  .action(async () => (await import("./open.ts")).open());

program
  .command("serve")
  .description("serve MCP, and the UI for a browser, with no window")
  .option("--port <number>", "the MCP port; 0 picks free ports", parsePort)
  .option("--json", 'print one line, {"mcpUrl", "uiUrl"}, when ready')
  .action(async (options: { port?: number; json?: boolean }) => (await import("./serve.ts")).serve(options));

program
  .command("demo")
  .description("try Toolbooth on a throwaway data folder with a built-in help desk")
  .action(async () => (await import("./demo.ts")).demo());

program
  .command("stdio")
  .description("bridge a stdio client to the running app, with TOOLBOOTH_TOKEN and optionally TOOLBOOTH_URL")
  .action(async () => (await import("./stdio.ts")).stdio());

program
  .command("validate")
  .description("check tool files or folders")
  .argument("<path...>")
  .action(async (paths: string[]) => (await import("./validate.ts")).validate(paths));

program
  .command("test")
  .description("replay the test cases of tool files or folders, with no network")
  .argument("<path...>")
  .action(async (paths: string[]) => (await import("./test.ts")).test(paths));

program
  .command("convert")
  .description("turn an OpenAPI, Postman, curl or GraphQL file into a connection's folder")
  .argument("<source>")
  .requiredOption("--out <dir>", "the folder to write")
  .option("--base-url <url>", "the API's address, if the source has none or several")
  .option("--follow-references", "also read the files and addresses that the source refers to")
  .option("--secret <names...>", "treat these headers, fields or path segments as secrets")
  .option("--not-secret <names...>", "keep these in the tools, although they look like keys")
  .action(async (source: string, options: ConvertOptions) => (await import("./convert.ts")).convert(source, options));

program
  .command("apply")
  .description("load a folder of connections, all or nothing")
  .argument("<dir>")
  .option("--publish", 'publish the tools, with their "tools" settings, instead of leaving drafts')
  .option("--allow-commands", "let the folder's MCP connections run their commands on this computer")
  .action(async (dir: string, options: { publish?: boolean; allowCommands?: boolean }) =>
    (await import("./apply.ts")).apply(dir, options),
  );

program
  .command("export")
  .description("write every connection and its tools as a folder, with no secret")
  .argument("<dir>")
  .option("--force", "also replace files that have changes which Toolbooth has not loaded")
  .action(async (dir: string, options: { force?: boolean }) => (await import("./export.ts")).exportTo(dir, options));

const agent = program.command("agent").description("add, list and revoke agents");
agent
  .command("add")
  .description("make an agent and print its token")
  .argument("<name>")
  .requiredOption("--connection <key...>", "the connections whose tools it may call")
  .option("--propose", "also let it propose drafts for those connections")
  .action(async (name: string, options: { connection: string[]; propose?: boolean }) =>
    (await import("./agent.ts")).addAgent(name, options),
  );
agent
  .command("list")
  .description("list the agents")
  .action(async () => (await import("./agent.ts")).listAgents());
agent
  .command("revoke")
  .description("stop an agent's token from working")
  .argument("<name>")
  .action(async (name: string) => (await import("./agent.ts")).revokeAgent(name));

program
  .command("doctor")
  .description("check the runtime, keychain, ports, database and sandbox")
  .action(async () => (await import("./doctor.ts")).doctor());

exitOnUncaughtError();
registerSecrets("environment", [process.env.TOOLBOOTH_PASSPHRASE, process.env.TOOLBOOTH_TOKEN]);
program.hook("preAction", (_, command) => setLogTarget({ dataDirectory: dataDir(), processName: command.name() }));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  } else {
    logUnexpectedError("The command failed.", error);
    console.error(error instanceof Refusal ? error.message : `Toolbooth failed: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
