import { existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { FuseV1Options, getCurrentFuseWire } from "@electron/fuses";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { App } from "../e2e/support/app.ts";
import { findElectron } from "../e2e/support/choose-windows.ts";
import { startFakeApi } from "../fakes/api.ts";
import { PASSPHRASE, ROOT } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { sandboxesOf } from "../support/processes.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { expectProductionBuild } from "./production-build.ts";
import { expectMainJob, run, start } from "./programs.ts";

const work = makeTempDir();
const folder = join(work, "Moved here");
const [executable, runtime] = [join(folder, "toolbooth-desktop"), join(folder, "resources", "runtime")];
/** A link to the command, as on a user's PATH. */
const command = join(work, "toolbooth");
afterAll(() => removeDir(work));

describe.runIf(process.platform === "linux")("the Linux app folder", () => {
  beforeAll(async () => {
    const electron = findElectron();
    if (!electron) throw new Error("These tests need Electron and a display.");
    const settings = {
      electronDist: dirname(electron),
      electronVersion: await run(electron, ["-p", "process.versions.electron"], work, { ELECTRON_RUN_AS_NODE: "1" }),
      "directories.output": join(work, "release"),
    };
    const flags = Object.entries(settings).map(([name, value]) => `-c.${name}=${value}`);
    await run("npm", ["run", "package", "--", "--linux", "dir", ...flags], ROOT);
    const built = readdirSync(join(work, "release")).find((name) => name.endsWith("-unpacked"));
    renameSync(join(work, "release", built), folder);
    symlinkSync(join(folder, "toolbooth"), command);
  });

  test("holds the notices, and only the packages that it runs", () => {
    expect(readdirSync(join(folder, "resources"))).toEqual(
      expect.arrayContaining(["LICENSE.txt", "THIRD-PARTY-NOTICES.txt", "app.asar"]),
    );
    expect(readdirSync(runtime)).toEqual(["bin", "dist", "node_modules", "package.json", "resources"]);
    expect(readdirSync(join(runtime, "node_modules"))).toEqual([
      "better-sqlite3",
      "isolated-vm",
      "node-gyp-build",
      `node-linux-${process.arch}`,
      "typescript",
    ]);
  });

  test("bundles Node 26 at the path that Claude Desktop's configuration stores, with its license", async () => {
    const nodePath = join(runtime, "node_modules", `node-linux-${process.arch}`, "bin", "node");
    expect(await run(nodePath, ["--version"], work)).toBe(process.version);
    expect(readFileSync(join(folder, "LICENSES.chromium.html")).includes("Node.js is licensed for use")).toBe(true);
  });

  test("contains nothing of the development build", () => {
    // The runtime directory is a copy of the archive, with the sandbox added.
    expectProductionBuild(runtime);
  });

  test("has its fuses set", async () => {
    const wire = await getCurrentFuseWire(executable);
    const expected = {
      RunAsNode: "0",
      EnableNodeOptionsEnvironmentVariable: "0",
      EnableNodeCliInspectArguments: "0",
      GrantFileProtocolExtraPrivileges: "0",
      OnlyLoadAppFromAsar: "1",
      EnableEmbeddedAsarIntegrityValidation: "1",
      EnableCookieEncryption: "1",
    };
    const actual = Object.keys(expected).map((name) => [name, String.fromCharCode(wire[FuseV1Options[name]])]);
    expect(Object.fromEntries(actual)).toEqual(expected);
  });

  test.each([
    "--inspect=0",
    "--remote-debugging-port=0",
    "-remote-debugging-port=0",
    "--remote-debugging-pipe",
    "--js-flags=--expose-gc",
    "--node-path=node",
  ])("refuses %s before it opens the data folder", async (flag) => {
    const dataDir = join(work, "never made");
    const app = start(executable, [flag], work, { TOOLBOOTH_DATA_DIR: dataDir });
    await expect.poll(() => app.output).toContain(`does not start with ${flag.split("=")[0]}.`);
    expect(await app.exited).toBe(2);
    expect(app.output).not.toContain("listening on");
    expect(existsSync(dataDir)).toBe(false);
  });

  test("runs the demo in its window, and ignores NODE_OPTIONS and ELECTRON_RUN_AS_NODE", async () => {
    writeFiles(work, { "injected.cjs": "process.exit(9);" });
    const env = { NODE_OPTIONS: `--require=${join(work, "injected.cjs")}`, ELECTRON_RUN_AS_NODE: "1" };
    for (const [program, argument] of [
      [executable, "--demo"],
      [command, "demo"],
    ]) {
      const demo = start(program, [argument], work, { ...env, TOOLBOOTH_DATA_DIR: join(work, "demo") });
      await expectMainJob(demo);
      expect(demo.output).not.toContain("instead");
      expect(await demo.stop()).toBe(0);
    }
  });

  test("serves a code tool and a local MCP command, over HTTP and through its stdio bridge", async () => {
    const [app, api] = [new App("electron"), await startFakeApi()];
    onTestFinished(() => Promise.all([app.dispose(), api.close()]));
    const env = { TOOLBOOTH_DATA_DIR: app.dataDir };
    const toolbooth = (...args) => run(command, args, work, { ...env, TOOLBOOTH_PASSPHRASE: PASSPHRASE });
    writeFiles(app.toolsDir, {
      "billing/connection.json": {
        account_alias: "Billing",
        base_url: api.url,
        token_input: { token: "a-test-token" },
        tools: { refund: { permission: "allow" } },
      },
      "billing/refund.tool.ts": REFUND_TOOL,
      "local/connection.json": {
        provider: "mcp",
        command: process.execPath,
        args: [join(ROOT, "test/fakes/upstream-command.ts")],
        tools: { pids: { permission: "allow" } },
      },
    });
    await toolbooth("apply", app.toolsDir, "--publish", "--allow-commands");
    const token = await toolbooth("agent", "add", "Helper", "--connection", "billing", "local");
    // No test can drive the packaged window, so the checkout's takes the passphrase and leaves the key in the keychain.
    await app.open();
    await app.stop();

    const packaged = start(executable, [], work, env);
    await expect.poll(() => fetch(app.mcpUrl).then(({ status }) => status)).toBe(401);
    const client = await app.connect(token);
    expect((await client.call("refund", { amount: 5 })).text).toBe('{"refundId":"1"}');
    expect((await client.call("pids")).text).toMatch(/^\[\d+\]$/);
    expect(sandboxesOf(packaged.child.pid)[0].command).toContain(runtime);

    const bridged = new Client({ name: "test", version: "1" });
    app.clients.push(bridged);
    const bridgeEnv = { TOOLBOOTH_TOKEN: token, TOOLBOOTH_URL: app.mcpUrl };
    await bridged.connect(new StdioClientTransport({ command, args: ["stdio"], env: bridgeEnv, cwd: "/" }));
    const { content } = await bridged.callTool({ name: "refund", arguments: { amount: 6 } });
    expect(content).toEqual([{ type: "text", text: '{"refundId":"1"}' }]);
    expect(api.requests.map(({ body }) => body)).toEqual(['{"amount":5}', '{"amount":6}']);
    expect(await toolbooth("doctor")).toContain("No problems found.");
    expect(await packaged.stop()).toBe(0);
  });
});
