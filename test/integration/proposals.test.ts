import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SECRET } from "../fakes/api.ts";
import { until } from "../support/clock.ts";
import { filesContaining, makeTempDir, removeDir } from "../support/files.ts";
import { httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const NAMES = ["toolbooth_read_guide", "toolbooth_validate_tool", "toolbooth_propose_tool"];

async function setUp() {
  const made = await app.setUp(REFUND_TOOL);
  const { connection, agent, client } = made;
  app.updateAgent(agent, { proposeConnectionIds: [connection.id] });
  const send = (name) => (source, more) =>
    client.call(name, { connection: connection.key, kind: source.startsWith("{") ? "http" : "code", source, ...more });
  const drafts = () => app.core.tools.ofConnection(connection.id).filter(({ proposedBy }) => proposedBy);
  return { ...made, drafts, validate: send(NAMES[1]), propose: send(NAMES[2]) };
}

test("only an agent that is granted propose has the tools, and only for those connections", async () => {
  const [plain, own] = [await app.setUp(REFUND_TOOL), await setUp()];
  expect(await plain.client.toolNames()).toEqual([plain.name]);
  await expect(plain.client.call(NAMES[0], { connection: plain.connection.key })).rejects.toThrow("Unknown tool");
  expect(await own.client.toolNames()).toEqual([own.name, ...NAMES]);
  expect(await own.propose(REFUND_TOOL, { connection: plain.connection.key })).toMatchObject({ isError: true });
  expect(app.core.tools.ofConnection(plain.connection.id)).toHaveLength(1);
});

test("an agent reads the guide, repairs its source and proposes it; published, it is at Ask", async () => {
  const { client, connection, agent, api, validate, propose, drafts } = await setUp();
  const guide = await client.call(NAMES[0], { connection: connection.key });
  expect([guide.text.includes("defineConnectionTool"), guide.text.includes(SECRET)]).toEqual([true, false]);

  const bad = toolSource("notes", "return fetch('/notes');");
  expect(JSON.parse((await validate(bad)).text)).toMatchObject({
    valid: false,
    problems: [expect.stringMatching(/^Line 5.*fetch/)],
  });
  expect(await propose(bad)).toMatchObject({ isError: true, text: expect.stringContaining("Nothing was saved") });
  const good = toolSource("notes", 'await http.request({ method: "POST", path: "/notes" });');
  expect(JSON.parse((await propose(good)).text).draft).toBe("notes");
  await propose(good.replaceAll("\n", "\r\n"));

  expect(drafts()).toMatchObject([{ published: null, proposedBy: { name: agent.name } }]);
  const name = `${connection.settings.tool_prefix}notes`;
  await expect(client.call(name, {})).rejects.toThrow("Unknown tool");
  expect(app.core.log.list({ agentId: agent.id, status: "changes", limit: 1 })).toMatchObject([
    { actor: agent.name, summary: "Proposed a draft" },
  ]);
  const entry = app.callsOf(agent).find(({ summary }) => summary.startsWith("Nothing was saved"));
  expect(JSON.parse(app.core.log.get(entry.id).arguments)).toEqual({
    connection: connection.key,
    kind: "code",
    source: `(${bad.length} characters)`,
  });

  await app.publishSaved(drafts()[0]);
  const call = client.call(name, {});
  const prompt = await app.promptOf(agent);
  expect(api.requests).toEqual([]);
  await app.windowApi().approvals.deny({ id: prompt.id, reason: "" });
  expect((await call).isError).toBe(true);
});

test("a proposal overwrites nothing, and stays out of exports until it is reviewed", async () => {
  const { propose, tool, call, connection, drafts } = await setUp();
  await propose(toolSource("refund", 'return "mine";', { properties: { amount: { type: "number" } } }));
  expect(app.core.tools.get(tool.id)).toEqual(tool);
  expect((await call({ amount: 1 })).text).toBe('{"refundId":"1"}');

  const copy = { id: drafts()[0].id, connectionId: (await app.addConnection()).id };
  await expect(app.windowApi().tools.copy(copy)).rejects.toThrow("An agent proposed this");

  const path = makeTempDir();
  onTestFinished(() => removeDir(path));
  await app.windowApi().folders.export({ path, force: false });
  expect(readdirSync(join(path, connection.key)).sort()).toEqual(["connection.json", "refund.tool.ts"]);
});

test("a source with a secret in it is refused, and reaches no file", async () => {
  const { propose, drafts } = await setUp();
  const secret = "pasted-9f8e7d6c5b4a";
  const { text } = await propose(httpTool({ endpoint: "/a", headers: { Authorization: `Bearer ${secret}` } }));
  expect([text.includes("looks like a secret"), drafts(), filesContaining(app.dataDir, secret)]).toEqual([
    true,
    [],
    [],
  ]);
});

test("the pause, the limit of waiting drafts and a lost grant all stop it, and the client is told", async () => {
  const { propose, agent, drafts } = await setUp();
  const named = (name) => httpTool({ endpoint: "/a" }, {}, { name });
  app.core.pause.setPaused(true);
  expect((await propose(named("a"))).text).toContain("paused");
  app.core.pause.setPaused(false);

  const results = await Promise.all(Array.from({ length: 51 }, (_, index) => propose(named(`t${index}`))));
  expect([drafts().length, results.filter(({ text }) => text.includes("wait already")).length]).toEqual([50, 1]);

  let isTold = false;
  await app.connect(agent, "modern", { onToolsChanged: () => (isTold = true) });
  app.updateAgent(agent, { proposeConnectionIds: [] });
  await until(() => isTold);
  await expect(propose(named("b"))).rejects.toThrow("Unknown tool");
});

test("a response that quotes a secret of the vault is masked in the log, and not for the agent", async () => {
  const { propose, agent } = await setUp();
  const secret = "vault_value_8f3a1c";
  await app.addConnection({ token_input: { token: secret } });
  expect(JSON.parse((await propose(toolSource(secret, "return 1;"))).text).draft).toBe(secret);
  app.core.activity.flush();
  expect(JSON.parse(app.callsOf(agent).at(-1).details.result).draft).toBe("[redacted]");
});
