import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { apiRouter } from "../../main/api/router.ts";
import { createCore } from "../../main/core.ts";
import { SECRET, startFakeApi } from "../fakes/api.ts";
import { until } from "../support/clock.ts";
import { PASSPHRASE, ROOT, runCommand, startCommand, startServe } from "../support/command.ts";
import { prepareDataDirectory } from "../support/data-directory.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { runCommandInProcess } from "../support/in-process-command.ts";
import { connectClient } from "../support/mcp-client.ts";
import { descendantsOf, sandboxesOf, survivorsAmong } from "../support/processes.ts";
import { REFUND_TOOL, toolSource } from "../support/sources.ts";

async function setUp(files = {}, { hasVault = true } = {}) {
  const [root, api] = [makeTempDir(), await startFakeApi()];
  onTestFinished(async () => {
    await api.close();
    removeDir(root);
  });
  const connection = {
    base_url: api.url,
    token_input: { token: "${TOOLBOOTH_SECRET_BILLING}" },
    tools: { refund: { permission: "allow" } },
  };
  const dir = writeFiles(join(root, "tools"), {
    "billing/connection.json": connection,
    "billing/refund.tool.ts": REFUND_TOOL,
    ...files,
  });
  const env = {
    TOOLBOOTH_DATA_DIR: join(root, "data"),
    TOOLBOOTH_PASSPHRASE: PASSPHRASE,
    TOOLBOOTH_SECRET_BILLING: SECRET,
  };
  if (hasVault) prepareDataDirectory(env.TOOLBOOTH_DATA_DIR);
  const run = (...args) => runCommand(args, env);
  return {
    root,
    api,
    connection,
    dir,
    env,
    run,
    runInProcess: (...args) => runCommandInProcess(args, env),
    addAgent: async () => (await run("agent", "add", "Helper", "--connection", "billing")).stdout.trim(),
    async serve() {
      const server = await startServe(env);
      onTestFinished(() => server.stop());
      return server;
    },
  };
}

async function connect({ mcpUrl }, token) {
  const client = await connectClient(mcpUrl, token);
  onTestFinished(client.close);
  return client;
}

test("commands work beside the serving app, which picks up their changes before its next call", async () => {
  const { api, dir, env, run, serve, addAgent, connection } = await setUp(
    { "billing/other.tool.ts": toolSource("other", "") },
    { hasVault: false },
  );
  const server = await serve();
  expect(server.output.stdout).toMatch(
    /^{"mcpUrl":"http:\/\/127\.0\.0\.1:\d+\/mcp","uiUrl":"http:\/\/127\.0\.0\.1:\d+\/"}\n$/,
  );

  expect((await run("apply", dir)).stdout).toContain(`billing → ${api.url}: added`);
  const token = await addAgent();
  expect(token).toMatch(/^tb_[\w-]{43}$/);
  const client = await connect(server, token);
  expect(await client.toolNames()).toEqual([]);

  expect((await run("apply", dir, "--publish")).stdout).toContain("other: changed (revision 1, published, ask)");
  expect(await client.call("refund", { amount: 1 })).toMatchObject({ isError: false });
  expect(api.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  expect((await run("apply", dir, "--publish")).stdout.match(/: \w+/g)).toEqual(Array(3).fill(": unchanged"));

  writeFiles(dir, { "billing/connection.json": { ...connection, tools: { other: { enabled: false } } } });
  await run("apply", dir, "--publish");
  expect(await client.toolNames()).toEqual(["refund"]);

  expect((await run("agent", "revoke", "helper")).code).toBe(0);
  await expect(client.call("refund", { amount: 1 })).rejects.toThrow(/401|revoked|Unauthorized/);
  expect((await run("agent", "list")).stdout).toBe("Helper  revoked  billing\n");
  expect([SECRET, token].flatMap((text) => filesContaining(env.TOOLBOOTH_DATA_DIR, text))).toEqual([]);
});

describe("apply", () => {
  test("is all or nothing, also where only publishing finds the fault", async () => {
    const { dir, run, connection } = await setUp();
    writeFiles(dir, { "crm/connection.json": connection, "crm/refund.tool.ts": REFUND_TOOL });
    expect(await run("apply", dir, "--publish")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/crm.refund\.tool\.ts:2:3: .*tool_prefix/),
    });
    expect((await run("agent", "add", "A", "--connection", "billing")).stderr).toContain("The keys are: none yet");
  });

  test("says when Ask lets calls pass, until the file removes the conditions", async () => {
    const { dir, runInProcess, connection } = await setUp();
    const applyWith = async (refund) => {
      writeFiles(dir, { "billing/connection.json": { ...connection, tools: { refund } } });
      return (await runInProcess("apply", dir, "--publish")).stdout;
    };
    const conditions = { properties: { amount: { maximum: 5 } } };
    const said = `ask at each write unless ${JSON.stringify(conditions)})`;
    expect(await applyWith({ ask_at: "write", conditions })).toContain(said);
    expect(await applyWith({})).toContain(said);
    expect(await applyWith({ conditions: null })).toContain("ask at each write)");
  });

  test("keeps what the file leaves out", async () => {
    const { dir, runInProcess, connection, api } = await setUp();
    writeFiles(dir, {
      "billing/connection.json": { ...connection, account_alias: "Billing", production: true, tool_prefix: "b_" },
    });
    await runInProcess("apply", dir, "--publish");
    writeFiles(dir, { "billing/connection.json": { base_url: api.url } });
    expect((await runInProcess("apply", dir, "--publish")).stdout).toMatch(
      /: unchanged\n  b_refund: unchanged \(revision 1, published, allow\)/,
    );
  });

  test("reads files as Windows and editors save them", async () => {
    const { dir, runInProcess, api } = await setUp();
    await runInProcess("apply", dir, "--publish");
    const typed = `// Billing\n{ "provider": "Custom", "auth_type": "BEARER", "base_url": "${api.url}/", /* from the vault */\n"token_input": { "token": "\${TOOLBOOTH_SECRET_BILLING}", }, "tools": { "refund": { "permission": "Allow" }, },\n}`;
    const onWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    writeFiles(dir, {
      "billing/connection.json": onWindows(typed),
      "billing/refund.tool.ts": onWindows(REFUND_TOOL),
      "billing/._refund.tool.ts": "\0",
      "README.md": "",
    });
    expect((await runInProcess("apply", dir, "--publish")).stdout.match(/: \w+/g)).toEqual([
      ": unchanged",
      ": unchanged",
    ]);
  });

  test.each([
    ["${HOME}", "in the form"],
    ["${TOOLBOOTH_PASSPHRASE}", "in the form"],
    ["Bearer ${TOOLBOOTH_SECRET_BILLING}", "whole value"],
    ["${TOOLBOOTH_SECRET_UNSET}", "Set the environment variable TOOLBOOTH_SECRET_UNSET"],
  ])("does not read %s", async (token, message) => {
    const { dir, runInProcess, connection } = await setUp();
    writeFiles(dir, { "billing/connection.json": { ...connection, token_input: { token } } });
    expect(await runInProcess("apply", dir)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`connection.json:4:14: .*${message}`),
    });
  });

  test("needs the folder's own passphrase", async () => {
    const { dir, env, runInProcess } = await setUp();
    await runInProcess("apply", dir);
    const withPassphrase = (TOOLBOOTH_PASSPHRASE) =>
      runCommand(["apply", dir, "--publish"], { ...env, TOOLBOOTH_PASSPHRASE });
    expect(await withPassphrase("another passphrase")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: "That passphrase is wrong.\n",
    });
    expect(await withPassphrase("")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining("TOOLBOOTH_PASSPHRASE"),
    });
  });
});

describe("validate", () => {
  test("needs no data folder, passphrase or secret", async () => {
    const { dir } = await setUp();
    const paths = [dir, join(dir, "billing", "connection.json"), join(ROOT, "resources", "demo")];
    expect(await runCommand(["validate", ...paths])).toMatchObject({
      code: 0,
      stdout: "No problems in 5 tools and 3 connections.\n",
    });
  });

  test("exits with 1 if a file has a problem", async () => {
    const { dir } = await setUp({ "billing/refund.tool.ts": "const tool =" });
    expect(await runCommand(["validate", dir])).toMatchObject({ code: 1, stdout: expect.stringContaining("found.") });
  });

  test.each([
    [{ "billing/bad.tool.ts": toolSource("bad", "  fetch('/');") }, "bad.tool.ts:5:3: fetch is not available"],
    [{ "billing/twin.tool.ts": REFUND_TOOL }, "refund.tool.ts has the same name"],
    [{ "billing/refund.tool.ts": Buffer.from(`\uFEFF${REFUND_TOOL}`, "utf16le") }, "Save it as UTF-8"],
    [
      { "billing/connection.json": '{\n  "base_url": "https://a.example"\n  "tools": {}\n}' },
      "connection.json:3:3: This is not valid JSON: comma expected",
    ],
    [
      { "billing/connection.json": '{ "base_url": "https://a.example",\n"base_url": "https://b.example" }' },
      'connection.json:2:1: "base_url" is given twice',
    ],
    [{ "billing/connection.json": { base_url: "http://a.example" } }, "connection.json:2:15: base_url: Use https://"],
    [
      { "billing/connection.json": { base_url: "https://a.example", prodution: true } },
      "connection.json:3:16: prodution: There is no such field",
    ],
    [
      { "billing/connection.json": { base_url: "https://a.example", tools: { refnud: { permission: "deny" } } } },
      "tools.refnud: No tool file",
    ],
  ])("names the file, the place and the cause (%#)", async (files, message) => {
    const { dir } = await setUp(files);
    const { code, stdout, stderr } = await runCommandInProcess(["validate", dir]);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(message)]);
  });
});

test.each(
  [["frobnicate"], ["validate"], ["serve", "--port", "http"], ["agent", "add", "A"], ["agent"]].map((args) => [args]),
)("wrong usage exits with 2: %j", async (args) => {
  expect((await runCommand(args)).code).toBe(2);
});

test("--version prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(await runCommand(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
});

describe("serve", () => {
  test("refuses a folder that is being served, and a port that is taken", async () => {
    const { api, run, serve } = await setUp();
    expect(await run("serve", "--port", new URL(api.url).port)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("is in use"),
    });
    await serve();
    expect(await run("serve", "--port", "0")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already serving"),
    });
  });

  test("gives a program with no passphrase only the UI's files", async () => {
    const { uiUrl } = await (await setUp()).serve();
    const page = await fetch(uiUrl, { headers: { range: "bytes=5-2" } });
    expect([page.status, page.headers.get("content-security-policy")]).toEqual([
      200,
      expect.stringContaining("default-src 'none'"),
    ]);

    const apiUrl = `${uiUrl.replace("http", "ws")}api`;
    await expect(once(new WebSocket(apiUrl, { origin: "http://127.0.0.1:1" }), "open")).rejects.toThrow("403");
    const socket = new WebSocket(apiUrl);
    onTestFinished(() => socket.terminate());
    await once(socket, "open");
    const open = ["session.status", "session.unlock", "session.resume"];
    const guarded = Object.entries(apiRouter._def.procedures).filter(([path]) => !open.includes(path));
    expect(guarded.length).toBeGreaterThan(30);
    for (const [path, { _def }] of guarded) {
      socket.send(JSON.stringify({ id: 1, type: _def.type, path }));
      expect([path, JSON.parse((await once(socket, "message"))[0]).failure]).toEqual([
        path,
        { code: "locked", message: "Sign in first." },
      ]);
    }
  });

  test("killed during a write, it leaves no process behind, and the log says what was in flight", async () => {
    const { api, dir, env, runInProcess, serve, addAgent } = await setUp({
      "billing/refund.tool.ts": toolSource("refund", 'http.request({ method: "POST", path: "/" }); for (;;);'),
    });
    await runInProcess("apply", dir, "--publish");
    const [token, server] = [await addAgent(), await serve()];
    api.answer = () => undefined;
    (await connect(server, token)).call("refund").catch(() => undefined);
    await until(() => api.requests.length === 1);
    const processes = descendantsOf(server.child.pid);
    expect(sandboxesOf(server.child.pid)).not.toEqual([]);

    await server.stop("SIGKILL");
    await until(() => survivorsAmong(processes).length === 0);
    await serve();
    const { log, close } = createCore(env.TOOLBOOTH_DATA_DIR);
    onTestFinished(close);
    expect(log.get(log.list({ limit: 1 })[0].id)).toMatchObject({
      status: "interrupted",
      details: { exchanges: [{ fate: "sending" }] },
    });
  });
});

test("with no display, the demo says so, plays its agent, and cleans up when closed", async () => {
  const { root } = await setUp();
  const demo = startCommand(["demo"], { TMPDIR: root });
  onTestFinished(() => demo.stop());
  await demo.printed(/waiting for you/);
  expect(demo.output.stdout).toMatch(
    /^There is no display, so .* browser instead\.\n[^]*#code=[^]*Charged twice for the same order/,
  );
  expect(filesContaining(root, "refund_order")).not.toEqual([]);
  expect((await demo.stop("SIGINT")).code).toBe(0);
  expect(filesContaining(root, "refund_order")).toEqual([]);
});
