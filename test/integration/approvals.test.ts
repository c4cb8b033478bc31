import { describe, expect, test, vi } from "vitest";
import { json } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { CLIENT_KINDS } from "../support/mcp-client.ts";
import { REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const MINUTE = 60_000;
const REFUND = { amount: 49, note: "Charged twice" };
const REFUNDED = { isError: false, text: '{"refundId":"1"}' };
const PARKED = { parkedUntil: expect.any(Number) };
const ATTACHED = { parkedUntil: null };

const app = await Toolbooth.shared();
const { approvals } = app.core;
const setUp = (options) => app.setUp(REFUND_TOOL, { permission: "ask", ...options });
const statusesOf = (agent) => app.callsOf(agent).map(({ status }) => status);

/** Starts a call, and returns the function with which its caller gives up. */
function callAndLeave(call, input = REFUND) {
  const caller = new AbortController();
  call(input, { signal: caller.signal }).catch(() => undefined);
  return () => caller.abort();
}

async function parkedCall(options) {
  const scene = await setUp(options);
  const leave = callAndLeave(scene.call);
  await app.promptOf(scene.agent);
  leave();
  return { ...scene, prompt: await app.promptOf(scene.agent, PARKED) };
}

/** Holds the provider's next reply. Resolves, once the request is there, to the function that sends it. */
function holdReply(api) {
  const { answer } = api;
  return new Promise((resolve) => {
    api.answer = (request, response) => {
      api.answer = answer;
      resolve(() => answer(request, response));
    };
  });
}

const hasNoted = (agent, text) => app.callsOf(agent)[0].details?.events.some((event) => event.text.includes(text));

/** Leaves while the write is with the provider, which then answers it. */
async function writeAndLeave({ call, agent, api }) {
  const held = holdReply(api);
  const leave = callAndLeave(call);
  const reply = await held;
  leave();
  await until(() => hasNoted(agent, "runs on"));
  reply();
}

describe.each(CLIENT_KINDS)("with a %s client", (kind) => {
  test("progress goes out at once and every 10 s, and after 45 s the call is parked", async () => {
    const { call, agent, api } = await setUp({ kind });
    holdClock();
    const progress = [];
    const result = call(REFUND, { onprogress: (update) => progress.push(update.progress) });
    await until(() => progress.length === 1);
    vi.advanceTimersByTime(44_999);
    await until(() => progress.length === 5);
    expect(progress).toEqual([1, 2, 3, 4, 5]);
    await app.promptOf(agent, ATTACHED);

    vi.advanceTimersByTime(1);
    expect(await result).toMatchObject({
      isError: true,
      text: expect.stringMatching(/Nothing has been sent.*repeat the same call/),
    });
    await app.promptOf(agent, PARKED);
    expect(api.requests).toEqual([]);
  });

  test("a cancelled call does not run when approved, and runs once when repeated", async () => {
    const { call, agent, api, prompt } = await parkedCall({ kind });
    approvals.approve(prompt.id);
    approvals.approve(prompt.id);
    expect([statusesOf(agent), api.requests]).toEqual([["waiting"], []]);

    expect(await call({ note: REFUND.note, amount: REFUND.amount })).toMatchObject(REFUNDED);
    expect([statusesOf(agent), api.requests.length]).toEqual([["succeeded"], 1]);

    const again = call(REFUND);
    approvals.deny((await app.promptOf(agent, { approved: false })).id, "");
    expect([(await again).isError, api.requests.length]).toEqual([true, 1]);
  });

  test("a dropped connection parks the call, and another connection with the same token attaches", async () => {
    const { call, agent, client, name } = await setUp({ kind });
    call(REFUND).catch(() => undefined);
    await app.promptOf(agent);
    await client.close();
    const { id } = await app.promptOf(agent, PARKED);

    const repeat = (await app.connect(agent, kind)).call(name, REFUND);
    await app.promptOf(agent, { id, ...ATTACHED });
    approvals.approve(id);
    expect(await repeat).toMatchObject(REFUNDED);
  });
});

test("the prompt shows exactly what then runs, defaults included", async () => {
  const source = toolSource("t", 'await http.request({ method: "POST", path: "/", data: input });', {
    properties: { text: {}, public: { default: true } },
  });
  const { call, agent, api, name, connection } = await app.setUp(source, { permission: "ask" });
  const shown = { text: "x".repeat(6000), public: true };
  const result = call({ text: shown.text, wait_for_previous: true });
  const prompt = await app.promptOf(agent);
  expect(prompt).toMatchObject({
    agentName: agent.name,
    connectionName: connection.settings.account_alias,
    toolName: name,
    revision: 1,
  });
  approvals.approve(prompt.id);
  await result;
  expect([prompt.arguments, JSON.parse(api.requests[0].body)]).toEqual([shown, shown]);
});

test("invalid arguments never reach a person", async () => {
  const { call, agent } = await setUp();
  expect(await call({ amount: "49" })).toMatchObject({
    isError: true,
    text: expect.stringContaining('"amount" must be number'),
  });
  expect([app.promptsOf(agent), statusesOf(agent)]).toEqual([[], ["refused"]]);
});

test("a denial reaches the repeat, once, even after an approval that has not run", async () => {
  const { call, agent, api, prompt } = await parkedCall();
  approvals.approve(prompt.id);
  approvals.deny(prompt.id, "Wrong order");
  expect(await call(REFUND)).toMatchObject({
    isError: true,
    text: expect.stringContaining("Their reason: Wrong order"),
  });
  expect([statusesOf(agent), api.requests]).toEqual([["denied"], []]);
  expect(() => approvals.approve(prompt.id)).toThrow("no longer waiting");

  callAndLeave(call);
  await app.promptOf(agent, { approved: false });
});

test("other arguments and other agents start calls of their own", async () => {
  const { call, agent, api, prompt, connection, name } = await parkedCall();
  approvals.approve(prompt.id);
  const other = app.addAgent({ connectionIds: [connection.id] });
  const otherClient = await app.connect(other);
  callAndLeave((...rest) => otherClient.call(name, ...rest));
  callAndLeave(call, { ...REFUND, amount: 50 });
  await app.promptOf(other, { approved: false });
  await until(() => app.promptsOf(agent).length === 2);
  expect(api.requests).toEqual([]);
});

test("two callers that are both still there never share a call", async () => {
  const { call, agent, api } = await setUp();
  const results = Promise.all([call(REFUND), call(REFUND)]);
  await until(() => app.promptsOf(agent).length === 2);
  const [first, second] = app.promptsOf(agent);
  approvals.approve(first.id);
  approvals.deny(second.id, "");
  expect(new Set((await results).map(({ isError }) => isError))).toEqual(new Set([true, false]));
  expect(api.requests).toHaveLength(1);
});

test("time spent waiting for a person does not count against the 60 s", async () => {
  const { call, agent } = await setUp({ agent: { waitSeconds: 300 } });
  holdClock();
  const result = call(REFUND);
  const { id } = await app.promptOf(agent);
  vi.advanceTimersByTime(299_000);
  approvals.approve(id);
  expect(await result).toMatchObject(REFUNDED);
});

test("a wait limit is from 1 to 900 s", () => {
  expect([1, 900].map((waitSeconds) => app.addAgent({ waitSeconds }).waitSeconds)).toEqual([1, 900]);
  for (const waitSeconds of [0, 901]) expect(() => app.addAgent({ waitSeconds })).toThrow("from 1 to 900");
});

test("a parked call lasts 15 minutes, and its approval dies with it", async () => {
  holdClock();
  const { call, agent, api, prompt } = await parkedCall();
  approvals.approve(prompt.id);
  vi.advanceTimersByTime(15 * MINUTE - 1);
  await app.promptOf(agent, PARKED);
  vi.advanceTimersByTime(1);
  await until(() => statusesOf(agent)[0] === "expired");

  callAndLeave(call);
  await app.promptOf(agent, { approved: false });
  expect(api.requests).toEqual([]);
});

test("50 calls may wait for one agent, and no more", async () => {
  const { call, agent } = await setUp();
  for (let amount = 1; amount <= 50; amount += 1) callAndLeave(call, { amount });
  await until(() => app.promptsOf(agent).length === 50);
  expect(await call({ amount: 51 })).toMatchObject({
    isError: true,
    text: expect.stringContaining("50 of this agent's calls"),
  });
});

describe("a waiting call ends, on record", () => {
  const versionOf = ({ id }) => [id, app.core.tools.get(id).version];
  test.each([
    [
      "a new revision",
      ({ connection, tool }) => app.publish(connection, `${REFUND_TOOL}\n`, { toolId: tool.id }),
      "a new revision",
    ],
    ["Deny", ({ tool }) => app.configure(tool, { permission: "deny" }), "set on the connection"],
    ["disabling", ({ tool }) => app.configure(tool, { enabled: false }), "disabled"],
    ["archiving", ({ tool }) => app.core.tools.archive(...versionOf(tool)), "not published"],
    ["deleting", ({ tool }) => app.core.tools.delete(...versionOf(tool)), "deleted"],
    ["a lost grant", ({ agent }) => app.updateAgent(agent, { connectionIds: [] }), "not granted"],
    ["a revoked token", ({ agent }) => app.core.agents.revoke(agent.id), "revoked"],
    [
      "a changed connection",
      ({ connection }) =>
        app.core.connections.amend(connection.id, connection.version, { token_input: { token: "another" } }),
      "connection was changed",
    ],
  ])("with %s", async (_, change, why) => {
    const scene = await setUp();
    const result = scene.call(REFUND);
    await app.promptOf(scene.agent);
    await change(scene);
    expect(await result).toMatchObject({ isError: true, text: expect.stringContaining("did not go on") });
    expect(app.callsOf(scene.agent)).toMatchObject([{ status: "refused", summary: expect.stringContaining(why) }]);
    expect([app.promptsOf(scene.agent), scene.api.requests]).toEqual([[], []]);
  });

  test("when the permission is lost in the very moment of the approval", async () => {
    const { call, agent, api, tool } = await setUp();
    const result = call(REFUND);
    approvals.approve((await app.promptOf(agent)).id);
    app.configure(tool, { permission: "deny" });
    expect([(await result).isError, api.requests]).toEqual([true, []]);
  });
});

describe("when the caller leaves a running call", () => {
  test.each(["ask", "allow"])("under %s, a write runs on, and the repeat gets its result", async (permission) => {
    const { call, agent, api } = await setUp({ permission });
    const held = holdReply(api);
    const leave = callAndLeave(call);
    if (permission === "ask") approvals.approve((await app.promptOf(agent)).id);
    const reply = await held;
    leave();
    await until(() => hasNoted(agent, "runs on"));

    const repeat = call(REFUND);
    await until(() => hasNoted(agent, "repeated"));
    reply();
    expect(await repeat).toMatchObject(REFUNDED);
    expect(api.requests).toHaveLength(1);
  });

  test.each([
    [15 * MINUTE - 1, 1],
    [15 * MINUTE, 2],
  ])("its undelivered result is kept for 15 minutes: after %i ms there are %i writes", async (later, writeCount) => {
    const { call, agent, api } = await setUp({ permission: "allow" });
    holdClock();
    await writeAndLeave({ call, agent, api });
    await until(() => statusesOf(agent)[0] === "succeeded");

    vi.advanceTimersByTime(later);
    expect(await call(REFUND)).toMatchObject(REFUNDED);
    expect(api.requests).toHaveLength(writeCount);
  });

  test("a revision published before the repeat does not make it a second write", async () => {
    const { call, agent, api, connection, tool } = await setUp({ permission: "allow" });
    await writeAndLeave({ call, agent, api });
    await app.publish(
      connection,
      REFUND_TOOL.replace('"properties":{', '"properties":{"currency":{"default":"USD"},'),
      { toolId: tool.id },
    );
    expect([await call(REFUND), api.requests.length]).toMatchObject([REFUNDED, 1]);
  });

  test("one that has only read stops, and never gets to its write", async () => {
    const { call, agent, api } = await app.setUp(
      toolSource(
        "t",
        'await http.request({ path: "/" }).catch(() => {}); await http.request({ method: "POST", path: "/" });',
      ),
    );
    const held = holdReply(api);
    const leave = callAndLeave(call, {});
    await held;
    leave();
    await until(() => statusesOf(agent)[0] === "cancelled");
    await call({});
    expect(api.requests.map(({ method }) => method)).toEqual(["GET", "GET", "POST"]);
  });
});

describe("the result tells what was written", () => {
  const POST = (path) => `http.request({ method: "POST", path: "${path}" })`;
  const byPath = ({ url }, response) =>
    url === "/cut" ? response.destroy() : json(response, {}, url === "/bad" ? 422 : 200);
  test.each([
    [
      `await ${POST("/first")}; await ${POST("/bad")};`,
      true,
      /^HTTP 422.*\nThese writes had already succeeded.*: POST \/first\.$/,
    ],
    [`await ${POST("/cut")};`, true, /outcome unknown.*\nOutcome unknown for POST \/cut/],
    [`await ${POST("/cut")}.catch(() => {}); return "fine";`, false, /^"fine"\nOutcome unknown for POST \/cut/],
    [`${POST("/bad")}; return "fine";`, true, /^HTTP 422/],
    [`${POST("/..")}; return "fine";`, true, /^Request refused/],
    [
      `${POST("/bad")}; for (const _ of "12345") await http.request({ path: "/" }); return "fine";`,
      true,
      /await missing\? HTTP 422/,
    ],
    [`await ${POST("/bad")}.catch(() => {}); return "fine";`, false, /^"fine"$/],
    [`${POST("/first")}; throw new Error("Mine");`, true, /^Mine\nThese writes had already succeeded/],
  ])("%s", async (body, isError, text) => {
    const { call, api } = await app.setUp(toolSource("t", body));
    api.answer = byPath;
    expect(await call()).toMatchObject({ isError, text: expect.stringMatching(text) });
  });

  test("when time runs out during a write", async () => {
    const { call, api } = await setUp({ permission: "allow" });
    holdClock();
    const [held, result] = [holdReply(api), call(REFUND)];
    await held;
    vi.advanceTimersByTime(MINUTE);
    expect((await result).text).toMatch(/limit of 60 s\.\nOutcome unknown for POST \/refunds/);
  });

  test("when the result does not match the output schema", async () => {
    const extra = 'outputSchema: { type: "object", required: ["id"] },';
    const { call } = await app.setUp(toolSource("t", `await ${POST("/first")}; return { ID: 7 };`, { extra }));
    expect(await call()).toMatchObject({
      isError: true,
      text: expect.stringMatching(/"id" is required.*\n.*{"ID":7}\n.*POST \/first/),
    });
  });
});
