import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serveApi } from "../../main/api/serve-api.ts";
import { Deadline } from "../../main/execution/calls/deadline.ts";
import { Sandboxes } from "../../main/isolation/sandboxes.ts";
import { LIMITS } from "../../main/support/limits.ts";
import { json } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { Gate } from "../support/gate.ts";
import { CLIENT_KINDS } from "../support/mcp-client.ts";
import { plainClient } from "../support/plain-client.ts";
import { sandboxesOf } from "../support/processes.ts";
import { CLOSE_TICKET_TOOL, httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const NO_WRITES = { succeeded: [], outcomeUnknown: [], rejected: [], notSent: [] };
const app = await Toolbooth.shared();

async function startOwnApp() {
  const ownApp = await Toolbooth.start();
  onTestFinished(() => ownApp.dispose());
  return ownApp;
}

/** Holds the responses to POST requests. */
function holdWrites(api, body = { id: "1" }) {
  const gate = new Gate();
  gate.close();
  api.answer = ({ method }, response) =>
    method === "POST" ? gate.pass(() => json(response, body)) : json(response, body);
  return gate;
}

describe("quitting", () => {
  test.each(CLIENT_KINDS)("tells a waiting %s client that nothing was sent", async (kind) => {
    const ownApp = await startOwnApp();
    const { call, agent } = await ownApp.setUp(httpTool({ method: "POST", endpoint: "/a" }), {
      permission: "ask",
      kind,
    });
    const result = call();
    await ownApp.promptOf(agent);
    await ownApp.stop();
    const text = "Toolbooth was closed during this call. Nothing was sent.";
    const structuredContent = { error: text, writes: { ...NO_WRITES, notSent: ["POST /a"] } };
    expect(await result).toMatchObject({ isError: true, text, structuredContent });
  });

  async function startEditorRun() {
    const ownApp = await startOwnApp();
    const { id: connectionId, api } = await ownApp.addConnection();
    const gate = holdWrites(api);
    const window = serveApi(ownApp.service, { kind: "desktop" }, () => undefined);
    const draft = { toolId: randomUUID(), connectionId, kind: "code", source: CLOSE_TICKET_TOOL };
    const input = { ...draft, argumentsJson: '{"id":7}', mode: "real", replies: [] };
    window.receive(JSON.stringify({ type: "mutation", id: 1, path: "tools.run", input }));
    await until(() => gate.heldCount === 1);
    const getEntry = () => ownApp.core.log.list({ callsOnly: true, limit: 1 })[0];
    return { ownApp, api, gate, window, getEntry };
  }

  test("lets an editor run that has written finish, although its window has closed", async () => {
    const { ownApp, api, gate, window, getEntry } = await startEditorRun();
    window.close();
    const restarted = ownApp.restart();
    gate.open();
    await restarted;
    expect([getEntry().status, api.requests.map(({ method }) => method)]).toEqual([
      "succeeded",
      ["GET", "POST", "PUT"],
    ]);
  });

  test("is named as the cause if an editor run outlasts the grace period", async () => {
    const { ownApp, getEntry } = await startEditorRun();
    holdClock();
    const restarted = ownApp.restart();
    vi.advanceTimersByTime(5000);
    await restarted;
    const summary = expect.stringMatching(/^Toolbooth was closed.*Outcome unknown for POST \/notes/);
    expect(getEntry()).toMatchObject({ status: "interrupted", summary });
  });

  test("differs from Stop, which ends an editor run at once", async () => {
    const { api, window, getEntry } = await startEditorRun();
    window.receive(JSON.stringify({ type: "stop", id: 1 }));
    await until(() => getEntry().status === "cancelled");
    expect(api.requests).toHaveLength(2);
  });
});

describe("a sandbox", () => {
  test.each(["SIGKILL", "SIGTERM"])("that gets %s is reported as killed, with what was sent", async (signal) => {
    const knownPids = sandboxesOf(process.pid).map(({ pid }) => pid);
    const { call, api } = await (await startOwnApp()).setUp(CLOSE_TICKET_TOOL);
    const gate = holdWrites(api);
    const result = call({ id: 7 });
    await until(() => gate.heldCount === 1);
    const killedPids = sandboxesOf(process.pid)
      .map(({ pid }) => pid)
      .filter((pid) => !knownPids.includes(pid));
    for (const pid of killedPids) process.kill(pid, signal);
    await until(() => !sandboxesOf(process.pid).some(({ pid }) => killedPids.includes(pid)));
    gate.open();
    expect((await result).text).toMatch(new RegExp(`ended its process \\(${signal}\\)\\.\\n.*succeeded.*POST /notes`));
  });

  test("does not start a job that was aborted just after its admission", async () => {
    const sandboxes = new Sandboxes();
    onTestFinished(() => sandboxes.close());
    const [blocker, late] = [new AbortController(), new AbortController()];
    const code =
      'const tool = defineConnectionTool({ handler: (_, { connection }) => connection.http.request({ path: "/" }) });';
    const run = ({ signal }, onRequest) => {
      const pause = new Deadline();
      pause.start(60_000, () => undefined);
      onTestFinished(() => pause.cancel());
      return sandboxes.run(
        { callerId: "a", connectionId: "c", revisionKey: "r", pause },
        { code, input: "{}", signal, onRequest },
      );
    };
    const blockers = Array.from({ length: 32 }, () => run(blocker, () => new Promise(() => undefined)));
    // The job is admitted when a slot is freed, and starts a microtask later. The abort lands in between.
    const removeListener = late.signal.removeEventListener.bind(late.signal);
    late.signal.removeEventListener = (...parameters) => {
      removeListener(...parameters);
      late.abort();
    };
    const onRequest = vi.fn(() => Promise.resolve('{"head":{},"data":1}'));
    const outcome = run(late, onRequest);
    blocker.abort();
    await Promise.all(blockers);
    expect([await outcome, onRequest.mock.calls]).toEqual([{ type: "cancelled" }, []]);
  });
});

describe.each(CLIENT_KINDS)("for a %s client", (kind) => {
  const SWALLOW = 'await http.request({ method: "POST", path: "/a" }).catch(() => 0); return { id: 1 };';
  async function callWithSchema(outputSchema, body) {
    const extra = `outputSchema: ${JSON.stringify(outputSchema)},`;
    const { call, client, api } = await app.setUp(toolSource("t", body, { extra }), { kind });
    api.answer = (_, response) => response.destroy();
    await client.toolNames();
    return call();
  }

  test("a write of unknown outcome is named in the structured content of a success", async () => {
    expect(await callWithSchema({ type: "object" }, SWALLOW)).toMatchObject({
      isError: false,
      structuredContent: { id: 1, toolboothWarning: expect.stringContaining("Outcome unknown for POST /a") },
    });
  });

  test.each([
    ["a success with a write of unknown outcome", SWALLOW],
    ["a failure", 'await http.request({ method: "POST", path: "/a" }); return { id: 1 };'],
  ])("%s is only text where the output schema has no room for what was sent", async (_, body) => {
    const result = await callWithSchema({ type: "object", properties: { id: {} }, additionalProperties: false }, body);
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining("Outcome unknown for POST /a") });
    expect(result).not.toHaveProperty("structuredContent");
  });
});

test("a result is shaped by the output schema of the revision that ran", async () => {
  const createSource = (outputSchema, value) =>
    toolSource("t", `await http.request({ path: "/" }); return ${value};`, { extra: `outputSchema: ${outputSchema},` });
  const { call, api, connection, tool } = await app.setUp(createSource('{ type: "object" }', "{ n: 1 }"), {
    kind: "legacy",
  });
  api.answer = async (_, response) => {
    await app.publish(connection, createSource('{ type: "array" }', "[1]"), { toolId: tool.id });
    json(response, {});
  };
  expect((await call()).structuredContent).toEqual({ n: 1 });
});

describe("a retry that spells out a default value", () => {
  const SOURCE = REFUND_TOOL.replace('"properties":{', '"properties":{"currency":{"default":"EUR"},');

  test.each([
    [{ amount: 1 }, { amount: 1, currency: "EUR" }],
    [{ amount: 1, currency: "EUR" }, { amount: 1 }],
  ])("joins the pending call: %j, then %j", async (original, retry) => {
    const { call, agent, api } = await app.setUp(SOURCE, { permission: "ask" });
    const caller = new AbortController();
    call(original, { signal: caller.signal }).catch(() => undefined);
    await app.promptOf(agent);
    caller.abort();
    app.core.approvals.approve((await app.promptOf(agent, { parkedUntil: expect.any(Number) })).id);
    expect([(await call(retry)).isError, api.requests.length, app.callsOf(agent).length]).toEqual([false, 1, 1]);
  });

  test("is recognized after a restart", async () => {
    const ownApp = await startOwnApp();
    const { agent, api, name } = await ownApp.setUp(SOURCE);
    const [gate, caller] = [holdWrites(api), new AbortController()];
    void ownApp.core.calls.call({ agentId: agent.id, name, arguments: { amount: 1 } }, { signal: caller.signal });
    await until(() => gate.heldCount === 1);
    caller.abort();
    gate.open();
    await ownApp.restart();
    const { text } = await (await ownApp.connect(agent)).call(name, { amount: 1, currency: "EUR" });
    expect([text, api.requests.length]).toEqual([expect.stringContaining("did not run again"), 1]);
  });
});

test("uncollected results are retained within a bound, and no retry writes again", async () => {
  const { agent, api, name, call } = await app.setUp(httpTool({ method: "POST", endpoint: "/a" }, { n: "integer" }));
  const body = "x".repeat(1_000_000);
  const retainedCount = Math.floor(LIMITS.retainedResultBytes / body.length);
  const callCount = retainedCount + 3;
  for (let n = 0; n < callCount; n += 1) {
    const [gate, caller] = [holdWrites(api, body), new AbortController()];
    void app.core.calls.call({ agentId: agent.id, name, arguments: { n } }, { signal: caller.signal });
    await until(() => gate.heldCount === 1);
    caller.abort();
    gate.open();
    await app.core.callRegistry.waitForCalls(agent.id);
  }
  expect((await call({ n: 2 })).text).toMatch(/no longer held\.\n.*already succeeded.*POST \/a/);
  expect((await call({ n: 3 })).text).toHaveLength(body.length + 2);
  expect(api.requests).toHaveLength(callCount);
});

describe("a flood", () => {
  test.each([
    ["a revoked agent's calls", ({ agent }) => app.core.agents.revoke(agent.id), "with a revoked or expired token"],
    [
      "calls of a denied tool",
      ({ tool }) => app.configure(tool, { permission: "deny" }),
      "of an unknown or denied tool",
    ],
    ["invalid calls", () => undefined, "with invalid arguments"],
  ])("of %s is sampled and counted", async (_, prepare, cause) => {
    const fixture = await app.setUp(REFUND_TOOL);
    const { agent, name } = fixture;
    const client = plainClient(app.mcpUrl, agent.token);
    onTestFinished(client.close);
    prepare(fixture);
    holdClock();
    const floodForAMinute = async () => {
      for (let count = 0; count < 50; count += 1) await client.call(name, { note: "x".repeat(70_000) });
      vi.advanceTimersByTime(60_000);
    };
    await floodForAMinute();
    await floodForAMinute();

    const entries = app.callsOf(agent);
    expect(entries.map((entry) => Buffer.byteLength(entry.arguments))).toEqual(Array(21).fill(4096));
    const alerts = app.core.log.list({ agentId: agent.id, limit: 50 }).filter(({ status }) => status === "alert");
    expect(alerts.map(({ summary }) => summary)).toEqual(
      [49, 30].map((count) => `Refused ${count} more calls by ${agent.name} ${cause}.`),
    );
  });

  async function setUpProposer(policy) {
    const { agent, connection } = await app.setUp(REFUND_TOOL, { agent: policy });
    app.updateAgent(agent, { proposeConnectionIds: [connection.id] });
    const given = { connection: connection.key, kind: "http", source: httpTool({ endpoint: "/secret-in-source" }) };
    return { agent, request: { agentId: agent.id, name: "toolbooth_validate_tool", arguments: given } };
  }

  test.each([
    ["open calls", {}, LIMITS.openCallsPerAgent, "calls under way"],
    ["calls per minute", { callsPerMinute: 10 }, 10, "calls a minute"],
  ])("of proposals meets the agent's limit of %s", async (_, policy, acceptedCount, message) => {
    const { request } = await setUpProposer(policy);
    const results = await Promise.all(
      Array.from({ length: 400 }, () => app.core.calls.call(request, { signal: new AbortController().signal })),
    );
    const { true: rejected, false: accepted } = Object.groupBy(results, ({ isError }) => isError);
    expect([accepted.length, rejected.every(({ text }) => text.includes(message))]).toEqual([acceptedCount, true]);
  });

  test("of proposals by a revoked agent leaves no source in the log", async () => {
    const { agent, request } = await setUpProposer();
    app.core.agents.revoke(agent.id);
    const client = plainClient(app.mcpUrl, agent.token);
    onTestFinished(client.close);
    await client.call(request.name, request.arguments);
    expect(JSON.parse(app.callsOf(agent)[0].arguments).source).toMatch(/^\(\d+ characters\)$/);
  });
});
