import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { json, SECRET } from "../fakes/api.ts";
import { startUpstream, upstreamTool } from "../fakes/upstream.ts";
import { holdClock, until } from "../support/clock.ts";
import { PASSPHRASE, ROOT, runCommand } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { Gate } from "../support/gate.ts";
import { CLIENT_KINDS } from "../support/mcp-client.ts";
import { isRunning } from "../support/processes.ts";
import { CLOSE_TICKET_TOOL, httpTool, REFUND_TOOL } from "../support/sources.ts";
import { LENIENT_STOPS, STRICT_STOPS } from "../support/stop-controls.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const { approvals, grants, pause } = app.core;
const listMethods = (api) => api.requests.map(({ method }) => method);

function pauseAll() {
  pause.setPaused(true);
  onTestFinished(() => pause.setPaused(false));
}

function createTempDirectory() {
  const directory = makeTempDir();
  onTestFinished(() => removeDir(directory));
  return directory;
}

/** Holds the responses to requests with `method`. */
function holdResponses(api, method) {
  const gate = new Gate();
  gate.close();
  api.answer = (request, response) =>
    request.method === method ? gate.pass(() => json(response, { id: "1" })) : json(response, { id: "1" });
  return gate;
}

describe("a handler whose first write is in flight", () => {
  test.each(CLIENT_KINDS.flatMap((kind) => ["Revoke", "replacing the token"].map((stop) => [stop, kind])))(
    "is stopped by %s, and a %s client and the log learn that the write succeeded",
    async (stop, kind) => {
      const { call, api, agent } = await app.setUp(CLOSE_TICKET_TOOL, { kind });
      const gate = holdResponses(api, "POST");
      const result = call({ id: 7 });
      await until(() => gate.heldCount === 1);
      STRICT_STOPS[stop](app.core, { agent });
      // Long enough for the agent's sessions to be closed, if they were closed before the call had ended.
      await expect(call({ id: 8 })).rejects.toThrow(/401|token|Unauthorized/);
      gate.open();

      const statement = "These writes had already succeeded, so do not repeat them: POST /notes.";
      expect(await result).toMatchObject({
        isError: true,
        text: expect.stringContaining(statement),
        structuredContent: { error: expect.stringContaining(statement), writes: { succeeded: ["POST /notes"] } },
      });
      expect(listMethods(api)).not.toContain("PUT");
      expect(app.callsOf(agent)[0]).toMatchObject({
        status: "refused",
        summary: expect.stringMatching(/^Stopped: the agent.*POST \/notes/),
        details: { exchanges: [{ status: 200 }, { fate: "succeeded", replyBody: '{"id":"1"}' }] },
      });
    },
  );

  test("stays stopped after Pause all and Resume", async () => {
    const { call, api } = await app.setUp(CLOSE_TICKET_TOOL);
    const gate = holdResponses(api, "POST");
    const result = call({ id: 7 });
    await until(() => gate.heldCount === 1);
    await app.windowApi().settings.setPaused(true);
    await app.windowApi().settings.setPaused(false);
    gate.open();
    expect([(await result).text, listMethods(api)]).toEqual([
      expect.stringContaining("paused all calls"),
      ["GET", "POST"],
    ]);
  });

  test("is stopped by Disable once the provider has rejected that write", async () => {
    const source = CLOSE_TICKET_TOOL.replace("data.id } });", "data.id } }).catch(() => 0);");
    const { call, api, tool } = await app.setUp(source);
    api.answer = ({ method }, response) => {
      if (method === "POST") app.configure(tool, { enabled: false });
      json(response, { id: "1" }, method === "POST" ? 409 : 200);
    };
    expect((await call({ id: 7 })).structuredContent.writes).toMatchObject({
      rejected: ["POST /notes"],
      notSent: ["PUT /tickets/7"],
    });
    expect(listMethods(api)).toEqual(["GET", "POST"]);
  });

  test("is stopped by a Deny that `apply` commits", async () => {
    const { call, api, connection } = await app.setUp(CLOSE_TICKET_TOOL);
    const { account_alias, base_url, tool_prefix } = connection.settings;
    const directory = writeFiles(createTempDirectory(), {
      [`${connection.key}/close_ticket.tool.ts`]: CLOSE_TICKET_TOOL,
      [`${connection.key}/connection.json`]: {
        account_alias,
        base_url,
        tool_prefix,
        token_input: { token: SECRET },
        tools: { close_ticket: { permission: "deny" } },
      },
    });
    const gate = holdResponses(api, "POST");
    const result = call({ id: 7 });
    await until(() => gate.heldCount === 1);
    const env = { TOOLBOOTH_DATA_DIR: app.dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE };
    expect(await runCommand(["apply", directory, "--publish"], env)).toMatchObject({ code: 0 });
    gate.open();
    expect([(await result).text, listMethods(api)]).toEqual([
      expect.stringContaining("no longer available"),
      ["GET", "POST"],
    ]);
  });
});

test("an HTTP tool whose write is in flight at Pause all still gets its result", async () => {
  const { call, api } = await app.setUp(httpTool({ method: "POST", endpoint: "/orders" }));
  const gate = holdResponses(api, "POST");
  const result = call();
  await until(() => gate.heldCount === 1);
  pauseAll();
  await Promise.resolve();
  gate.open();
  expect(await result).toMatchObject({ isError: false, text: '{"id":"1"}' });
});

test("Pause all stops a run in the editor", async () => {
  const connection = await app.addConnection();
  const gate = holdResponses(connection.api, "GET");
  const draft = { toolId: randomUUID(), connectionId: connection.id, kind: "code", source: CLOSE_TICKET_TOOL };
  const report = app.windowApi().tools.run({ ...draft, argumentsJson: '{"id":7}', mode: "real", replies: [] });
  await until(() => gate.heldCount === 1);
  pauseAll();
  expect((await report).result.text).toMatch(/paused all calls.*No write has taken effect/);
  expect(listMethods(connection.api)).toEqual(["GET"]);
});

test("revoking a timed grant stops a call that it has let in", async () => {
  const { call, api, agent } = await app.setUp(CLOSE_TICKET_TOOL, { permission: "ask" });
  const approved = call({ id: 1 });
  approvals.approve((await app.promptOf(agent)).id, 15, { widenedPaths: [["id"]] });
  await approved;
  const gate = holdResponses(api, "GET");
  const result = call({ id: 2 });
  await until(() => gate.heldCount === 1);
  grants.revoke(grants.all().find(({ principal }) => principal.id === agent.id).id);
  expect([(await result).text, api.requests.length]).toEqual([expect.stringContaining("needs a person's approval"), 4]);
});

test.each(["Disable", "Archive"])(
  "after %s, the retry of a pending call that has written finishes it",
  async (stop) => {
    const { call, api, agent, tool } = await app.setUp(CLOSE_TICKET_TOOL, { permission: "ask" });
    app.configure(tool, { askAt: "write" });
    holdClock();
    const first = call({ id: 7 });
    approvals.approve((await app.promptOf(agent)).id);
    const { id } = await app.promptOf(agent, { earlierWrites: ["POST /notes"] });
    vi.advanceTimersByTime(45_000);
    await first;
    LENIENT_STOPS[stop](app.core, { tools: [tool] });
    approvals.approve(id);
    await expect(call({ id: 8 })).rejects.toThrow("Unknown tool");
    expect([(await call({ id: 7 })).text, listMethods(api)]).toEqual(['"closed"', ["GET", "POST", "PUT"]]);
    await expect(call({ id: 7 })).rejects.toThrow("Unknown tool");
  },
);

describe("a prompt that is approved during Pause all", () => {
  async function approveWhilePaused() {
    const fixture = await app.setUp(REFUND_TOOL, { permission: "ask" });
    holdClock();
    const result = fixture.call({ amount: 1 });
    const { id } = await app.promptOf(fixture.agent);
    pauseAll();
    approvals.approve(id);
    await app.promptOf(fixture.agent, { approved: true });
    return { ...fixture, id, result };
  }

  test("tells its agent why it waits, and runs once after Resume", async () => {
    const { call, api, result } = await approveWhilePaused();
    vi.advanceTimersByTime(45_000);
    expect((await result).text).toMatch(/approved, but all calls are paused\. Nothing has been sent/);
    pause.setPaused(false);
    expect(api.requests).toEqual([]);
    expect([(await call({ amount: 1 })).isError, api.requests.length]).toEqual([false, 1]);
  });

  test("can still be denied", async () => {
    const { api, id, result } = await approveWhilePaused();
    approvals.deny(id, "");
    pause.setPaused(false);
    expect([(await result).text, api.requests]).toEqual([expect.stringContaining("A person denied"), []]);
  });
});

describe("a deleted connection", () => {
  test("does not have its command started again by a call that races the deletion", async () => {
    const startLog = join(createTempDirectory(), "starts");
    const { connections, upstreams, calls } = app.core;
    const command = { command: process.execPath, args: [join(ROOT, "test", "fakes", "upstream-command.ts")] };
    const { connection, agent, call } = await app.setUpServer({ ...command, env: { START_LOG: startLog } });
    const [pid] = JSON.parse((await call("pids")).text);

    const request = { agentId: agent.id, name: `${connection.settings.tool_prefix}env`, arguments: {} };
    const result = calls.call(request, { signal: new AbortController().signal });
    connections.delete(connection.id, connection.version);
    expect((await result).text).toContain("Nothing was sent");
    expect(() => upstreams.of(connection)).toThrow("no longer exists");
    await until(() => !isRunning(pid));
    expect(readFileSync(startLog, "utf8").trim().split("\n")).toHaveLength(1);
  });

  test("has no credential left for a stale copy, and a changed one has only its new credential", async () => {
    const { connections, destinations } = app.core;
    const connection = await app.addConnection();
    const { version } = app.amend(connection, { token_input: { token: "rotated" } });
    expect(destinations.of(connection).credential.headers).toEqual({ authorization: "Bearer rotated" });
    connections.delete(connection.id, version);
    expect(() => destinations.of(connection)).toThrow("no longer exists");
  });
});

test("the header that carries a call's id through the MCP SDK does not reach the server", async () => {
  const upstream = await startUpstream([upstreamTool("a")]);
  onTestFinished(upstream.close);
  expect((await (await app.setUpServer({ base_url: upstream.url })).call("a")).text).toBe("a");
  expect(upstream.headers.flatMap(Object.keys).filter((name) => name.includes("toolbooth"))).toEqual([]);
});
