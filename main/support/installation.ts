import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";

/**
 * Where the packaged app has its Node, under `resources/runtime`. Claude Desktop's configuration stores this path, so it
 * must not change between releases.
 */
export const BUNDLED_NODE_PATH: string =
  process.platform === "win32"
    ? `node_modules/node-win-${process.arch}/bin/node.exe`
    : `node_modules/node-${process.platform === "darwin" ? "bin-darwin" : process.platform}-${process.arch}/bin/node`;

/** Prefix of the argument that tells Electron, outside the packaged app, which Node to use. */
export const NODE_PATH_FLAG = "--node-path=";

/** From the packaged app's resources folder, with the names that electron-builder.yml gives. */
const APP_EXECUTABLES: Partial<Record<string, string>> = {
  linux: "../toolbooth-desktop",
  darwin: "../MacOS/Toolbooth",
  win32: "../Toolbooth.exe",
};

const ARCHIVE = "app.asar";

export const installationRoot: string = dirname(createRequire(import.meta.url).resolve("toolbooth/package.json"));

/** Only Electron can read the packaged app's archive, so the bundled Node runs a copy that lies beside it. */
const runtimeRoot = basename(installationRoot) === ARCHIVE ? join(installationRoot, "..", "runtime") : installationRoot;
const runtimeRequire = createRequire(join(runtimeRoot, "package.json"));

/** The path of something that `npm run build` makes. */
export function builtPath(...parts: string[]): string {
  return join(installationRoot, "dist", ...parts);
}

/** As `builtPath`, for a script that `getNodePath()` runs. */
export function runtimePath(...parts: string[]): string {
  return join(runtimeRoot, "dist", ...parts);
}

export function sandboxAddOnDir(): string {
  return dirname(runtimeRequire.resolve("isolated-vm"));
}

/** The desktop program of the packaged app, or null in a checkout or an npm installation. */
export function packagedExecutable(): string | null {
  const [resources, executable] = [dirname(installationRoot), APP_EXECUTABLES[process.platform]];
  return executable && existsSync(join(resources, ARCHIVE)) ? join(resources, executable) : null;
}

let nodePath = runtimeRoot === installationRoot ? process.execPath : join(runtimeRoot, BUNDLED_NODE_PATH);

/** The Node that runs sandboxes and other child processes: the packaged app's own, otherwise the user's. */
export function getNodePath(): string {
  return nodePath;
}

/** For Electron outside the packaged app, where `process.execPath` is not a Node. */
export function setNodePath(path: string): void {
  nodePath = path;
}
