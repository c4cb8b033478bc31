import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { json } from "../fakes/api.ts";
import { CLOSE_TICKET_TOOL, REFUND_TOOL } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

async function startApp() {
  const app = await Toolbooth.start();
  onTestFinished(() => app.dispose());
  return app;
}

function readLog(app, filter = {}) {
  app.core.logIndex.catchUp(Infinity);
  const entries = app.core.log.list({ callsOnly: true, limit: 50, ...filter }).toReversed();
  const totals = app.core.log.totals(0, 1e9);
  return { entries, totals };
}

const runInEditor = (app, { connection, tool }, mode, replies = []) =>
  app.windowApi().tools.run({
    toolId: tool.id,
    connectionId: connection.id,
    kind: "code",
    source: REFUND_TOOL,
    argumentsJson: '{ "amount": 1 }',
    mode,
    replies,
  });

test("a call that wrote and was then denied shows that it wrote, and counts as run", async () => {
  const app = await startApp();
  const { call, agent, tool } = await app.setUp(CLOSE_TICKET_TOOL, { permission: "ask" });
  app.configure(tool, { askAt: "write" });
  const result = call({ id: 7 });
  app.core.approvals.approve((await app.promptOf(agent)).id);
  app.core.approvals.deny((await app.promptOf(agent, { earlierWrites: ["POST /notes"] })).id, "");
  await result;
  expect(readLog(app)).toMatchObject({
    entries: [{ status: "denied", isPartial: true, isError: false }],
    totals: [{ calls: 1, errors: 0, partial: 1, timed: 1 }],
  });
});

test("denials, dry runs and waits that quitting ends are not errors, and a failure is", async () => {
  const app = await startApp();
  const fixture = await app.setUp(REFUND_TOOL, { permission: "ask" });
  const { call, agent, api } = fixture;
  const denied = call({ amount: 1 });
  app.core.approvals.deny((await app.promptOf(agent)).id, "");
  await denied;
  await runInEditor(app, fixture, "dry");
  await runInEditor(app, fixture, "dry", [{ status: "422", body: "{}" }]);
  api.answer = (_, response) => json(response, {}, 422);
  await runInEditor(app, fixture, "real");
  void call({ amount: 2 });
  await app.promptOf(agent);
  await app.restart();

  const { entries, totals } = readLog(app);
  expect(entries.map(({ status, isError }) => [status, isError])).toEqual([
    ["denied", false],
    ["cancelled", false],
    ["failed", false],
    ["failed", true],
    ["interrupted", false],
  ]);
  expect(totals).toMatchObject([{ calls: 5, errors: 1, partial: 0 }]);
  expect(readLog(app, { status: "failed" }).entries).toEqual([entries[3]]);
});

test("an agent's call is remembered however many editor runs follow it", async () => {
  const app = await startApp();
  const fixture = await app.setUp(REFUND_TOOL);
  const { hasAgentCall } = app.windowApi().activity;
  await runInEditor(app, fixture, "dry");
  expect(await hasAgentCall()).toBe(false);
  await fixture.call({ amount: 1 });
  for (let count = 0; count < 9; count += 1) await runInEditor(app, { ...fixture, tool: { id: randomUUID() } }, "dry");
  expect(await hasAgentCall()).toBe(true);
});

test("removed agents, connections and tools can still be chosen as filters", async () => {
  const app = await startApp();
  const { agent, connection, tool, name, call } = await app.setUp(REFUND_TOOL);
  await call({ amount: 1 });
  app.core.agents.delete(agent.id);
  app.core.tools.delete(tool.id, tool.version);
  app.core.connections.delete(connection.id, connection.version);
  expect(readLog(app, { agentId: agent.id, connectionId: connection.id, toolId: tool.id }).entries).toHaveLength(1);
  expect(await app.windowApi().activity.removedSubjects()).toEqual({
    agents: [{ id: agent.id, name: agent.name }],
    connections: [{ id: connection.id, name: connection.settings.account_alias }],
    tools: [{ id: tool.id, name }],
  });
});
