import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { afterAll, onTestFinished } from "vitest";
import { getLogFilePath } from "../../../main/platform/log/log-file.ts";
import { setLogTarget } from "../../../main/platform/logger.ts";
import { makeTempDir, removeDir } from "../../support/files.ts";

export function createTempDirectory() {
  const directory = makeTempDir();
  onTestFinished(() => removeDir(directory));
  return directory;
}

export function readLogRecords(dataDirectory) {
  const path = getLogFilePath(dataDirectory);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/** Sends this process's log to a new directory until the test ends, and returns the function that reads it. */
export function captureLog(dataDirectory = createTempDirectory()) {
  setLogTarget({ dataDirectory, processName: "test" });
  onTestFinished(() => setLogTarget(null));
  return () => readLogRecords(dataDirectory);
}

/** Bundles a script in fixtures/, since Node's type stripping rejects the parameter properties in main/. */
export async function bundleFixture(name) {
  const outDir = makeTempDir();
  afterAll(() => removeDir(outDir));
  const input = join(import.meta.dirname, "fixtures", `${name}.ts`);
  await build({
    configFile: false,
    logLevel: "error",
    ssr: { noExternal: true },
    build: { ssr: true, outDir, rolldownOptions: { input, output: { entryFileNames: "fixture.mjs" } } },
  });
  return join(outDir, "fixture.mjs");
}
