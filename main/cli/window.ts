import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { getNodePath, installationRoot, NODE_PATH_FLAG, packagedExecutable } from "../support/installation.ts";
import { tieToThisProcess } from "../support/lifetime.ts";

const DOWNLOAD_NOTICE_AFTER_MS = 3000;

/**
 * Runs the desktop app until it closes, and returns true. Where there can be no window, it says why in one line
 * and returns false, so that the caller can serve the browser UI instead.
 */
export async function runInWindow(args: string[], env: NodeJS.ProcessEnv = {}): Promise<boolean> {
  const obstacle = await tryWindow(args, env);
  if (obstacle !== null) console.log(`${obstacle}, so Toolbooth is serving its UI for a browser instead.`);
  return obstacle === null;
}

async function tryWindow(args: string[], env: NodeJS.ProcessEnv): Promise<string | null> {
  if (!hasDisplay()) return "There is no display";
  const packaged = packagedExecutable();
  const electron = packaged ?? (await findElectron());
  if (electron === null) return "Electron is not installed and could not be downloaded";

  const child = spawn(electron, packaged ? args : [installationRoot, NODE_PATH_FLAG + getNodePath(), ...args], {
    // Editors built on Electron leave the variable set in their terminals, and it turns Electron into plain Node.
    env: { ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined },
    stdio: ["ignore", "inherit", "pipe", "ipc"],
  });
  let hasStarted = false;
  let complaints = "";
  child.once("message", () => (hasStarted = true));
  child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    // Chromium's own lines start with a bracket, and mean nothing to a user once the window is up.
    if (!hasStarted) complaints += chunk;
    else if (!chunk.startsWith("[")) process.stderr.write(chunk);
  });
  const exitCode = await tieToThisProcess(child).catch(() => 1);
  if (!hasStarted && exitCode !== 0)
    return `Electron could not start (${lastLineOf(complaints) || `exit code ${exitCode}`})`;
  process.exitCode = exitCode;
  return null;
}

/** The package downloads its binary on first use, and is noisy when it cannot. So a child process asks it. */
async function findElectron(): Promise<string | null> {
  const notice = setTimeout(() => console.log("Downloading Electron, this once…"), DOWNLOAD_NOTICE_AFTER_MS);
  try {
    const { stdout } = await promisify(execFile)(process.execPath, ["-p", 'require("electron")'], {
      cwd: installationRoot,
    });
    return existsSync(lastLineOf(stdout)) ? lastLineOf(stdout) : null;
  } catch {
    return null;
  } finally {
    clearTimeout(notice);
  }
}

function lastLineOf(output: string): string {
  return (
    output
      .trim()
      .split("\n")
      .at(-1)
      ?.replace(/^\[.*?\] /, "")
      .trim() ?? ""
  );
}

export function hasDisplay(): boolean {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}
