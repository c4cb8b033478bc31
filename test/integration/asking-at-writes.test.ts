import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../../main/support/limits.ts";
import { SECRET } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { CLOSE_TICKET_TOOL, httpTool, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const MINUTE = 60_000;
const [READ, NOTE, CLOSE] = ["GET /tickets/7", "POST /notes?notify=false", "PUT /tickets/7"];
const SECOND_WRITE = { earlierWrites: ["POST /notes"] };

const app = await Toolbooth.shared();
const { approvals } = app.core;
const sentTo = (api) => api.requests.map(({ method, url }) => `${method} ${url}`);

async function setUp(source = CLOSE_TICKET_TOOL, options = {}) {
  const scene = await app.setUp(source, { permission: "ask", ...options });
  app.configure(scene.tool, { askAt: "write" });
  return scene;
}

test("the read goes out, each prompt shows its write, and the provider gets exactly that, once", async () => {
  const { call, agent, api } = await setUp();
  const result = call({ id: 7 });
  const first = await app.promptOf(agent);
  expect(sentTo(api)).toEqual([READ]);
  expect(first).toMatchObject({
    arguments: { id: 7 },
    earlierWrites: [],
    request: { method: "POST", url: `${api.url}/notes?notify=false`, body: '{"ticket":7,"read":"1"}' },
  });
  expect(JSON.stringify(first)).not.toContain(SECRET);

  approvals.approve(first.id);
  const second = await app.promptOf(agent, SECOND_WRITE);
  expect(sentTo(api)).toEqual([READ, NOTE]);
  approvals.approve(second.id);
  expect(await result).toMatchObject({ isError: false });
  expect(api.requests.slice(1).map(({ method, url, body }) => ({ method, url: api.url + url, body }))).toEqual(
    [first, second].map(({ request: { method, url, body } }) => ({ method, url, body })),
  );
});

test("denying a second write tells the agent that the first was sent", async () => {
  const { call, agent, api } = await setUp();
  const result = call({ id: 7 });
  approvals.approve((await app.promptOf(agent)).id);
  approvals.deny((await app.promptOf(agent, SECOND_WRITE)).id, "Leave it open");
  expect((await result).text).toMatch(/denied.*Leave it open.*POST \/notes/s);
  expect(sentTo(api)).toEqual([READ, NOTE]);
  const [{ status, details }] = app.callsOf(agent);
  expect([status, details.exchanges.map(({ fate }) => fate)]).toEqual([
    "denied",
    ["succeeded", "succeeded", "not-sent"],
  ]);
});

test("a handler cannot catch a denial and try again", async () => {
  const { call, agent, api } = await setUp(
    toolSource("t", 'for (const n of [1, 2, 3]) await http.request({ method: "POST", path: "/" + n }).catch(() => 0);'),
  );
  const result = call();
  approvals.deny((await app.promptOf(agent)).id, "");
  expect((await result).text).toContain("A person denied");
  expect([app.promptsOf(agent), api.requests]).toEqual([[], []]);
});

test("writes that start together are asked about one by one, and changing the data meanwhile changes nothing", async () => {
  const { call, agent, api } = await setUp(
    toolSource(
      "t",
      `const data = { amount: 1 };
       const writes = ["/a", "/b"].map((path) => http.request({ method: "POST", path, data }));
       data.amount = 999;
       await Promise.all(writes);`,
    ),
  );
  const result = call();
  approvals.approve((await app.promptOf(agent)).id);
  approvals.approve((await app.promptOf(agent, { earlierWrites: ["POST /a"] })).id);
  await result;
  expect(api.requests.map(({ url, body }) => url + body)).toEqual(['/a{"amount":1}', '/b{"amount":1}']);
});

test("a write that its handler does not wait for is asked about too", async () => {
  const { call, agent, api } = await setUp(
    toolSource("t", 'void http.request({ method: "POST", path: "/" }); return 1;'),
  );
  const result = call();
  approvals.deny((await app.promptOf(agent)).id, "");
  await result;
  expect([app.promptsOf(agent), api.requests]).toEqual([[], []]);
});

test("a tool that only reads asks nobody", async () => {
  const { call } = await setUp(toolSource("t", 'return (await http.request({ method: "GET", path: "/" })).data;'));
  expect(await call()).toMatchObject({ isError: false, text: '{"id":"1"}' });
});

test("a revision that is published between two writes does not leave the call half done", async () => {
  const { call, agent, api, connection, tool } = await setUp();
  const result = call({ id: 7 });
  const first = await app.promptOf(agent);
  const [published, { answer }] = [Promise.withResolvers(), api];
  api.answer = (...exchange) => void published.promise.then(() => answer(...exchange));
  approvals.approve(first.id);
  await until(() => api.requests.length === 2);
  await app.publish(connection, `${CLOSE_TICKET_TOOL}\n`, { toolId: tool.id });
  published.resolve();
  const second = await app.promptOf(agent, SECOND_WRITE);
  expect(second.revision).toBe(first.revision);
  approvals.approve(second.id);
  expect([(await result).isError, sentTo(api)]).toEqual([false, [READ, NOTE, CLOSE]]);
});

describe("a paused handler", () => {
  async function parkedAtSecondWrite() {
    const scene = await setUp();
    holdClock();
    const result = scene.call({ id: 7 });
    approvals.approve((await app.promptOf(scene.agent)).id);
    const prompt = await app.promptOf(scene.agent, SECOND_WRITE);
    vi.advanceTimersByTime(45_000);
    return { ...scene, prompt, told: (await result).text };
  }

  test("is parked with word of what was sent, outlasts the 60 s, and goes on only with its caller", async () => {
    const { call, api, prompt, told } = await parkedAtSecondWrite();
    expect(told).toMatch(/POST \/notes.*repeat the same call/);
    approvals.approve(prompt.id);
    vi.advanceTimersByTime(14 * MINUTE);
    expect(sentTo(api)).toEqual([READ, NOTE]);
    expect(await call({ id: 7 })).toMatchObject({ isError: false });
    expect(sentTo(api)).toEqual([READ, NOTE, CLOSE]);
  });

  test("that expires tells the repeat what it had written, and does not write it again", async () => {
    const { call, agent, api } = await parkedAtSecondWrite();
    vi.advanceTimersByTime(15 * MINUTE);
    await until(() => app.callsOf(agent)[0].status === "expired");
    expect((await call({ id: 7 })).text).toMatch(/expired.*POST \/notes/s);
    expect(sentTo(api)).toEqual([READ, NOTE]);
  });

  test("ends when a new revision is published", async () => {
    const { call, agent, api, connection, tool } = await setUp();
    const result = call({ id: 7 });
    await app.promptOf(agent);
    await app.publish(connection, `${CLOSE_TICKET_TOOL}\n`, { toolId: tool.id });
    expect((await result).text).toContain("a new revision was published");
    expect([sentTo(api), app.core.tools.get(tool.id).askAt]).toEqual([[READ], "write"]);
  });

  test("tells a repeat under Pause all what it had written", async () => {
    const { call, api, prompt } = await parkedAtSecondWrite();
    approvals.approve(prompt.id);
    app.core.pause.setPaused(true);
    onTestFinished(() => app.core.pause.setPaused(false));
    expect((await call({ id: 7 })).text).toMatch(/paused all calls.*POST \/notes/);
    expect(sentTo(api)).toEqual([READ, NOTE]);
    approvals.deny(prompt.id, "");
  });

  test("holds its caller for one wait limit, however many prompts it has", async () => {
    const { call, agent } = await setUp();
    holdClock();
    const result = call({ id: 7 });
    const first = await app.promptOf(agent);
    vi.advanceTimersByTime(20_000);
    approvals.approve(first.id);
    const second = await app.promptOf(agent, SECOND_WRITE);
    vi.advanceTimersByTime(25_000);
    expect((await result).text).toContain("repeat the same call");
    approvals.deny(second.id, "");
  });

  test("is one of a limited number, which leave room for calls that run and for those that have written", async () => {
    const { call, agent, api, client, connection, name } = await setUp();
    await app.publish(connection, toolSource("quick", "return 1;"), { permission: "allow" });
    const [second, third] = await Promise.all(
      [1, 2].map(() => app.connect(app.addAgent({ connectionIds: [connection.id] }))),
    );
    const halfDone = third.call(name, { id: 7 });
    await until(() => approvals.list().length === 1);
    const { answer } = api;
    const held = new Promise((resolve) => {
      api.answer = (request, response) =>
        request.method === "POST" ? resolve([request, response]) : answer(request, response);
    });
    approvals.approve(approvals.list()[0].id);
    const firstWrite = await held;

    const fill = (caller) =>
      Array.from({ length: LIMITS.pausedHandlersPerAgent }, (_, id) => caller.call(name, { id }));
    const results = fill(client);
    await until(() => app.promptsOf(agent).length === LIMITS.pausedHandlersPerAgent);
    expect((await call({ id: 99 })).text).toContain("already paused at a write");
    results.push(...fill(second), halfDone);
    await until(() => approvals.list().length === LIMITS.pausedHandlers);
    expect((await third.call(name, { id: 99 })).text).toContain("already paused at a write");
    expect(await client.call(`${connection.settings.tool_prefix}quick`)).toMatchObject({ text: "1" });

    answer(...firstWrite);
    await until(() => approvals.list().length === LIMITS.pausedHandlers + 1);
    for (const { id } of approvals.list()) approvals.deny(id, "");
    expect((await Promise.all(results)).filter(({ text }) => !text.includes("A person denied"))).toEqual([]);
  });
});

test.each([
  [
    { method: "POST", endpoint: "/orders" },
    { method: "POST", body: '{"id":"a/b"}' },
  ],
  [
    { method: "GET", endpoint: "/orders/{id}" },
    { method: "GET", url: expect.stringMatching(/\/orders\/a%20b$/) },
  ],
])("an HTTP tool's prompt always shows its request: %j", async (config, request) => {
  const { call, agent, api, tool } = await app.setUp(httpTool(config, { id: "string" }), { permission: "ask" });
  const result = call({ id: config.method === "GET" ? "a b" : "a/b" });
  const prompt = await app.promptOf(agent);
  expect([prompt.request, api.requests]).toMatchObject([request, []]);
  approvals.approve(prompt.id);
  expect([(await result).isError, api.requests.length]).toEqual([false, 1]);
  expect(() => app.configure(tool, { askAt: "write" })).toThrow("Only a code tool");
});
