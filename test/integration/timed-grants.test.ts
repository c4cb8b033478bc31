import { describe, expect, onTestFinished, test } from "vitest";
import { CALL_POLICIES } from "../../main/execution/pipeline/authorization.ts";
import { startUpstream, upstreamTool } from "../fakes/upstream.ts";
import { until } from "../support/clock.ts";
import { httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const ANY_AMOUNT = { widenedPaths: [["amount"]] };
const UP_TO_100 = { ...ANY_AMOUNT, conditions: { properties: { amount: { minimum: 0, maximum: 100 } } } };
const ARGUMENTS = { amount: { type: "number" }, note: { type: "string" } };
const HTTP_REFUND_TOOL = httpTool({ method: "POST", endpoint: "/refunds" }, ARGUMENTS);
const createCodeTool = (body) => toolSource("refund", body, { properties: ARGUMENTS });

const app = await Toolbooth.shared();
const { approvals } = app.windowApi();
const listGrants = async ({ agent }) => (await approvals.grants()).filter(({ agentId }) => agentId === agent.id);
const listAmounts = ({ api }) => api.requests.map(({ body }) => JSON.parse(body).amount);
const listApprovedFlags = ({ agent }) => app.promptsOf(agent).map(({ approved }) => approved);

async function setUp(source = REFUND_TOOL, { askAt, ...options } = {}) {
  const fixture = await app.setUp(source, { permission: "ask", ...options });
  app.configure(fixture.tool, { askAt });
  return fixture;
}

/** Resolves once the call has ended or has opened a prompt. `disconnect` leaves it pending. */
async function startCall({ agent, name }, input) {
  const [controller, knownPrompts] = [new AbortController(), app.promptsOf(agent)];
  const findPrompt = () => app.promptsOf(agent).find((prompt) => !knownPrompts.includes(prompt));
  let hasEnded = false;
  const result = app.core.calls
    .call({ agentId: agent.id, name, arguments: input }, { signal: controller.signal })
    .finally(() => (hasEnded = true));
  await until(() => hasEnded || findPrompt());
  return { id: findPrompt()?.id, result, disconnect: () => controller.abort() };
}

/** Denies the call if it asks. */
async function isAsked(fixture, input) {
  const { id, result } = await startCall(fixture, input);
  if (id) await approvals.deny({ id, reason: "" });
  expect((await result).isError).toBe(id !== undefined);
  return id !== undefined;
}

async function createGrant(fixture, input, scope) {
  const { id, result } = await startCall(fixture, input);
  await approvals.approve({ id, minutes: 15, ...scope });
  expect((await result).isError).toBe(false);
}

async function createPendingCall(fixture, input) {
  const { id, disconnect } = await startCall(fixture, input);
  disconnect();
  return id;
}

describe("a timed grant", () => {
  test("on a refund of 61 does not cover 99,999", async () => {
    const fixture = await setUp();
    await createGrant(fixture, { amount: 61 });
    expect([await isAsked(fixture, { amount: 99_999 }), listAmounts(fixture)]).toEqual([true, [61]]);
  });

  test("starts pinned to the approved arguments and to 10 calls", async () => {
    const fixture = await setUp(httpTool({ method: "GET", endpoint: "/refunds" }, ARGUMENTS));
    await createGrant(fixture, { amount: 61, note: "a" });
    for (const input of [{ amount: 62, note: "a" }, { amount: 61 }]) expect(await isAsked(fixture, input)).toBe(true);
    for (let count = 2; count <= 10; count += 1) expect(await isAsked(fixture, { note: "a", amount: 61 })).toBe(false);
    expect(await isAsked(fixture, { amount: 61, note: "a" })).toBe(true);
    expect(await listGrants(fixture)).toMatchObject([{ callCount: 10, maxCalls: 10 }]);
  });

  test("covers a widened argument within its range, and keeps the others pinned", async () => {
    const fixture = await setUp();
    await createGrant(fixture, { amount: 61, note: "a" }, UP_TO_100);
    for (const amount of [0, 100, 101, -1]) await isAsked(fixture, { amount, note: "a" });
    await isAsked(fixture, { amount: 5, note: "b" });
    expect(listAmounts(fixture)).toEqual([61, 0, 100]);
  });

  test("with invalid conditions is refused, and approves nothing", async () => {
    const fixture = await setUp();
    const { id } = await startCall(fixture, { amount: 1 });
    const conditions = { properties: { amount: { enum: ["1"] } } };
    await expect(approvals.approve({ id, minutes: 15, conditions })).rejects.toThrow('amount can never be "1"');
    expect([listApprovedFlags(fixture), await listGrants(fixture)]).toEqual([[false], []]);
  });

  test("is not charged for a call that the rate limit refuses", async () => {
    const fixture = await setUp(REFUND_TOOL, { agent: { callsPerMinute: 1 } });
    await createGrant(fixture, { amount: 1 }, { ...ANY_AMOUNT, maxCalls: 2 });
    expect((await fixture.call({ amount: 2 })).text).toContain("calls a minute");
    app.updateAgent(fixture.agent, { callsPerMinute: null });
    expect(await isAsked(fixture, { amount: 2 })).toBe(false);
  });
});

describe("a write that is identical to one sent under a grant asks", () => {
  const WITH_RANDOM_KEY = 'await http.request({ method: "POST", path: "/", data: { ...input, key: Math.random() } });';
  const WITHOUT_NOTE = 'await http.request({ method: "POST", path: "/", data: { amount: input.amount } });';

  test.each([
    ["a code tool", REFUND_TOOL],
    ["a code tool that asks at each write", REFUND_TOOL, "write"],
    ["a code tool that adds a random key", createCodeTool(WITH_RANDOM_KEY)],
    ["an HTTP tool", HTTP_REFUND_TOOL],
  ])("for %s", async (_, source, askAt) => {
    const fixture = await setUp(source, { askAt });
    await createGrant(fixture, { amount: 1 }, ANY_AMOUNT);
    for (const amount of [1, 2, 2, 3]) await isAsked(fixture, { amount });
    expect(listAmounts(fixture)).toEqual([1, 2, 3]);
  });

  test("for an MCP server's tool", async () => {
    const upstream = await startUpstream([upstreamTool("refund")]);
    onTestFinished(upstream.close);
    const { agent, connection, toolNamed } = await app.setUpServer({ base_url: upstream.url });
    app.configure(toolNamed("refund"), { permission: "ask" });
    const fixture = { agent, name: `${connection.settings.tool_prefix}refund` };
    await createGrant(fixture, { amount: 1 }, ANY_AMOUNT);
    expect([await isAsked(fixture, { amount: 2 }), await isAsked(fixture, { amount: 2 })]).toEqual([false, true]);
  });

  test("although the arguments differ, and is sent once a person approves it", async () => {
    const fixture = await setUp(createCodeTool(WITHOUT_NOTE));
    await createGrant(fixture, { amount: 1, note: "a" }, { widenedPaths: [["note"]] });
    const { id, result } = await startCall(fixture, { amount: 1, note: "b" });
    expect((await approvals.list()).find((prompt) => prompt.id === id)).toMatchObject({ isDuplicateWrite: true });
    expect(listAmounts(fixture)).toEqual([1]);
    await approvals.approve({ id });
    expect([(await result).isError, listAmounts(fixture)]).toEqual([false, [1, 1]]);
  });

  test("when both calls begin at once, or another grant covers the second", async () => {
    const fixture = await setUp(HTTP_REFUND_TOOL);
    await createGrant(fixture, { amount: 61 }, UP_TO_100);
    await createGrant(fixture, { amount: 200 }, ANY_AMOUNT);
    expect(await isAsked(fixture, { amount: 61 })).toBe(true);
    const results = [fixture.call({ amount: 5 }), fixture.call({ amount: 5 })];
    await Promise.race(results);
    await approvals.deny({ id: (await app.promptOf(fixture.agent)).id, reason: "" });
    await Promise.all(results);
    expect(listAmounts(fixture)).toEqual([61, 200, 5]);
  });

  test("unless the first call ended without sending it", async () => {
    const fixture = await setUp(createCodeTool(`if (input.amount === 1) { ${WITHOUT_NOTE} }`));
    await createGrant(fixture, { amount: 1 }, ANY_AMOUNT);
    expect([await isAsked(fixture, { amount: 2 }), await isAsked(fixture, { amount: 2 })]).toEqual([false, false]);
  });
});

describe("waiting calls are decided again", () => {
  async function startCalls(fixture, amounts) {
    const calls = [];
    for (const amount of amounts) calls.push(await startCall(fixture, { amount }));
    return calls;
  }

  test("by a grant, oldest first, within its range and count, and without duplicates", async () => {
    const fixture = await setUp(HTTP_REFUND_TOOL);
    const calls = await startCalls(fixture, [61, 500, 61, 2, 2, 3, 4]);
    await approvals.approve({ id: calls[0].id, minutes: 15, ...UP_TO_100, maxCalls: 3 });
    await Promise.all([0, 3, 5].map((index) => calls[index].result));
    expect(listAmounts(fixture).toSorted((a, b) => a - b)).toEqual([2, 3, 61]);
    expect(app.promptsOf(fixture.agent).map((prompt) => prompt.arguments.amount)).toEqual([500, 61, 2, 4]);
  });

  test.each(["call", "write"])("by a change to Allow, with askAt %s", async (askAt) => {
    const write = (path) => `await http.request({ method: "POST", path: "${path}", data: input });`;
    const fixture = await setUp(createCodeTool(write("/a") + write("/b")), { askAt });
    const { result } = await startCall(fixture, { amount: 1 });
    app.configure(fixture.tool, { permission: "allow" });
    expect([(await result).isError, listAmounts(fixture)]).toEqual([false, [1, 1]]);
  });

  test("by new conditions, but not past an agent's own Ask", async () => {
    const fixture = await setUp();
    const [small] = await startCalls(fixture, [5, 500]);
    app.configure(fixture.tool, { conditions: UP_TO_100.conditions });
    await small.result;
    app.updateAgent(fixture.agent, { exceptions: { [fixture.tool.id]: "ask" } });
    app.configure(fixture.tool, { permission: "allow" });
    await app.promptOf(fixture.agent, { approved: false });
    expect([listApprovedFlags(fixture), listAmounts(fixture)]).toEqual([[false], [5]]);
  });

  test("under every policy of the list", async () => {
    CALL_POLICIES.push(({ input }) => (input.amount > 10 ? { permission: "ask", reason: "over budget" } : null));
    onTestFinished(() => void CALL_POLICIES.pop());
    const fixture = await setUp();
    const [approved, small] = await startCalls(fixture, [20, 1, 30]);
    await approvals.approve({ id: approved.id, minutes: 15, ...ANY_AMOUNT });
    await Promise.all([approved.result, small.result]);
    app.configure(fixture.tool, { permission: "allow" });
    expect(await listGrants(fixture)).toMatchObject([{ callCount: 2 }]);
    expect([listApprovedFlags(fixture), listAmounts(fixture).toSorted((a, b) => a - b)]).toEqual([[false], [1, 20]]);
  });

  test("and are held by Pause all until Resume", async () => {
    const fixture = await setUp(HTTP_REFUND_TOOL);
    const calls = await startCalls(fixture, [1, 2]);
    app.core.pause.setPaused(true);
    onTestFinished(() => app.core.pause.setPaused(false));
    await approvals.approve({ id: calls[0].id, minutes: 15, ...ANY_AMOUNT });
    expect([listApprovedFlags(fixture), listAmounts(fixture)]).toEqual([[true, true], []]);
    app.core.pause.setPaused(false);
    await Promise.all(calls.map(({ result }) => result));
    expect(listAmounts(fixture)).toHaveLength(2);
  });

  test("so a pending call waits for its retry, and for a person again after a change back to Ask", async () => {
    const fixture = await setUp();
    await createPendingCall(fixture, { amount: 1 });
    app.configure(fixture.tool, { permission: "allow" });
    await app.promptOf(fixture.agent, { approved: true });
    app.configure(fixture.tool, { permission: "ask" });
    await app.promptOf(fixture.agent, { approved: false });
    expect(listAmounts(fixture)).toEqual([]);
  });
});

describe.each([
  ["a code tool", REFUND_TOOL],
  ["a code tool that asks at each write", REFUND_TOOL, "write"],
  ["an HTTP tool", HTTP_REFUND_TOOL],
])("with a grant on a pending call of %s", (_, source, askAt) => {
  async function setUpPendingCalls() {
    const fixture = await setUp(source, { askAt });
    const ids = [await createPendingCall(fixture, { amount: 1 }), await createPendingCall(fixture, { amount: 2 })];
    await approvals.approve({ id: ids[0], minutes: 15, ...ANY_AMOUNT });
    return { fixture, ids };
  }

  test.each([0, 1])("denying call %i revokes the grant, so no retry is sent", async (index) => {
    const { fixture, ids } = await setUpPendingCalls();
    await approvals.deny({ id: ids[index], reason: "" });
    expect([await listGrants(fixture), listApprovedFlags(fixture)]).toEqual([[], [false]]);
    expect((await fixture.call({ amount: index + 1 })).text).toContain("A person denied");
    expect([await isAsked(fixture, { amount: index + 1 }), listAmounts(fixture)]).toEqual([true, []]);
  });

  test("revoking the grant withdraws the approvals, and a person can give them again", async () => {
    const { fixture, ids } = await setUpPendingCalls();
    await approvals.revokeGrant({ id: (await listGrants(fixture))[0].id });
    expect(listApprovedFlags(fixture)).toEqual([false, false]);
    const retry = fixture.call({ amount: 1 });
    await until(() => app.promptsOf(fixture.agent)[0].parkedUntil === null);
    expect(listAmounts(fixture)).toEqual([]);
    await approvals.approve({ id: ids[0] });
    expect([(await retry).isError, listAmounts(fixture)]).toEqual([false, [1]]);
  });
});
