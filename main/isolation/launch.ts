import { type ChildProcessByStdio, spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants, setPriority } from "node:os";
import { dirname } from "node:path";
import type { Readable, Writable } from "node:stream";
import { getNodePath, runtimePath, sandboxAddOnDir } from "../support/installation.ts";
import { Refusal } from "../support/refusal.ts";

export type SandboxChild = ChildProcessByStdio<Writable, Readable, Readable>;

/** Node's flags for a sandbox process: it may read its own code and the add-on, and nothing else. */
export function confinementFlags(addOnDir: string): string[] {
  const addOnLoaderDir = dirname(createRequire(`${addOnDir}/`).resolve("node-gyp-build"));
  // The add-on's loader looks for the last one, to tell which C library it is on.
  const readable = [runtimePath("sandbox"), addOnDir, addOnLoaderDir, "/etc/alpine-release"];
  return [
    // isolated-vm crashes under Node's start-up snapshot.
    "--no-node-snapshot",
    // This denies files, child processes, workers and the network.
    "--permission",
    "--allow-addons",
    ...readable.map((path) => `--allow-fs-read=${path}`),
  ];
}

/** Each call leaves a dead context behind. Left to itself, every isolate would keep about 10 MB of them. */
const HEAP_FLAG = "--optimize-for-size";

export function launchSandbox(): SandboxChild {
  const addOnDir = sandboxAddOnDir();
  const flags = [...confinementFlags(addOnDir), HEAP_FLAG];
  const child = spawn(getNodePath(), [...flags, runtimePath("sandbox", "process.mjs"), addOnDir], {
    cwd: runtimePath("sandbox"),
    env: {},
    stdio: ["pipe", "pipe", "pipe"],
    windowsHide: true,
  });
  if (child.pid === undefined) {
    child.on("error", () => undefined);
    throw new Refusal("unavailable", "The sandbox could not be started. The computer may be short of memory or files.");
  }
  // A handler that spins then slows neither the window nor the rest of the computer.
  lowerPriority(child.pid);
  return child;
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // It has already ended, or the app itself runs lower than that.
  }
}
