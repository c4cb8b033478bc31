import { readdirSync, readFileSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { buildPart } from "../../scripts/build/build-part.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";

/** A project whose renderer inlines a constant from main, and loads every file in `pages` as a chunk. */
async function createBuiltProject() {
  const root = writeFiles(makeTempDir(), {
    "main/shared.ts": 'export const LABEL = "original";',
    "main/unused.ts": "",
    "renderer/index.ts":
      'import { LABEL } from "../main/shared.ts"; console.log(LABEL, import.meta.glob("./pages/*"));',
    "renderer/pages/first.ts": "export default 1;",
    "renderer/pages/second.ts": "export default 2;",
  });
  onTestFinished(() => removeDir(root));
  const outputDirectory = join(root, "dist");
  const outDir = join(outputDirectory, "renderer");
  /** Resolves to whether the part was rebuilt. */
  const build = async (plugins = []) => {
    const rolldownOptions = { input: join(root, "renderer/index.ts"), output: { chunkFileNames: "[name].js" } };
    const part = {
      name: "renderer",
      sourceDirectories: ["renderer"],
      outputNames: ["renderer"],
      createConfigs: () => [{ root, plugins, logLevel: "silent", build: { ssr: true, outDir, rolldownOptions } }],
    };
    let isRebuilt = false;
    await buildPart(part, { projectDirectory: root, outputDirectory }, () => (isRebuilt = true));
    return isRebuilt;
  };
  await build();
  return {
    root,
    build,
    listOutput: () => readdirSync(outDir).map((name) => name.replace(/\.m?js$/, "")),
    readEntry: () =>
      readFileSync(
        join(
          outDir,
          readdirSync(outDir).find((name) => name.startsWith("index")),
        ),
        "utf8",
      ),
  };
}

test("skips a part when no input has changed its content", async () => {
  const { root, build } = await createBuiltProject();
  writeFiles(root, { "main/unused.ts": "// changed", "renderer/pages/first.ts": "export default 1;" });
  expect(await build()).toBe(false);
});

test("rebuilds after an input is deleted or renamed, and leaves no old chunk", async () => {
  const { root, build, listOutput } = await createBuiltProject();
  rmSync(join(root, "renderer/pages/second.ts"));
  await build();
  expect(listOutput()).toEqual(["first", "index"]);
  renameSync(join(root, "renderer/pages/first.ts"), join(root, "renderer/pages/third.ts"));
  await build();
  expect(listOutput()).toEqual(["index", "third"]);
});

test("rebuilds after a change to an imported file outside sourceDirectories, whatever its timestamp", async () => {
  const { root, build, readEntry } = await createBuiltProject();
  writeFiles(root, { "main/shared.ts": 'export const LABEL = "changed";' });
  utimesSync(join(root, "main/shared.ts"), 0, 0);
  await build();
  expect(readEntry()).toContain("changed");
});

test("rebuilds after a file in the output is added or deleted", async () => {
  const { root, build, listOutput } = await createBuiltProject();
  writeFiles(root, { "dist/renderer/leftover.js": "" });
  await build();
  expect(listOutput()).toEqual(["first", "index", "second"]);
  rmSync(join(root, "dist/renderer/first.js"));
  await build();
  expect(listOutput()).toEqual(["first", "index", "second"]);
});

test("rebuilds after a failed build, even when the inputs are restored", async () => {
  const { root, build, readEntry } = await createBuiltProject();
  writeFiles(root, { "main/shared.ts": 'export const LABEL = "changed";' });
  const failingPlugin = { name: "fail", writeBundle: () => Promise.reject(new Error("Interrupted")) };
  await expect(build([failingPlugin])).rejects.toThrow("Interrupted");
  writeFiles(root, { "main/shared.ts": 'export const LABEL = "original";' });
  await build();
  expect(readEntry()).toContain("original");
});

test("rebuilds after an input is saved during a build", async () => {
  const { root, build, readEntry } = await createBuiltProject();
  writeFiles(root, { "main/shared.ts": 'export const LABEL = "before";' });
  const saveInput = () => void writeFiles(root, { "main/shared.ts": 'export const LABEL = "during";' });
  await build([{ name: "save", buildEnd: saveInput }]);
  await build();
  expect(readEntry()).toContain("during");
});
