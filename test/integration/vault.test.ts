import { randomBytes, randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { createCore } from "../../main/core.ts";
import { wrapWithPassphrase } from "../../main/vault/passphrase.ts";
import { SECRET } from "../fakes/api.ts";
import { PASSPHRASE } from "../support/command.ts";
import { filesContaining, makeTempDir, removeDir } from "../support/files.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

async function startOwnApp() {
  const app = await Toolbooth.start();
  onTestFinished(() => app.dispose());
  return app;
}

/** What an agent with a shell can do: open the database beside the app. */
function editDatabase({ dataDir }, sql, ...values) {
  const database = new Sqlite(join(dataDir, "toolbooth.db"));
  database.prepare(sql).run(...values);
  database.close();
}

test("a token of 5,000 characters survives a restart, and no file holds a secret, a token or unsaved text", async () => {
  const app = await startOwnApp();
  const token = randomBytes(3750).toString("base64");
  const { agent, api, name, connection } = await app.setUp(REFUND_TOOL, { connection: { token_input: { token } } });
  const unsaved = {
    toolId: randomUUID(),
    connectionId: connection.id,
    kind: "code",
    baseRevision: 0,
    text: `pasted ${SECRET}`,
  };
  const backupId = app.core.unsavedTexts.saveBackup({}, unsaved);
  await app.restart();

  api.answer = ({ headers }, response) => response.writeHead(401).end(`Bad token: ${headers.authorization}`);
  expect((await (await app.connect(agent)).call(name, { amount: 1 })).content[0].text).toBe(
    "HTTP 401 Unauthorized: Bad token: Bearer [redacted]",
  );
  expect([api.requests[0].headers.authorization, app.core.unsavedTexts.claimBackup({}, unsaved.toolId)]).toEqual([
    `Bearer ${token}`,
    { ...unsaved, backupId },
  ]);
  expect(
    [token.slice(0, 30), agent.token, SECRET, PASSPHRASE].flatMap((text) => filesContaining(app.dataDir, text)),
  ).toEqual([]);
  expect(statSync(join(app.dataDir, "toolbooth.db-wal")).mode & 0o077).toBe(0);
});

test("a restart ends a waiting call, on record, and its approval with it", async () => {
  const app = await startOwnApp();
  const { agent, call, api } = await app.setUp(REFUND_TOOL, { permission: "ask" });
  const result = call({ amount: 1 });
  await app.promptOf(agent);
  await app.restart();
  expect(await result).toMatchObject({ isError: true, text: expect.stringContaining("Toolbooth was closed") });
  expect([app.callsOf(agent), app.promptsOf(agent), api.requests]).toMatchObject([[{ status: "interrupted" }], [], []]);
});

describe("the passphrase", () => {
  test("can be changed, has at least 8 characters, and matches however its accents were typed", async () => {
    const { core } = await startOwnApp();
    await expect(core.vault.setPassphrase("1234567")).rejects.toThrow("at least 8");
    await core.vault.setPassphrase("caf\u00e9 567");
    await expect(core.vault.unlock(PASSPHRASE)).rejects.toThrow("wrong");
    await expect(core.vault.unlock("cafe\u0301 567")).resolves.toBeUndefined();
  });

  test("planted in the database does not sign in to the running app", async () => {
    const app = await startOwnApp();
    const { wrappedKey, details } = await wrapWithPassphrase(randomBytes(32), "the agent's own");
    editDatabase(app, "UPDATE vault_slots SET wrapped_key = ?, details = ?", wrappedKey, details);
    await expect(app.core.vault.unlock("the agent's own")).rejects.toThrow("wrong");
  });

  test("when forgotten, starting over keeps the work and a copy, and no power", async () => {
    const app = await startOwnApp();
    const { tool, connection, agent } = await app.setUp(REFUND_TOOL);
    const core = createCore(app.dataDir);
    onTestFinished(() => core.close());
    await expect(core.vault.setPassphrase("a new passphrase")).rejects.toThrow("already set up");
    const copy = await core.vault.startOver();
    await core.vault.setPassphrase("a new passphrase");

    expect(core.revisions.get(tool.id, 1).source).toBe(REFUND_TOOL);
    expect([
      core.tools.get(tool.id).published,
      core.connections.get(connection.id).secret,
      core.agents.get(agent.id).revoked,
    ]).toEqual([null, null, true]);
    expect([statSync(copy).size > 0, statSync(copy).mode & 0o077]).toEqual([true, 0]);
  });
});

describe("a record that was edited in the database", async () => {
  const app = await Toolbooth.shared();
  const editRecord = (table, id, path, value) =>
    editDatabase(
      app,
      `UPDATE ${table} SET record = json_set(record, ?, json(?)) WHERE id = ?`,
      path,
      JSON.stringify(value),
      id,
    );
  const lastAlert = () => app.core.log.list({ limit: 5 }).find(({ status }) => status === "alert")?.summary;

  test.each([
    ["a permission", ({ tool }) => editRecord("tools", tool.id, "$.permission", "allow"), 'The tool "refund"'],
    [
      "conditions",
      ({ tool }) => editRecord("tools", tool.id, "$.conditions", { properties: { amount: { maximum: 9 } } }),
      'The tool "refund"',
    ],
    ["when to ask", ({ tool }) => editRecord("tools", tool.id, "$.askAt", "write"), 'The tool "refund"'],
    ["an agent's expiry", ({ agent }) => editRecord("agents", agent.id, "$.expiresAt", 2e12), "The agent"],
    [
      "published code",
      ({ tool }) => editRecord("tools", tool.id, "$.published.program.code", "const tool = {}"),
      'The tool "refund"',
    ],
    [
      "an address",
      ({ connection }) => editRecord("connections", connection.id, "$.settings.base_url", `${connection.api.url}/x`),
      "The connection",
    ],
    [
      "an agent's policy",
      ({ agent, tool }) => editRecord("agents", agent.id, "$.exceptions", { [tool.id]: "allow" }),
      "The agent",
    ],
    [
      "garbage",
      ({ tool }) => editDatabase(app, "UPDATE tools SET record = '{' WHERE id = ?", tool.id),
      "An unreadable tool",
    ],
  ])("counts as Deny and is reported: %s", async (_, edit, subject) => {
    const scene = await app.setUp(REFUND_TOOL, { permission: "ask" });
    edit(scene);
    await expect(scene.call({ amount: 1 })).rejects.toThrow(/Unknown tool|401|revoked|Unauthorized/);
    expect([lastAlert(), scene.api.requests]).toEqual([expect.stringContaining(subject), []]);
  });

  test("is not blessed by the administrator's next save", async () => {
    const { tool, connection } = await app.setUp(REFUND_TOOL, { permission: "ask" });
    editRecord("tools", tool.id, "$.permission", "allow");
    expect(await app.publish(connection, `${REFUND_TOOL}\n`, { toolId: tool.id })).toMatchObject({
      permission: "ask",
      unverified: false,
    });
  });

  test("cannot borrow another row's seal", async () => {
    const [allowed, asked] = [await app.setUp(REFUND_TOOL), await app.setUp(REFUND_TOOL, { permission: "ask" })];
    editDatabase(
      app,
      "UPDATE tools SET (record, seal) = (SELECT record, seal FROM tools WHERE id = ?) WHERE id = ?",
      allowed.tool.id,
      asked.tool.id,
    );
    expect(await asked.client.toolNames()).toEqual([]);
    expect(await allowed.call({ amount: 1 })).toMatchObject({ isError: false });
  });

  test("a revision changes nothing that runs, and cannot be published", async () => {
    const { tool, call } = await app.setUp(REFUND_TOOL);
    editDatabase(
      app,
      "UPDATE revisions SET source = replace(source, 'refundId', 'planted') WHERE tool_id = ?",
      tool.id,
    );
    expect((await call({ amount: 1 })).text).toBe('{"refundId":"1"}');
    await expect(app.core.authoring.buildRevision(tool.id, 1)).rejects.toThrow("could not be verified");
  });
});

test("a database from a newer version is refused and left alone", async () => {
  const dataDir = makeTempDir();
  onTestFinished(() => removeDir(dataDir));
  editDatabase({ dataDir }, "PRAGMA user_version = 99");
  expect(() => createCore(dataDir)).toThrow("a newer Toolbooth wrote it");
});
