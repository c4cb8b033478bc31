// `npm run dev`: runs the desktop app from .dev/, with the renderer on Vite's dev server, and restarts it when main changes.
// Arguments are passed on to Electron.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { dirname, join, resolve } from "node:path";
import { createServer as createViteServer } from "vite";
import { DEV_SCRIPT_NONCE } from "../main/desktop/dev-server.ts";
import { NODE_PATH_FLAG } from "../main/support/installation.ts";
import { buildPart, SOURCE_DIRECTORIES } from "./build/build-part.ts";
import { createRendererConfig, MAIN, SANDBOX } from "./build/parts.ts";

const LOOPBACK = "127.0.0.1";
const DEBOUNCE_MS = 100;
const QUIT_TIMEOUT_MS = 5000;

const projectDirectory = dirname(import.meta.dirname);
/** Laid out as an installation, so that main finds its files as it does in a package. */
const devDirectory = join(projectDirectory, ".dev");
const outputDirectory = join(devDirectory, "dist");
const cacheDirectory = join(devDirectory, "node_modules", ".vite");
const isDemo = process.argv.includes("--demo");
// TOOLBOOTH_DATA_DIR is ignored, because the shell may have set it to production data.
const dataDirectory = join(devDirectory, isDemo ? "demo" : "data");
const electronPath = createRequire(import.meta.url)("electron") as string;

process.env.NODE_ENV = "development";
process.chdir(projectDirectory);
mkdirSync(outputDirectory, { recursive: true });
copyFileSync("package.json", join(devDirectory, "package.json"));
for (const name of ["resources", "scripts"]) {
  rmSync(join(devDirectory, name), { force: true });
  symlinkSync(resolve(name), join(devDirectory, name), "junction");
}

const httpServer = createHttpServer();
await once(httpServer.listen(0, LOOPBACK), "listening");
const { port } = httpServer.address() as AddressInfo;
const sourceDirectories = SOURCE_DIRECTORIES.map((name) => resolve(name));
const vite = await createViteServer({
  ...(await createRendererConfig()),
  configFile: false,
  envDir: false,
  clearScreen: false,
  cacheDir: cacheDirectory,
  html: { cspNonce: DEV_SCRIPT_NONCE },
  dev: { sourcemap: { js: true, css: true } },
  server: {
    middlewareMode: true,
    // The page's own host is that of the app's scheme, so the client cannot infer this.
    ws: { server: httpServer, host: LOOPBACK, clientPort: port },
    // By default it would serve the whole checkout, and so the data directory.
    fs: { allow: [...sourceDirectories, resolve("node_modules"), cacheDirectory] },
  },
});
httpServer.on("request", vite.middlewares);

let electron: ChildProcess | undefined;

function startElectron(): void {
  // The demo's key ends with its process.
  if (isDemo) rmSync(dataDirectory, { recursive: true, force: true });
  console.log(`Starting Toolbooth on ${dataDirectory}`);
  electron = spawn(electronPath, [devDirectory, NODE_PATH_FLAG + process.execPath, ...process.argv.slice(2)], {
    env: {
      ...process.env,
      TOOLBOOTH_DATA_DIR: dataDirectory,
      NODE_OPTIONS: "--enable-source-maps",
      ELECTRON_RUN_AS_NODE: undefined,
    },
    // No IPC channel: with one, the renderer process of DevTools crashes.
    stdio: ["ignore", "inherit", "inherit"],
  }).on("exit", (code, signal) => {
    if (electron) console.log(`Toolbooth exited (${code ?? signal}). Save a file to restart it, or press Ctrl+C.`);
    electron = undefined;
  });
}

async function stopElectron(): Promise<void> {
  const child = electron;
  if (!child) return;
  electron = undefined;
  child.kill();
  using _timer = setTimeout(() => child.kill("SIGKILL"), QUIT_TIMEOUT_MS);
  await once(child, "exit");
}

async function rebuildAndStart(): Promise<void> {
  const options = { projectDirectory, outputDirectory, devServerUrl: `http://${LOOPBACK}:${port}` };
  try {
    // The app is stopped first, because it loads chunks lazily.
    for (const part of [MAIN, SANDBOX]) await buildPart(part, options, stopElectron);
    if (!electron) startElectron();
  } catch (error) {
    console.error(`${String(error)}\nSave a file to build again.`);
  }
}

let queue = rebuildAndStart();
let debounceTimer: NodeJS.Timeout | undefined;
vite.watcher.add(sourceDirectories).on("all", () => {
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(() => void (queue = queue.then(rebuildAndStart)), DEBOUNCE_MS);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => void (queue = queue.then(stopElectron).then(() => process.exit())));
