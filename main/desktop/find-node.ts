import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { installationRoot, NODE_PATH_FLAG } from "../support/installation.ts";

/**
 * Resolves to the absolute path of the Node that `--node-path` names, by default the one on PATH. Its version is checked
 * here because a login item starts Electron without the command, and an older Node would not deny a sandbox the network.
 */
export async function findInstalledNode(): Promise<string> {
  const command = process.argv.find((arg) => arg.startsWith(NODE_PATH_FLAG))?.slice(NODE_PATH_FLAG.length) ?? "node";
  const args = ["--require", join(installationRoot, "scripts", "check-node.cjs"), "--print", "process.execPath"];
  try {
    const options = { env: { ...process.env, NODE_OPTIONS: undefined }, windowsHide: true };
    return (await promisify(execFile)(command, args, options)).stdout.trim();
  } catch (error) {
    const reason = (error as { stderr?: string }).stderr?.trim() || `Node.js could not be started as "${command}".`;
    const hint = "Run the toolbooth command. If Start at login is on, turn it off and on again.";
    throw new Error(`${reason} ${hint}`, { cause: error });
  }
}
