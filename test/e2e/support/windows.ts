import { once } from "node:events";
import { join } from "node:path";
import { _electron, chromium } from "@playwright/test";
import { Settings } from "../../../main/store/settings.ts";
import { Store } from "../../../main/store/store.ts";
import { ROOT, startServe } from "../../support/command.ts";
import { findChromium, findElectron } from "./choose-windows.ts";

/** Keeps the browser from reaching for any host but the one that the test started. */
const QUIET_BROWSER = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

/** The windows of parallel workers cover each other, and Chromium throttles a covered window. */
const NO_THROTTLING = [
  "--disable-backgrounding-occluded-windows",
  "--disable-background-timer-throttling",
  "--disable-renderer-backgrounding",
];

let sharedBrowser;

/** A page with storage of its own, in the one Chromium of this worker. Playwright closes that when the worker exits. */
export async function openBrowserPage() {
  const browser = await (sharedBrowser ??= chromium.launch({ executablePath: findChromium(), args: QUIET_BROWSER }));
  return (await browser.newContext({ viewport: { width: 1280, height: 820 } })).newPage();
}

/**
 * As `electron.evaluate`, but in a later turn of the main process's event loop. The inspector interrupts running
 * JavaScript, and a result that is produced there can be garbage collected before it is sent.
 */
export function evaluateInMain(electron, callback, argument) {
  return electron.evaluate(
    async (electronModule, [source, value]) => {
      await new Promise(setImmediate);
      return process.getBuiltinModule("node:vm").runInThisContext(`(${source})`)(electronModule, value);
    },
    [String(callback), argument],
  );
}

export function setPort(dataDir, port) {
  const store = new Store(dataDir);
  new Settings(store).set("port", port);
  store.close();
}

/** The two ways to show the UI. Each resolves to the page, and to a function that stops the app with a signal. */
export const WINDOWS = {
  async electron({ dataDir, env = {}, args = [] }) {
    const electron = await _electron.launch({
      executablePath: findElectron(),
      args: ["--require", join(import.meta.dirname, "hold-startup.cjs"), ROOT, ...NO_THROTTLING, ...args],
      env: { ...process.env, TOOLBOOTH_DATA_DIR: dataDir, ...env },
      colorScheme: null,
    });
    const child = electron.process();
    const exited = once(child, "exit");
    const stop = async (signal) => {
      await (signal === "SIGKILL" ? child.kill(signal) : electron.close());
      await exited;
    };
    await evaluateInMain(electron, () => globalThis.resumeStartup());
    return { page: await electron.firstWindow(), stop, electron };
  },

  async browser({ dataDir, port, env }) {
    const [server, page] = await Promise.all([
      startServe({ TOOLBOOTH_DATA_DIR: dataDir, ...env }, port),
      openBrowserPage(),
    ]);
    await page.goto(server.uiUrl);
    const stop = async (signal) => {
      await page.context().close();
      await server.stop(signal);
    };
    return { page, stop, uiUrl: server.uiUrl };
  },
};
