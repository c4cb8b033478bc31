import { cpSync, existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { sandboxesOf } from "../support/processes.ts";
import { expectProductionBuild } from "./production-build.ts";
import { expectMainJob, run, start } from "./programs.ts";

const work = makeTempDir();
afterAll(() => removeDir(work));

const userNodePath = await run("node", ["--print", "process.execPath"], work);
const NO_DISPLAY = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined };

async function pack(folder) {
  const [{ filename }] = JSON.parse(await run("npm", ["pack", "--json", "--pack-destination", work], folder));
  return join(work, filename);
}

/** A new repository whose one commit is the working tree, so that changes are tested before they are committed. */
async function gitUrl() {
  const repository = join(work, "toolbooth.git");
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await run("git", ["init", "--bare", repository], work);
  for (const args of [
    ["add", "."],
    [...author, "commit", "-m", "Test"],
  ])
    await run("git", args, ROOT, { GIT_DIR: repository, GIT_WORK_TREE: ROOT, GIT_INDEX_FILE: undefined });
  return `git+${pathToFileURL(repository).href}`;
}

describe(`installed in an empty folder on Node ${await run("node", ["-v"], work)}`, () => {
  test.each([
    ["the tarball", "off", () => pack(ROOT)],
    ["the tarball", "on", () => pack(ROOT)],
    ["a git URL", "on", gitUrl],
  ])("from %s with scripts %s, the demo does the main job", async (from, scripts, source) => {
    const folder = join(work, `${from} ${scripts}`);
    writeFiles(folder, { "package.json": {} });
    const flags = [`--ignore-scripts=${scripts === "off"}`, "--prefer-offline", "--no-audit"];
    await run("npm", ["install", ...flags, await source()], folder);

    const installed = (...parts) => join(folder, "node_modules", ...parts);
    // Had node-gyp run, the user would have needed build tools.
    expect(["better-sqlite3", "isolated-vm"].filter((name) => existsSync(installed(name, "build")))).toEqual([]);
    expect(readdirSync(installed("toolbooth"))).toEqual(expect.arrayContaining(["LICENSE", "dist", "resources"]));
    expect(readdirSync(installed("toolbooth"))).not.toContain("main");
    const notices = readFileSync(installed("toolbooth", "dist", "THIRD-PARTY-NOTICES.txt"), "utf8");
    for (const name of ["axios", "react", "monaco-editor", "@fontsource-variable/inter", "core-js-pure", "isolated-vm"])
      expect(notices).toContain(`\n${name} `);
    expect(notices).not.toContain("\nvitest ");
    expect(globSync("**/bin/node{,.exe}", { cwd: installed() })).toEqual([]);
    expectProductionBuild(installed("toolbooth"));

    const demo = start(installed(".bin", "toolbooth"), ["demo"], folder, NO_DISPLAY);
    await expectMainJob(demo);
    expect(sandboxesOf(demo.child.pid)[0].command.split(" --")[0]).toBe(userNodePath);
    demo.child.kill("SIGUSR1");
    const page = await fetch(/UI +(http\S+)/.exec(demo.output)[1]);
    expect(await page.text()).toContain("<title>Toolbooth</title>");
    expect(await demo.stop()).toBe(0);
    expect(demo.output).not.toMatch(/debugger|inspector/i);
  });
});

function copyUnbuiltCommand(name) {
  for (const file of ["package.json", "scripts/toolbooth.js", "scripts/check-node.cjs"])
    cpSync(join(ROOT, file), join(work, name, file));
  return join(work, name, "scripts", "toolbooth.js");
}

test("a copy that was never built says so", async () => {
  const command = copyUnbuiltCommand("unbuilt");
  await expect(run("node", [command, "demo"], work)).rejects.toThrow(/was not built.*--ignore-scripts=false/s);
});

test("a Node older than engines.node gets one error that names both versions", async () => {
  const command = copyUnbuiltCommand("newer");
  writeFiles(join(work, "newer"), { "package.json": { type: "module", engines: { node: ">=99" } } });
  await expect(run(process.execPath, [command, "demo"], work)).rejects.toMatchObject({
    code: 1,
    stdout: "",
    stderr: `Toolbooth requires Node.js 99 or later, but ${process.execPath} is ${process.versions.node}.\n`,
  });
});
