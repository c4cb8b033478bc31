import { BrowserWindow, dialog, nativeTheme, type Session, shell as system, type WebContents } from "electron";
import { API_CHANNEL } from "../../preload/bridge.ts";
import { type ApiConnection, serveApi } from "../api/serve-api.ts";
import { SignIns } from "../api/sign-ins.ts";
import type { Shell } from "../api/trpc.ts";
import { logError, logWarning } from "../platform/logger.ts";
import type { Service } from "../service.ts";
import { builtPath } from "../support/installation.ts";
import { isDemo } from "./is-demo.ts";
import type { Preferences } from "./preferences.ts";
import { restartWith } from "./quitting.ts";
import { canStartAtLogin, startAtLogin } from "./start-at-login.ts";
import { createUiSession, UI_ORIGIN } from "./ui-session.ts";

/** The one window. Closing it frees its memory, and the app goes on serving. */
export class MainWindow {
  #window: BrowserWindow | undefined;
  readonly #session = createUiSession();

  constructor(
    private readonly service: Service,
    private readonly preferences: Preferences,
  ) {}

  get isFocused(): boolean {
    return this.#window?.isFocused() ?? false;
  }

  show(page?: `/approvals${string}`): void {
    if (!this.#window) {
      this.#window = openWindow(this.service, this.preferences, this.#session, page ?? "/");
      this.#window.on("closed", () => (this.#window = undefined));
      return;
    }
    if (page) void this.#window.webContents.executeJavaScript(`location.hash = ${JSON.stringify(page)}`);
    if (this.#window.isMinimized()) this.#window.restore();
    this.#window.show();
  }
}

function openWindow(service: Service, preferences: Preferences, session: Session, page: string): BrowserWindow {
  const { theme, windowSize } = preferences.read();
  nativeTheme.themeSource = theme;
  const window = new BrowserWindow({
    ...windowSize,
    minWidth: 900,
    minHeight: 600,
    title: "Toolbooth",
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#141518" : "#ffffff",
    webPreferences: {
      session,
      preload: builtPath("preload", "preload.cjs"),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
      devTools: DEV_SERVER_URL !== null,
    },
  });
  window.on("close", () => {
    const { width, height } = window.getNormalBounds();
    preferences.set("windowSize", { width, height });
  });

  const { webContents } = window;
  webContents.setWindowOpenHandler(() => ({ action: "deny" }));
  // The page may reload itself, and go nowhere else.
  webContents.on("will-navigate", (event) => event.url.split("#", 1)[0] === `${UI_ORIGIN}/` || event.preventDefault());
  // The editor's text is kept in main, so a fresh page loses nothing.
  webContents.on("render-process-gone", (_, { reason, exitCode }) => {
    if (reason !== "clean-exit") logWarning("The window's process ended.", { reason, exitCode });
    if (reason !== "clean-exit" && reason !== "launch-failed") webContents.reload();
  });
  connectApi(webContents, service, desktopShell(preferences));
  void window.loadURL(`${UI_ORIGIN}/#${page}`);
  return window;
}

function desktopShell(preferences: Preferences): Shell {
  // The demo and the development build work only under the command that started them.
  const canRelaunch = !isDemo && DEV_SERVER_URL === null;
  return {
    kind: "desktop",
    signIns: new SignIns(),
    getTheme: () => preferences.read().theme,
    setTheme: (theme) => {
      preferences.set("theme", theme);
      nativeTheme.themeSource = theme;
    },
    // If no browser opens, the window still offers the link to copy.
    openInBrowser: (url) =>
      void system.openExternal(url).catch((error: unknown) => logError("Could not open the browser.", error)),
    chooseFileToSave: async (defaultPath) => (await dialog.showSaveDialog({ defaultPath })).filePath || undefined,
    chooseFileToOpen: async () => (await dialog.showOpenDialog({ properties: ["openFile"] })).filePaths[0],
    restartWith: canRelaunch ? restartWith : undefined,
    chooseFolder: async () =>
      (await dialog.showOpenDialog({ properties: ["openDirectory", "createDirectory"] })).filePaths[0],
    startAtLogin: canRelaunch && canStartAtLogin() ? startAtLogin : undefined,
  };
}

/** Gives each page that the window loads a connection of its own, and listens to the UI's top frame only. */
function connectApi(webContents: WebContents, service: Service, shell: Shell): void {
  let api: ApiConnection | undefined;
  const disconnect = (): void => {
    api?.close();
    api = undefined;
  };
  webContents.on("did-navigate", disconnect).on("destroyed", disconnect);
  webContents.ipc.on(API_CHANNEL, ({ senderFrame: frame }, json: unknown) => {
    if (frame?.origin !== UI_ORIGIN || frame.parent !== null || typeof json !== "string") return;
    if (!api) {
      const connection = serveApi(service, shell, (reply) => {
        if (api === connection) webContents.send(API_CHANNEL, reply);
      });
      api = connection;
    }
    try {
      api.receive(json);
    } catch (error) {
      logError("The window sent an invalid message.", error);
    }
  });
}
