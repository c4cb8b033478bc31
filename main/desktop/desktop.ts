import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { app, dialog } from "electron";
import { createCore } from "../core.ts";
import { throwawayKeychain } from "../demo/throwaway-keychain.ts";
import { getLogFilePath } from "../platform/log/log-file.ts";
import { logError, setLogTarget } from "../platform/logger.ts";
import { exitOnUncaughtError, logUnhandledRejections } from "../platform/process-errors.ts";
import { Service } from "../service.ts";
import { dataDir } from "../support/data-dir.ts";
import { packagedExecutable, setNodePath } from "../support/installation.ts";
import { messageOf } from "../support/refusal.ts";
import { findInstalledNode } from "./find-node.ts";
import { isDemo } from "./is-demo.ts";
import { systemKeychain } from "./keychain.ts";
import { installMenu } from "./menu.ts";
import { Preferences } from "./preferences.ts";
import { closeBeforeQuitting } from "./quitting.ts";
import { HIDDEN_FLAG } from "./start-at-login.ts";
import { refusedArgument } from "./switches.ts";
import { showTray } from "./tray.ts";
import { registerUiScheme } from "./ui-session.ts";
import { MainWindow } from "./window.ts";

const WRONG_USAGE = 2;
const ONCE_WINDOW_IS_UP_MS = 1000;
/** Windows shows notifications only under the id of the app's shortcut, which is `appId` in electron-builder.yml. */
const APP_ID = "app.toolbooth.desktop";

async function start(): Promise<void> {
  // Not `app.isPackaged`, which goes by the executable's name.
  const isPackaged = packagedExecutable() !== null;
  const refused = isPackaged ? refusedArgument(process.argv.slice(1)) : undefined;
  if (refused !== undefined) {
    console.error(`Toolbooth does not start with ${refused}. For its commands, run toolbooth --help.`);
    return app.exit(WRONG_USAGE);
  }
  // Electron's reader of the archive sets off a warning that a user can do nothing about.
  if (isPackaged) process.noDeprecation = true;
  // Chromium's own files go inside the data folder, so that each folder is an app of its own.
  const chromiumDir = join(dataDir(), "desktop");
  mkdirSync(chromiumDir, { recursive: true, mode: 0o700 });
  app.setPath("userData", chromiumDir);
  if (!app.requestSingleInstanceLock()) return app.quit();
  // Where the GPU process fails to start, Chromium can miss its exit and never paint. Text and forms need no GPU.
  if (process.platform === "linux") app.disableHardwareAcceleration();
  if (process.platform === "win32" && isPackaged) app.setAppUserModelId(APP_ID);
  registerUiScheme();
  installMenu();
  await Promise.all([app.whenReady(), isPackaged || findInstalledNode().then(setNodePath)]);
  // Tells the `toolbooth` command that there can be a window here.
  process.send?.("started");

  const core = createCore(dataDir(), isDemo ? throwawayKeychain() : systemKeychain);
  const service = new Service(core);
  closeBeforeQuitting(service);
  await core.vault.tryKeychain();
  // A port that is taken shows in the window, where another can be chosen.
  await service
    .listen(isDemo ? 0 : core.settings.read().port)
    .catch((error: unknown) => logError("Could not open the MCP port.", error));
  if (isDemo) {
    const { playDemoAgent, prepareDemo } = await import("../demo/tour.ts");
    void playDemoAgent(await prepareDemo(service));
  }

  const window = new MainWindow(service, new Preferences());
  app.on("second-instance", () => window.show()).on("activate", () => window.show());
  const isAtLogin = process.argv.includes(HIDDEN_FLAG) || app.getLoginItemSettings().wasOpenedAtLogin;
  // Hidden, it could not say that it needs its passphrase or another port.
  if (!isAtLogin || !core.vault.isOpen || service.portProblem) window.show();
  showTray(core, window);
  setTimeout(() => service.warmUp(), ONCE_WINDOW_IS_UP_MS);
}

setLogTarget({ dataDirectory: dataDir(), processName: "desktop" });
logUnhandledRejections();
exitOnUncaughtError((message) => {
  dialog.showErrorBox("Toolbooth stopped after an unexpected error", `${message}\n\nSee ${getLogFilePath(dataDir())}`);
  app.exit(1);
});

start().catch((error: unknown) => {
  logError("The desktop app could not start.", error);
  console.error(messageOf(error));
  dialog.showErrorBox("Toolbooth cannot start", messageOf(error));
  app.exit(1);
});
