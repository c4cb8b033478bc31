import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createCore } from "../../main/core.ts";
import { Service } from "../../main/service.ts";
import { freePort } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { CLIENT_KINDS } from "../support/mcp-client.ts";
import { REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();

const rpc = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
const INITIALIZE = rpc("initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "raw", version: "1" },
});

/** A request with any headers at all, which `fetch` would not allow. */
async function post({ token, path = "/mcp", body = INITIALIZE, headers = {} }) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const request = httpRequest(new URL(path, app.mcpUrl), {
    method: "POST",
    headers: { ...usual, ...(token && { authorization: `Bearer ${token}` }), ...headers },
  });
  const [response] = await once(request.end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

describe.each(CLIENT_KINDS)("a %s client", (kind) => {
  test("sees the definition and nothing else, and gets structured results", async () => {
    const outputSchema = { type: "object", properties: { n: { type: "number" } } };
    const extra = `title: "Count", readOnly: true, outputSchema: ${JSON.stringify(outputSchema)},`;
    const { client, call, name } = await app.setUp(toolSource("count", "return { n: 1 };", { extra }), { kind });
    expect((await client.sdk.listTools()).tools).toEqual([
      {
        name,
        title: "Count",
        description: "A tool for a test.",
        inputSchema: { type: "object", properties: {}, required: [], additionalProperties: false },
        outputSchema,
        annotations: { readOnlyHint: true },
      },
    ]);
    expect(await call()).toMatchObject({ isError: false, text: '{"n":1}', structuredContent: { n: 1 } });
  });

  test("can call a tool whose output schema is an array", async () => {
    const { client, call } = await app.setUp(
      toolSource("list", "return [1];", { extra: 'outputSchema: { type: "array" },' }),
      { kind },
    );
    await client.toolNames();
    expect(await call()).toMatchObject({
      isError: false,
      text: "[1]",
      structuredContent: kind === "modern" ? [1] : { result: [1] },
    });
  });

  test("is told when a tool is denied, and cannot tell it from one that does not exist", async () => {
    const { agent, tool, name, api } = await app.setUp(REFUND_TOOL);
    let noticeCount = 0;
    const client = await app.connect(agent, kind, { onToolsChanged: () => (noticeCount += 1) });
    expect(await client.toolNames()).toEqual([name]);
    await until(() => !app.core.presence.needsRestartToSeeChanges(agent.id));

    app.configure(tool, { permission: "deny" });
    const errorOf = (called) =>
      client.call(called, { amount: 1 }).catch(({ code, message }) => [code, message.replace(called, "NAME")]);
    expect(await errorOf(name)).toEqual([-32602, expect.stringContaining("Unknown tool: NAME")]);
    expect(await errorOf(name)).toEqual(await errorOf("nothing"));
    await until(() => noticeCount === 1);
    expect([await client.toolNames(), api.requests]).toEqual([[], []]);
    expect(
      app
        .callsOf(agent)
        .map(({ status, summary }) => [status, summary])
        .slice(1),
    ).toEqual([
      ["refused", "Set on the connection"],
      ["refused", "No published tool has this name"],
    ]);
  });
});

test("an agent hears nothing of changes to another's tools", async () => {
  const [mine, theirs] = [await app.setUp(REFUND_TOOL), await app.setUp(REFUND_TOOL)];
  let noticeCount = 0;
  const client = await app.connect(mine.agent, "modern", { onToolsChanged: () => (noticeCount += 1) });
  app.configure(theirs.tool, { enabled: false });
  await client.toolNames();
  app.configure(mine.tool, { enabled: false });
  await until(() => noticeCount > 0);
  await client.toolNames();
  expect(noticeCount).toBe(1);
});

test("a client that ignores notices, or listens for none, is known to need a restart", async () => {
  const [codex, silent, absent] = [app.addAgent(), app.addAgent(), app.addAgent()];
  await (await app.connect(codex, "v1", { name: "codex-mcp-client" })).toolNames();
  await (await app.connect(silent, "modern")).toolNames();
  expect([codex, silent, absent].map(({ id }) => app.core.presence.needsRestartToSeeChanges(id))).toEqual([
    true,
    true,
    false,
  ]);
});

describe("the port", () => {
  test.each([undefined, "tb_wrong"])("answers the token %s with 401", async (token) => {
    expect(await post({ token })).toMatchObject({ status: 401, headers: { "www-authenticate": "Bearer" } });
  });

  test("records the first request of nobody's, and counts those that follow", async () => {
    const own = await Toolbooth.start();
    onTestFinished(() => own.dispose());
    holdClock();
    const knock = (request) => post({ path: own.mcpUrl, ...request });
    const alerts = () =>
      own.core.log
        .list({ text: "turned away", limit: 9 })
        .map(({ summary }) => summary)
        .toReversed();
    for (const token of [undefined, "tb_wrong", "tb_wrong"]) await knock({ token });
    await knock({ headers: { origin: "null" } });
    vi.advanceTimersByTime(10 * 60_000);
    for (const token of ["tb_wrong", "tb_wrong"]) await knock({ token });
    vi.useRealTimers();
    await own.restart();
    expect(alerts()).toEqual([
      "Turned away a request with a missing or unknown token.",
      "Turned away a request with a foreign Host or Origin.",
      "Turned away 2 more requests with a missing or unknown token.",
      "Turned away a request with a missing or unknown token.",
      "Turned away 1 more request with a missing or unknown token.",
    ]);
  });

  test("records a request that comes while it is locked", async () => {
    const own = await Toolbooth.start();
    const { token } = own.addAgent();
    await own.stop();
    const service = new Service(createCore(own.dataDir));
    onTestFinished(() =>
      service
        .close()
        .then(() => service.core.close())
        .then(() => own.dispose()),
    );
    await service.listen(0);
    expect((await post({ token, path: service.mcp.address.url })).status).toBe(503);
    expect(service.core.log.list({ limit: 1 })).toMatchObject([
      { status: "alert", summary: "Turned away a request while Toolbooth was locked." },
    ]);
  });

  test("refuses a revoked token, in a session too, and records its calls", async () => {
    const { agent, call, api } = await app.setUp(REFUND_TOOL, { kind: "legacy" });
    app.core.agents.revoke(agent.id);
    await expect(call({ amount: 1 })).rejects.toThrow(/401|revoked|Unauthorized/);
    expect([app.callsOf(agent), api.requests]).toMatchObject([
      [{ status: "refused", summary: "The agent is revoked" }],
      [],
    ]);
  });

  test("refuses a token that is replaced while its request is still arriving", async () => {
    const { id, token } = app.addAgent();
    const request = httpRequest(app.mcpUrl, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${token}`, expect: "100-continue" },
    });
    await once(request, "continue");
    app.core.agents.rotateToken(id);
    const [response] = await once(request.end(INITIALIZE), "response");
    expect(response.resume().statusCode).toBe(401);
  });

  test("answers a foreign Host or Origin with 403, and its own with 200", async () => {
    const { token } = app.addAgent();
    const { port, origin } = new URL(app.mcpUrl);
    const statusWith = async (headers) => (await post({ token, headers })).status;
    const foreign = [
      { host: `evil.example:${port}` },
      { host: "127.0.0.1:1" },
      { origin: "https://evil.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ];
    expect(await Promise.all(foreign.map(statusWith))).toEqual([403, 403, 403, 403, 403]);
    expect(await Promise.all([{ origin }, { host: `localhost:${port}` }].map(statusWith))).toEqual([200, 200]);
  });

  test.each(["/", "/api", "/.well-known/oauth-protected-resource"])("serves nothing at %s", async (path) => {
    expect((await post({ token: app.addAgent().token, path })).status).toBe(404);
  });

  test("ties a session to the token that opened it", async () => {
    const [owner, other] = [app.addAgent(), app.addAgent()];
    const headers = { "mcp-session-id": (await post(owner)).headers["mcp-session-id"] };
    const statusFor = async ({ token }) => (await post({ token, headers, body: rpc("tools/list") })).status;
    expect([await statusFor(other), await statusFor(owner)]).toEqual([404, 200]);
  });

  test("keeps 256 sessions for an agent, and then lets the oldest go", async () => {
    const agent = app.addAgent();
    const open = async () => ({ "mcp-session-id": (await post(agent)).headers["mcp-session-id"] });
    const statusOf = async (headers) => (await post({ ...agent, headers, body: rpc("ping") })).status;
    const sessions = [];
    while (sessions.length < 256) sessions.push(await open());
    for (const session of sessions) expect(await statusOf(session)).toBe(200);
    await open();
    expect((await Promise.all(sessions.map(statusOf))).filter((status) => status === 404)).toHaveLength(1);
  });

  test("takes a request of 4 MiB and no more, and names malformed JSON", async () => {
    const { token } = app.addAgent();
    expect((await post({ token, body: INITIALIZE.padEnd(4 * 2 ** 20) })).status).toBe(200);
    expect(await post({ token, body: INITIALIZE.padEnd(4 * 2 ** 20 + 1) })).toMatchObject({
      status: 413,
      body: expect.stringContaining("4 MiB"),
    });
    expect(await post({ token, body: "{" })).toMatchObject({ status: 400, body: expect.stringContaining("-32700") });
  });

  test("refuses arguments that nest without end, on record", async () => {
    const { agent, name } = await app.setUp(REFUND_TOOL);
    const headers = { "mcp-session-id": (await post(agent)).headers["mcp-session-id"] };
    const body = rpc("tools/call", { name, arguments: { amount: "DEEP" } }).replace(
      '"DEEP"',
      "[".repeat(200_000) + "]".repeat(200_000),
    );
    expect((await post({ ...agent, headers, body })).body).toContain("nest more than 64 levels");
    expect(app.callsOf(agent)).toMatchObject([{ status: "refused" }]);
  });

  test("records a call that is malformed or too large", async () => {
    const { agent, name } = await app.setUp(REFUND_TOOL);
    const headers = { "mcp-session-id": (await post(agent)).headers["mcp-session-id"] };
    expect((await post({ ...agent, headers, body: rpc("tools/call", { name, arguments: "49" }) })).body).toContain(
      '"error"',
    );
    await post({ ...agent, headers, body: " ".repeat(4 * 2 ** 20 + 1) });
    expect(app.callsOf(agent)).toMatchObject([
      { status: "refused", toolName: name },
      { summary: expect.stringContaining("4 MiB") },
    ]);
  });

  test("can be moved, and stays put if the new one is taken", async () => {
    const { agent, name, api } = await app.setUp(REFUND_TOOL);
    const before = app.mcpUrl;
    await expect(app.service.listen(Number(new URL(api.url).port))).rejects.toThrow("is in use");
    expect([app.mcpUrl, app.service.portProblem]).toEqual([before, null]);

    const port = await freePort();
    await app.service.listen(port);
    expect([app.mcpUrl, await (await app.connect(agent)).toolNames()]).toEqual([
      `http://127.0.0.1:${port}/mcp`,
      [name],
    ]);
  });
});
