import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "@playwright/test";
import Sqlite from "better-sqlite3";
import { findElectron } from "../e2e/support/choose-windows.ts";
import { freePort } from "../fakes/api.ts";
import { PASSPHRASE, ROOT } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { footprintOf } from "../support/processes.ts";
import { CALLERS } from "./callers.ts";
import { benchCalls, KINDS } from "./calls.ts";
import { medianOf, ratio } from "./measure.ts";
import { benchWindow } from "./window.ts";

const SETTLE_MS = 4000;
const LAUNCHES = 15;

/** Draws as Toolbooth does, so that neither pays for a GPU process that the other lacks. */
const EMPTY_APP = {
  "package.json": { name: "empty", main: "main.cjs" },
  "index.html": "<p>An empty window</p>",
  "main.cjs": `const { app, BrowserWindow } = require("electron");
    app.setPath("userData", __dirname + "/data");
    if (process.platform === "linux") app.disableHardwareAcceleration();
    app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 820 }).loadFile("index.html"));`,
};

/** Nothing attaches until it has settled, so the launch and the memory are those that a person gets. */
async function launch(electron, appDir, env = {}) {
  const [port, startedAt] = [await freePort(), Date.now()];
  const child = spawn(electron, [appDir, `--remote-debugging-port=${port}`], {
    env: { ...process.env, ...env },
    stdio: "ignore",
  });
  await sleep(SETTLE_MS);
  const { megabytes } = footprintOf(child.pid);
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  const [page] = browser.contexts()[0].pages();
  const paintedAt = await page.evaluate(
    () =>
      new Promise((resolve) => {
        const observer = new PerformanceObserver((paints) =>
          resolve(performance.timeOrigin + paints.getEntries().at(-1).startTime),
        );
        observer.observe({ type: "largest-contentful-paint", buffered: true });
      }),
  );
  const stop = async () => {
    await browser.close();
    if (child.kill()) await once(child, "exit");
  };
  return { page, megabytes, ms: paintedAt - startedAt, stop };
}

export async function benchDesktop(rig, parts) {
  const electron = findElectron();
  if (!electron) return console.log("\nThe desktop app was not measured: Electron cannot open a window here.");
  const [{ dataDir, token }, port] = [await rig.prepare({ withUpstream: parts.includes("calls") }), await freePort()];
  new Sqlite(join(dataDir, "toolbooth.db")).exec(`INSERT INTO settings VALUES ('port', '${port}')`).close();
  const launchApp = () => launch(electron, ROOT, { TOOLBOOTH_DATA_DIR: dataDir });

  // Given the passphrase once, it opens by the keychain from then on.
  const app = { ...rig.adopt(await launchApp(), ({ stop }) => stop()), token, mcpUrl: `http://127.0.0.1:${port}/mcp` };
  await app.page.getByLabel("Passphrase", { exact: true }).fill(PASSPHRASE);
  await app.page.keyboard.press("Enter");
  await app.page.getByRole("navigation").waitFor();
  if (parts.includes("window")) await benchWindow(app);
  await app.page.getByRole("navigation").getByRole("link", { name: "Agents" }).click();
  const { "plain HTTP, 2026": _plain, ...callers } = CALLERS;
  for (const { tool, heading } of parts.includes("calls") ? Object.values(KINDS) : []) {
    await benchCalls(rig, app, { tool, callers, heading: `In the desktop app, with its window open. ${heading}` });
  }
  await app.stop();
  if (!parts.includes("launch")) return undefined;

  const emptyDir = writeFiles(rig.tempDir(), EMPTY_APP);
  const launches = [[], []];
  for (let round = 0; round < LAUNCHES; round += 1) {
    for (const [index, start] of [() => launch(electron, emptyDir), launchApp].entries()) {
      launches[index].push(await start());
      await launches[index].at(-1).stop();
    }
  }
  const medians = launches.map((own) => ({
    ms: medianOf(own.map(({ ms }) => ms)),
    megabytes: medianOf(own.map(({ megabytes }) => megabytes)),
  }));
  console.log(
    "\nAgainst an empty Electron window. Targets: at most 2.00× to a usable window, and 1.50× its idle memory.",
  );
  return console.log(`  launch ${ratio(medians, "ms", 0, "ms")}; memory ${ratio(medians, "megabytes", 0, "MB")}`);
}
