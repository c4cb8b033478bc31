import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { builtPath, packagedExecutable } from "../../support/installation.ts";
import { messageOf } from "../../support/refusal.ts";
import { VERSION } from "../../support/version.ts";
import { CheckerThread } from "../../tools/checker-thread.ts";
import { hasDisplay } from "../window.ts";
import { failed, noted, passed, REINSTALL, type Verdict } from "./verdict.ts";

const BUILT_FILES = ["main/desktop.js", "main/keeper.js", "preload/preload.cjs", "renderer/index.html"];
const SERVE_INSTEAD = "toolbooth serve works without it, with the UI in a browser.";

export async function checkRuntime(): Promise<Verdict> {
  const missing = BUILT_FILES.map((file) => builtPath(file)).find((path) => !existsSync(path));
  if (missing) return failed(`${missing} is missing.`, REINSTALL);
  const checker = new CheckerThread();
  try {
    const database = new Sqlite(":memory:");
    const sqlite = database.prepare<[], string>("SELECT sqlite_version()").pluck().get();
    database.close();
    await checker.check({ source: "", home: undefined });
    const system = `${process.platform}-${process.arch}`;
    return passed(
      `Toolbooth ${VERSION} on Node ${process.versions.node} (${system}). SQLite ${sqlite} and TypeScript load.`,
    );
  } catch (error) {
    return failed(`A library does not load (${messageOf(error).split("\n", 1)[0]}).`, REINSTALL);
  } finally {
    await checker.close();
  }
}

export function checkWindow(): Verdict {
  if (!hasDisplay()) return noted(`There is no display. ${SERVE_INSTEAD}`);
  const electron = packagedExecutable() ?? electronPath();
  if (electron === null) return noted(`Electron is not installed. ${SERVE_INSTEAD}`);
  if (!existsSync(electron))
    return noted(`Electron is not downloaded yet, which the first launch tries. ${SERVE_INSTEAD}`);
  return passed(`Electron is at ${electron}.`);
}

/** Where the package would look. Asking it would start a download. */
function electronPath(): string | null {
  let packageDir: string;
  try {
    packageDir = dirname(createRequire(import.meta.url).resolve("electron"));
  } catch {
    return null;
  }
  const pathFile = join(packageDir, "path.txt");
  const binary = existsSync(pathFile) ? readFileSync(pathFile, "utf8") : "electron";
  return join(process.env.ELECTRON_OVERRIDE_DIST_PATH || join(packageDir, "dist"), binary);
}
