import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

export const NO_WINDOW = "Electron cannot open a window here, and there is no Chromium on PATH.";

export function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return BROWSER_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

let electronPath;

export function findElectron() {
  return (electronPath ??= resolveElectronPath());
}

function resolveElectronPath() {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return undefined;
  try {
    const output = execFileSync(process.execPath, ["-p", 'require("electron")'], { encoding: "utf8", stdio: "pipe" });
    return output.trim().split("\n").at(-1);
  } catch {
    return undefined;
  }
}

/** Where the window tests run: those that TOOLBOOTH_TEST_WINDOWS lists, or else all that this computer has. */
export function chooseWindows() {
  // Kept in the environment, so that the workers agree with the runner.
  process.env.TOOLBOOTH_TEST_WINDOWS ??=
    [findElectron() && "electron", findChromium() && "browser"].filter(Boolean).join(",") || "none";
  return process.env.TOOLBOOTH_TEST_WINDOWS.split(",");
}
