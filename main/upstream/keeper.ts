// Runs between Toolbooth and one local MCP server. However Toolbooth ends, this process's input closes, and it then
// ends the server together with everything that the server has started. It also relays the server's output.
import { type ChildProcess, execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "cross-spawn";
import { registerSecrets } from "../platform/log/secret-registry.ts";
import { logError, logWarning, setLogTarget } from "../platform/logger.ts";
import { exitOnUncaughtError } from "../platform/process-errors.ts";
import { describeFileError, expandPath } from "../support/file-paths.ts";
import { systemCodeOf } from "../support/refusal.ts";
import { secretsInEnv } from "./env-secrets.ts";
import { exactLines } from "./exact-results.ts";

export interface KeeperOrders {
  command: string;
  args: string[];
  env: Record<string, string>;
  /** The data directory whose application log is used. */
  dataDirectory: string;
}

/** Shorter than the SDK waits before it kills this process. */
const GRACE_MS = 700;
const IS_WINDOWS = process.platform === "win32";

// In a variable, because anyone can list a process's arguments, and because NODE_OPTIONS must not reach this process.
const { TOOLBOOTH_UPSTREAM = "", ...inherited } = process.env;
const { command, args, env: ownEnv, dataDirectory } = JSON.parse(TOOLBOOTH_UPSTREAM) as KeeperOrders;
const env: NodeJS.ProcessEnv = { ...inherited, ...ownEnv };

setLogTarget({ dataDirectory, processName: "keeper" });
registerSecrets("environment", secretsInEnv(ownEnv));
exitOnUncaughtError();

async function start(): Promise<ChildProcess> {
  // Detached, so that it leads a process group of its own.
  const child = spawn(expandPath(command), args, {
    env,
    stdio: ["pipe", "pipe", "inherit"],
    detached: !IS_WINDOWS,
    windowsHide: true,
  });
  await once(child, "spawn");
  return child;
}

/** An app that is started from the Dock or a menu lacks what the user's profile adds to PATH. */
function pathOfLoginShell(): string {
  try {
    const options = { env: inherited, encoding: "utf8", timeout: 5000, killSignal: "SIGKILL", detached: true } as const;
    const printed = execFileSync(inherited.SHELL ?? "/bin/sh", ["-ilc", "echo; printenv PATH"], {
      ...options,
      stdio: ["ignore", "pipe", "ignore"],
    });
    return printed.trim().split("\n").at(-1) ?? "";
  } catch (error) {
    // Not `error` itself, whose message can hold the shell's output.
    logWarning("Could not read PATH from the login shell.", { code: systemCodeOf(error) });
    return "";
  }
}

async function startWhereverItIs(): Promise<ChildProcess> {
  try {
    return await start();
  } catch (error) {
    if (systemCodeOf(error) !== "ENOENT" || IS_WINDOWS || command.includes("/")) throw error;
    env.PATH = [...new Set([pathOfLoginShell(), env.PATH].join(":").split(":").filter(Boolean))].join(":");
    return start();
  }
}

function signalAll({ pid = 0 }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", `${pid}`, "/T", "/F"], { windowsHide: true });
    else process.kill(-pid, signal);
  } catch (error) {
    // ESRCH: they have all ended already.
    if (systemCodeOf(error) !== "ESRCH") logError("Could not signal an MCP server.", error, { signal });
  }
}

function giveUp(error: unknown): never {
  const where = /[/\\]/.test(command) ? "" : ` Toolbooth looked in: ${env.PATH}. Give its whole path.`;
  console.error(
    systemCodeOf(error) === "ENOENT"
      ? `The command "${command}" was not found.${where}`
      : describeFileError(error, `The command "${command}"`, "executed"),
  );
  process.exit(127);
}

const server = await startWhereverItIs().catch(giveUp);
// After an uncaught error, the server must not outlive this process.
process.on("uncaughtExceptionMonitor", () => signalAll(server, "SIGKILL"));
// Writing fails only once Toolbooth has gone, which the end of the input tells as well.
process.stdout.on("error", () => undefined);
const relayed = pipeline(server.stdout?.setEncoding("utf8") ?? [], exactLines, process.stdout)
  .then(() => new Promise((flushed) => process.stdout.write("", flushed)))
  .catch((error: unknown) => {
    if (systemCodeOf(error) !== "EPIPE") logError("Could not relay an MCP server's output.", error);
  });
const finish = (code: number | null): void => {
  signalAll(server, "SIGKILL");
  // A server may end right after its last answer.
  void Promise.race([relayed, sleep(GRACE_MS)]).then(() => process.exit(code ?? 1));
};
const stop = (): void => {
  server.stdin?.end();
  signalAll(server, "SIGTERM");
  setTimeout(finish, GRACE_MS);
};
server.on("exit", finish).on("error", giveUp);
server.stdin?.on("error", () => undefined);
// Not piped: a server that stopped reading would then hide the end of the input.
process.stdin
  .on("data", (chunk) => server.stdin?.write(chunk))
  .on("close", stop)
  .on("error", stop);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
