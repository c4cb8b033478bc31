import { beforeEach, expect, onTestFinished, test } from "vitest";
import { PLAYGROUND_ID } from "../../main/playground/agent.ts";
import { json, SECRET } from "../fakes/api.ts";
import { until } from "../support/clock.ts";
import { PROVIDERS, setUpModel } from "../support/models.ts";
import { CLOSE_TICKET_TOOL, httpTool } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const toolbooth = await Toolbooth.shared();
const { core, service } = toolbooth;
const { playground, approvals, settings } = toolbooth.windowApi();
const PLAYGROUND = { id: PLAYGROUND_ID };
const REFUND = httpTool({ endpoint: "/refunds" }, { amount: "number" }, { name: "refund" });

beforeEach(() => playground.newChat());

/** A connection with one tool, and a model that calls it once and then says "Done." */
async function setUp(permission, { provider = "compatible", source = REFUND, input = { amount: 5 } } = {}) {
  const { connection, api, tool, name } = await toolbooth.setUp(source, { permission });
  const model = await setUpModel(toolbooth, provider, { text: "Let me see.", calls: [[name, input]] }, "Done.");
  const send = async (text = "Refund 5", { host = model.host, ...selection } = {}) => {
    await playground.setSelection({ connectionIds: [connection.id], ...selection });
    await playground.send({ host, text });
  };
  return { connection, api, tool, name, model, send };
}

/** The chat, once the model has nothing more to do. */
async function chatAtRest() {
  const entries = [];
  for await (const { changed, state } of await playground.watch()) {
    for (const [index, entry] of changed) entries[index] = entry;
    if (state === "idle") break;
  }
  return entries;
}

const lastCall = () => toolbooth.callsOf(PLAYGROUND).at(-1);

test.each(PROVIDERS)(
  "%s: an allowed tool runs on record, and the model gets its result but no credential",
  async (provider) => {
    const { api, name, model, send } = await setUp("allow", { provider });
    api.answer = ({ headers }, response) => json(response, { id: "R-1", echo: headers.authorization });
    await send(`Refund 5, with ${SECRET}`);
    expect(await chatAtRest()).toEqual([
      { type: "user", text: "Refund 5, with [redacted]" },
      { type: "model", text: "Let me see." },
      {
        type: "call",
        name,
        arguments: '{"amount":5}',
        result: { isError: false, text: '{"id":"R-1","echo":"Bearer [redacted]"}' },
      },
      { type: "model", text: "Done." },
    ]);
    expect(api.requests).toMatchObject([{ url: "/refunds", body: '{"amount":5}' }]);
    expect(model.requests[0].body.tools).toHaveLength(1);
    expect(model.requests[1].text).toContain("R-1");
    expect(JSON.stringify(model.requests)).not.toContain("canary");
    expect(lastCall()).toMatchObject({ actor: "Playground", status: "succeeded", toolName: name });
    expect(core.log.list({ agentId: PLAYGROUND_ID, limit: 1 })).toMatchObject([{ toolName: name }]);
  },
);

test("Ask waits in the inbox until a person approves", async () => {
  const { api, send } = await setUp("ask");
  await send();
  const { id } = await toolbooth.promptOf(PLAYGROUND, { agentName: "Playground" });
  await expect(send()).rejects.toThrow("still answering");
  expect(api.requests).toEqual([]);
  await approvals.approve({ id });
  expect((await chatAtRest())[2]).toMatchObject({ promptId: id, result: { isError: false } });
  expect(api.requests).toHaveLength(1);
});

test("the model reads why a person denied its call", async () => {
  const { api, model, send } = await setUp("ask");
  await send();
  await approvals.deny({ id: (await toolbooth.promptOf(PLAYGROUND)).id, reason: "Wrong order" });
  await chatAtRest();
  expect(model.requests[1].text).toContain("Their reason: Wrong order");
  expect([api.requests, lastCall().status]).toEqual([[], "denied"]);
});

test.each(PROVIDERS)("%s: Stop ends a waiting call and those after it, and the chat can go on", async (provider) => {
  const { api, name, model, send } = await setUp("ask", { provider });
  model.script[0].calls.push([name, { amount: 6 }]);
  await send();
  await toolbooth.promptOf(PLAYGROUND);
  await playground.stop();
  expect((await chatAtRest()).slice(2)).toMatchObject([{ result: { isError: true } }, { text: "Stopped." }]);
  expect([core.approvals.list(), api.requests, lastCall().status]).toEqual([[], [], "cancelled"]);
  await send("Never mind");
  expect((await chatAtRest()).at(-1)).toEqual({ type: "model", text: "Done." });
});

test("after Stop, a write that is under way finishes, and the next is not asked about", async () => {
  const { api, tool, send } = await setUp("ask", { source: CLOSE_TICKET_TOOL, input: { id: 7 } });
  toolbooth.configure(tool, { askAt: "write" });
  api.answer = async ({ method }, response) => {
    if (method === "POST") await playground.stop();
    json(response, { id: "1" });
  };
  await send();
  await approvals.approve({ id: (await toolbooth.promptOf(PLAYGROUND)).id });
  expect((await chatAtRest())[2].result.text).toContain("already succeeded, so do not repeat them: POST /notes");
  expect([api.requests.map(({ method }) => method), core.approvals.list()]).toEqual([["GET", "POST"], []]);
});

test("a waiting call ends when its tool is set to Deny, and with New chat", async () => {
  const { api, tool, model, send } = await setUp("ask");
  model.script = [model.script[0], "Done.", model.script[0]];
  await send();
  await toolbooth.promptOf(PLAYGROUND);
  toolbooth.configure(tool, { permission: "deny" });
  expect((await chatAtRest())[2].result.text).toContain("no longer available");

  toolbooth.configure(tool, { permission: "ask" });
  await send();
  await toolbooth.promptOf(PLAYGROUND);
  await playground.newChat();
  expect([await chatAtRest(), core.approvals.list(), api.requests]).toEqual([[], [], []]);
});

test.each([
  ["at Deny", "deny", {}],
  ["that was not chosen", "allow", { connectionIds: [] }],
])("a tool %s is neither offered nor run", async (_, permission, selection) => {
  const { api, name, model, send } = await setUp(permission);
  await send("Refund 5", selection);
  expect((await chatAtRest())[2].result).toEqual({ isError: true, text: "There is no such tool." });
  expect(model.requests[0].text).not.toContain(name);
  expect([api.requests, lastCall().status]).toEqual([[], "refused"]);
});

test("Pause all stops its calls", async () => {
  const { api, send } = await setUp("allow");
  await settings.setPaused(true);
  onTestFinished(() => settings.setPaused(false));
  await send();
  expect([(await chatAtRest())[2].result.text, api.requests]).toEqual([
    expect.stringContaining("paused all calls"),
    [],
  ]);
});

test.each(['{"amount": 5', '{"amount": "five"}', "[5]"])("the arguments %s are refused on record", async (input) => {
  const { api, name, send } = await setUp("allow", { input });
  await send();
  expect((await chatAtRest()).slice(2)).toMatchObject([{ result: { isError: true } }, { text: "Done." }]);
  expect([api.requests, lastCall()]).toMatchObject([[], { status: "refused", toolName: name }]);
});

test.each(PROVIDERS)("%s: no call of a reply that was cut off is run, and it can be tried again", async (provider) => {
  const { api, model, send } = await setUp("allow", { provider });
  model.script.unshift({ ...model.script[0], ending: "early" });
  await send();
  expect([(await chatAtRest()).at(-1), api.requests]).toEqual([
    { type: "failure", text: expect.stringContaining("cut off") },
    [],
  ]);
  await send(null);
  expect([(await chatAtRest()).at(-1).text, api.requests.length]).toEqual(["Done.", 1]);
});

test("a model that never stops calling is stopped", async () => {
  const { api, model, send } = await setUp("allow");
  model.script.pop();
  await send();
  expect([(await chatAtRest()).at(-1).text, api.requests.length]).toEqual([
    expect.stringContaining("after 12 steps"),
    12,
  ]);
});

test("Stop hangs up on the model, and a chat is not carried to another host", async () => {
  const { model, send } = await setUp("allow");
  model.script = [{ text: "Thinking", ending: "never" }];
  await send();
  await until(() => model.openStreams === 1);
  await playground.stop();
  await until(() => model.openStreams === 0);
  await chatAtRest();
  const other = await setUpModel(toolbooth, "compatible", "Hello");
  await expect(send()).rejects.toThrow(`now at ${other.host}`);
  await expect(send("Hello", { host: other.host })).rejects.toThrow("Start a new chat");
});

test("more tools than a model takes are refused, and single ones can be chosen", async () => {
  const { connection, tool, model, send } = await setUp("allow");
  for (let index = 0; index < 128; index += 1) {
    await toolbooth.publish(connection, httpTool({ endpoint: "/a" }, {}, { name: `tool_${index}` }), {
      permission: "ask",
    });
  }
  await expect(send()).rejects.toThrow("129 tools are chosen");
  await send("Refund 5", { connectionIds: [], toolIds: [tool.id] });
  await chatAtRest();
  expect(model.requests[0].body.tools).toHaveLength(1);
});

test("no token or id leads to the Playground", async () => {
  const { api, name, send } = await setUp("ask");
  await send();
  await toolbooth.promptOf(PLAYGROUND);
  for (const token of ["", PLAYGROUND_ID]) {
    const headers = { authorization: `Bearer ${token}` };
    expect((await fetch(service.mcp.address.url, { method: "POST", headers, body: "{}" })).status).toBe(401);
  }
  const caller = { signal: new AbortController().signal, reportProgress: () => undefined };
  expect(await core.calls.call({ agentId: PLAYGROUND_ID, name, arguments: { amount: 5 } }, caller)).toBeNull();
  expect(api.requests).toEqual([]);
});

/** The selection in the first update, which is what a reloaded page starts from. */
async function getSelection(windowApi) {
  for await (const { selection } of await windowApi.playground.watch()) return selection;
}

test("the selection belongs to the chat, and New chat keeps it", async () => {
  const { api, model } = await setUp("allow");
  const other = await toolbooth.setUp(CLOSE_TICKET_TOOL);
  const selection = { connectionIds: [other.connection.id], toolIds: [] };
  await playground.setSelection(selection);

  const reloaded = toolbooth.windowApi();
  expect(await getSelection(reloaded)).toEqual(selection);
  await reloaded.playground.send({ host: model.host, text: "Refund 5" });
  expect((await chatAtRest())[2].result).toEqual({ isError: true, text: "There is no such tool." });
  expect(model.requests[0].body.tools.map((tool) => tool.function.name)).toEqual([other.name]);
  expect(api.requests).toEqual([]);

  await playground.newChat();
  expect(await getSelection(reloaded)).toEqual(selection);
});

test("the first message pins the default selection, which has no production connection", async () => {
  const app = await Toolbooth.start();
  onTestFinished(() => app.dispose());
  const windowApi = app.windowApi();
  const { connection } = await app.setUp(REFUND);
  await app.setUp(REFUND, { connection: { production: true } });
  const model = await setUpModel(app, "compatible", "Done.");
  expect(await getSelection(windowApi)).toBeNull();
  await windowApi.playground.send({ host: model.host, text: "Hello" });
  await app.setUp(REFUND);
  expect(await getSelection(windowApi)).toEqual({ connectionIds: [connection.id], toolIds: [] });
});
