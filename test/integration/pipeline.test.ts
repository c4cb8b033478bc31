import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { CALL_POLICIES } from "../../main/execution/pipeline/authorization.ts";
import { CALL_STAGES, REQUEST_STAGES } from "../../main/execution/pipeline/pipeline.ts";
import { playgroundAgent } from "../../main/playground/agent.ts";
import { callTool } from "../../main/playground/call-tool.ts";
import { startUpstream, upstreamTool } from "../fakes/upstream.ts";
import { httpTool, REFUND_TOOL } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();

/** Has the effect of one more line in the list, until the test ends. */
function insertInto(list, index, item) {
  list.splice(index, 0, item);
  onTestFinished(() => void list.splice(list.indexOf(item), 1));
}

test("an added stage runs for every kind of call, and for each request of those calls", async () => {
  const { connection, agent, client, call, name } = await app.setUp(REFUND_TOOL);
  const { tool_prefix: prefix } = connection.settings;
  await app.publish(connection, httpTool({ method: "GET", endpoint: "/orders" }), { permission: "allow" });
  app.updateAgent(agent, { proposeConnectionIds: [connection.id] });
  const upstream = await startUpstream([upstreamTool("search")]);
  onTestFinished(upstream.close);
  const server = await app.setUpServer({ base_url: upstream.url });
  const runInEditor = (mode) =>
    app.windowApi().tools.run({
      toolId: randomUUID(),
      connectionId: connection.id,
      kind: "code",
      source: REFUND_TOOL,
      argumentsJson: '{ "amount": 1 }',
      mode,
      replies: [{ status: "200", body: '{ "id": "typed" }' }],
    });

  const observed = [];
  insertInto(CALL_STAGES, 1, async ({ principal, tool, mode }, next) => {
    const outcome = await next();
    observed.push(`${principal.type}, ${tool.origin}, ${mode}: ${outcome.status}`);
    return { ...outcome, result: { ...outcome.result, text: "Replaced.", content: undefined } };
  });
  insertInto(REQUEST_STAGES, 0, (request, _call, next) => {
    observed.push(request.description.method);
    return next();
  });

  const playground = { agent: playgroundAgent({ connectionIds: [connection.id] }), stop: new AbortController().signal };
  const results = [
    await call({ amount: 1 }),
    await client.call(`${prefix}send`),
    await server.call("search"),
    await client.call("toolbooth_read_guide", { connection: connection.key }),
    await callTool(app.core, { toolName: name, input: { amount: 1 } }, playground),
    (await runInEditor("real")).result,
    (await runInEditor("dry")).result,
    (await runInEditor("offline")).result,
  ];
  expect(results.map(({ text }) => text)).toEqual(Array(8).fill("Replaced."));
  expect(observed).toEqual(
    [
      ["POST", "agent, published, live: succeeded"],
      ["GET", "agent, published, live: succeeded"],
      ["CALL", "agent, published, live: succeeded"],
      ["agent, built-in, live: succeeded"],
      ["POST", "playground, published, live: succeeded"],
      ["POST", "administrator, draft, live: succeeded"],
      ["POST", "administrator, draft, dry-run: succeeded"],
      ["POST", "administrator, draft, offline: succeeded"],
    ].flat(),
  );
});

test("no stage that can wait follows reauthorization, and nothing is decided on unvalidated input", () => {
  expect(REQUEST_STAGES.slice(-2).map(({ name }) => name)).toEqual(["reauthorize", "journalWrite"]);
  const order = ["audit", "validateInput", "decide", "openLogEntry", "awaitCallApproval"];
  expect(CALL_STAGES.map(({ name }) => name).filter((name) => order.includes(name))).toEqual(order);
});

test("a stage that throws ends its call with a logged failure, and sends nothing", async () => {
  const { call, agent, api } = await app.setUp(REFUND_TOOL);
  insertInto(CALL_STAGES, CALL_STAGES.length, () => expect.unreachable("Broken stage"));
  expect(await call({ amount: 1 })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/Broken stage.*Nothing was sent/),
  });
  expect([app.callsOf(agent), api.requests]).toMatchObject([[{ status: "failed" }], []]);
});

test.each([
  ["allow", "allow", "succeeded", "Allow: example"],
  ["allow", "ask", "waiting", "Ask: example"],
  ["ask", "allow", "waiting", "Ask: set on the connection"],
  ["allow", "deny", "refused", undefined],
  ["ask", "deny", "refused", undefined],
])("the strictest policy wins: a tool at %s and a policy that says %s", async (permission, added, status, event) => {
  const { call, agent } = await app.setUp(REFUND_TOOL, { permission });
  insertInto(CALL_POLICIES, 0, () => ({ permission: added, reason: "example", message: "Not today." }));
  const result = call({ amount: 1 });
  await expect.poll(() => app.callsOf(agent)[0]?.status).toBe(status);
  expect(app.callsOf(agent)[0].details.events[0]?.text).toBe(event);
  for (const { id } of app.promptsOf(agent)) app.core.approvals.approve(id);
  expect((await result).text).toBe(added === "deny" ? "Not today. Nothing was sent." : '{"refundId":"1"}');
});
