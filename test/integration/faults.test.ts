import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { createBrotliCompress, createGzip } from "node:zlib";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { messageOf } from "../../main/support/refusal.ts";
import { json, SECRET } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { PASSPHRASE, runCommand, startServe } from "../support/command.ts";
import { filesContaining, makeTempDir, removeDir } from "../support/files.ts";
import { plainClient } from "../support/plain-client.ts";
import { openReleasedData } from "../support/released-data.ts";
import { httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";
import { signInAt } from "../support/window-api.ts";

async function ownApp(starting = Toolbooth.start()) {
  const app = await starting;
  onTestFinished(() => app.dispose());
  return app;
}

const envFor = ({ dataDir }) => ({ TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE });

describe("the database", () => {
  test.each([
    ["is full", "max_page_count = 1", "max_page_count = 1000000"],
    ["may not write", "query_only = ON", "query_only = OFF"],
  ])(
    "that %s stops calls and saves in plain words, loses nothing, and works again afterwards",
    async (words, fault, repair) => {
      const app = await ownApp();
      const { call, api, connection, tool, client } = await app.setUp(REFUND_TOOL.replace(',"maxLength":500', ""));
      const large = "x".repeat(60_000);
      const ui = app.windowApi();
      const save = () => app.save(connection, `${REFUND_TOOL}// ${large}`, tool.id);

      app.core.store.database.pragma(fault);
      expect(await call({ amount: 1, note: large })).toMatchObject({
        isError: true,
        text: expect.stringContaining(words),
      });
      expect((await call({ note: large })).text).toContain('"amount" is required');
      await expect(save().catch(messageOf)).resolves.toContain(words);
      expect([api.requests, await client.toolNames(), await ui.tools.list()]).toMatchObject([
        [],
        { length: 1 },
        [{ latestRevision: 1 }],
      ]);

      app.core.store.database.pragma(repair);
      expect([(await call({ amount: 1 })).isError, (await save()).latestRevision]).toEqual([false, 2]);
    },
  );

  test.each([
    ["its start", () => 0],
    ["its tables", () => 4096],
  ])("with %s overwritten is named as damaged, and left as it is", async (_, start) => {
    const app = await ownApp();
    await app.setUp(REFUND_TOOL);
    await app.stop();
    const path = join(app.dataDir, "toolbooth.db");
    const damaged = readFileSync(path).fill(0x55, start(), start() + 40_000);
    writeFileSync(path, damaged);
    for (const command of [
      ["serve", "--port", "0"],
      ["agent", "list"],
    ]) {
      expect(await runCommand(command, envFor(app))).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/is damaged.*backup/),
      });
    }
    expect(readFileSync(path).equals(damaged)).toBe(true);
  });

  test.each([1, 2])("of format %i is copied before it is migrated, until a secret is destroyed", async (format) => {
    const { dataDir, core } = await ownApp(openReleasedData(`format-${format}.sql`));
    const path = join(dataDir, `toolbooth-format-${format}.db`);
    const copy = new Sqlite(path);
    expect([
      copy.pragma("user_version", { simple: true }),
      copy.prepare("SELECT * FROM connections").all().length,
    ]).toEqual([format, 2]);
    copy.close();
    expect(statSync(path).mode & 0o077).toBe(0);

    const [{ id, version }] = core.connections.all();
    core.connections.delete(id, version);
    expect(existsSync(path)).toBe(false);
  });
});

describe("a provider", () => {
  const WRITE = httpTool({ endpoint: "/a", timeout_ms: 1000 });

  test("that never answers a write ends the call at its limit, with the outcome unknown", async () => {
    const { api, call } = await (await ownApp()).setUp(WRITE);
    api.answer = () => undefined;
    holdClock();
    const result = call();
    await until(() => api.requests.length === 1);
    vi.advanceTimersByTime(1000);
    expect((await result).text).toMatch(/limit of 1 s[^]*Outcome unknown for POST \/a/);
  });

  test.each([
    ["gzip", createGzip],
    ["br", () => createBrotliCompress({ params: { 1: 1 } })],
  ])("that sends endless zeros as %s is cut off at the limit", async (encoding, compress) => {
    const { api, call } = await (await ownApp()).setUp(httpTool({ method: "GET", endpoint: "/a" }));
    const cutOff = Promise.withResolvers();
    api.answer = (_request, response) => {
      const zeros = new Readable({ read: () => zeros.push(Buffer.alloc(2 ** 20)) });
      zeros.pipe(compress()).pipe(response.writeHead(200, { "content-encoding": encoding }));
      response.on("close", () => cutOff.resolve(zeros.destroy()));
    };
    expect((await call()).text).toContain("larger than 1 MiB");
    await cutOff.promise;
  });
});

describe("a backup", () => {
  async function backedUp() {
    const app = await ownApp();
    const made = await app.setUp(toolSource("ping", 'return "pong";'));
    const dir = makeTempDir();
    onTestFinished(() => removeDir(dir));
    const path = join(dir, "backup.db");
    await app.windowApi().backups.create({ path });
    return { app, dir, path, ...made };
  }

  test("is one private file with no secret, and restores on another computer, paused", async () => {
    const { dir, path, agent, name } = await backedUp();
    expect([readdirSync(dir), statSync(path).mode & 0o077, filesContaining(dir, SECRET)]).toEqual([
      ["backup.db"],
      0,
      [],
    ]);

    const dataDir = join(dir, "other");
    const other = await startServe({ TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: "another passphrase" });
    onTestFinished(() => other.stop());
    await (
      await signInAt(other.uiUrl, "another passphrase")
    ).mutate("backups.restore", { path, passphrase: PASSPHRASE });
    const { mcpUrl, uiUrl } = JSON.parse((await other.printed(/^.*\n(.*)\n/))[1]);

    const client = plainClient(mcpUrl, agent.token);
    expect((await client.call(name, {})).text).toContain("paused");
    const ui = await signInAt(uiUrl, "another passphrase");
    await ui.mutate("settings.setPaused", false);
    expect((await client.call(name, {})).text).toBe('"pong"');
    expect(readdirSync(dataDir).filter((file) => /restor/.test(file))).toEqual([
      expect.stringMatching(/^toolbooth-before-restore-\d+\.db$/),
    ]);
    ui.close();
    client.close();
  });

  test("can be a copy of a data folder that was in use", async () => {
    const { app, dir, connection } = await backedUp();
    for (const name of ["toolbooth.db", "toolbooth.db-wal"]) execFileSync("cp", [join(app.dataDir, name), dir]);
    const other = await ownApp();
    const restarting = Promise.withResolvers();
    await other
      .windowApi({ restartWith: restarting.resolve })
      .backups.restore({ path: join(dir, "toolbooth.db"), passphrase: PASSPHRASE });
    await other.stop();
    await (await restarting.promise).finish();
    await other.restart();
    expect(other.core.connections.all().map(({ id }) => id)).toEqual([connection.id]);
  });

  test("that is damaged, newer, missing or given the wrong passphrase replaces nothing", async () => {
    const { app, dir, path } = await backedUp();
    const restorations = [];
    const ui = app.windowApi({ restartWith: (restoration) => restorations.push(restoration) });
    const restore = (file, passphrase = PASSPHRASE) => ui.backups.restore({ path: join(dir, file), passphrase });
    writeFileSync(join(dir, "cut.db"), readFileSync(path).subarray(0, 30_000));
    writeFileSync(join(dir, "empty.db"), "");

    await expect(restore("backup.db", "not the passphrase")).rejects.toThrow("passphrase is wrong");
    for (const file of ["cut.db", "empty.db"])
      await expect(restore(file)).rejects.toThrow("not a backup of Toolbooth, or it is damaged");
    await expect(restore("none.db")).rejects.toThrow("none.db does not exist");
    new Sqlite(path).exec("PRAGMA user_version = 999").close();
    await expect(restore("backup.db")).rejects.toThrow("newer Toolbooth");
    await expect(ui.backups.create({ path: join(app.dataDir, "toolbooth.db") })).rejects.toThrow("the database itself");
    await expect(ui.backups.create({ path })).rejects.toThrow("That file exists");
    await expect(ui.backups.create({ path: join(dir, "none", "b.db") })).rejects.toThrow(
      "its directory does not exist",
    );
    expect([
      restorations,
      readdirSync(app.dataDir).filter((file) => /restor/.test(file)),
      existsSync(join(dir, "none")),
    ]).toEqual([[], [], false]);
  });
});

describe("overload", () => {
  const SLOW = toolSource("slow", 'return (await http.request({ path: "/" + input.id })).data;', {
    properties: { id: { type: "string" } },
  });

  test("queues an agent's calls behind its own, lets others pass and take turns, and then refuses", async () => {
    const app = await ownApp();
    const { api, connection, agent, name } = await app.setUp(SLOW);
    const held = [];
    api.answer = ({ url }, response) => held.push({ url, release: () => json(response, url) });
    const [greedy, modest] = [agent, app.addAgent({ connectionIds: [connection.id] })].map(({ token }) =>
      plainClient(app.mcpUrl, token),
    );
    const flood = Array.from({ length: 257 }, (_, index) => greedy.call(name, { id: `greedy-${index}` }));

    expect((await Promise.race(flood)).text).toMatch(/256 calls under way.*Nothing was sent/);
    await until(() => held.length === 32);
    const own = ["a", "b", "c"].map((id) => modest.call(name, { id: `modest-${id}` }));
    await until(() => held.length === 33 && app.core.log.list({ status: "open", limit: 300 }).length === 259);
    expect(held[32].url).toContain("modest");

    for (const { release } of held.slice(0, 5)) release();
    await until(() => held.length === 37);
    expect(held.slice(33).filter(({ url }) => url.includes("modest"))).toHaveLength(2);

    api.answer = ({ url }, response) => json(response, url);
    for (const { release } of held.slice(5)) release();
    expect((await Promise.all([...flood, ...own])).filter(({ isError }) => isError)).toHaveLength(1);
    for (const client of [greedy, modest]) client.close();
  });
});

test("after a restart, the repeat of a write whose result nobody heard is told of it, once", async () => {
  const app = await ownApp();
  const { api, call, agent, name } = await app.setUp(REFUND_TOOL);
  await call({ amount: 1 });
  const [leaving, { answer }] = [new AbortController(), api];
  api.answer = async (...exchange) => {
    leaving.abort();
    await until(() => app.callsOf(agent)[1].details.events.some(({ text }) => text.includes("runs on")));
    answer(...exchange);
  };
  await expect(call({ amount: 2 }, { signal: leaving.signal })).rejects.toThrow("abort");
  await until(() => app.callsOf(agent)[1].status === "succeeded");
  api.answer = answer;
  await app.restart();

  const client = await app.connect(agent);
  expect((await client.call(name, { amount: 2 })).text).toMatch(
    /did not run again[^]*POST \/refunds[^]*"refundId":"1"/,
  );
  expect(api.requests).toHaveLength(2);
  for (const amount of [1, 2]) expect((await client.call(name, { amount })).isError).toBe(false);
});
