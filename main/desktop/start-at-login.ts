import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { app } from "electron";
import { dataDir } from "../support/data-dir.ts";
import { getNodePath, installationRoot, NODE_PATH_FLAG, packagedExecutable } from "../support/installation.ts";

export const HIDDEN_FLAG = "--hidden";

const args = (): string[] => [
  ...(packagedExecutable() ? [] : [installationRoot, NODE_PATH_FLAG + getNodePath()]),
  HIDDEN_FLAG,
];

/** Electron has no call for this on Linux, where it is a file, one for each data folder. */
const autostartFile = (): string =>
  join(
    process.env.XDG_CONFIG_HOME || join(homedir(), ".config"),
    "autostart",
    `toolbooth-${hash("sha256", dataDir()).slice(0, 8)}.desktop`,
  );

/** The login items of macOS and Windows carry no variables, and so could only open the default folder. */
export const canStartAtLogin = (): boolean => process.platform === "linux" || !process.env.TOOLBOOTH_DATA_DIR;

export const startAtLogin = {
  isOn(): boolean {
    return process.platform === "linux"
      ? existsSync(autostartFile())
      : app.getLoginItemSettings({ args: args() }).openAtLogin;
  },

  set(isOn: boolean): void {
    if (process.platform !== "linux") return app.setLoginItemSettings({ openAtLogin: isOn, args: args() });
    if (!isOn) return rmSync(autostartFile(), { force: true });
    const command = ["env", `TOOLBOOTH_DATA_DIR=${dataDir()}`, process.execPath, ...args()];
    mkdirSync(dirname(autostartFile()), { recursive: true });
    writeFileSync(
      autostartFile(),
      `[Desktop Entry]\nType=Application\nName=Toolbooth\nExec=${command.map(quoted).join(" ")}\n`,
    );
  },
};

/** A desktop entry is unescaped twice: as a string, and then as a command line. */
function quoted(word: string): string {
  const inQuotes = word.replaceAll(/["`$\\]/g, "\\$&").replaceAll("%", "%%");
  return `"${inQuotes.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}"`;
}
