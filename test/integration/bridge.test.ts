import { describe, expect, test, vi } from "vitest";
import { json } from "../fakes/api.ts";
import { until } from "../support/clock.ts";
import { runCommand } from "../support/command.ts";
import { CLIENT_KINDS } from "../support/mcp-client.ts";
import { httpTool } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const LIST = httpTool(
  { endpoint: "/a" },
  { n: "integer" },
  { output_schema: { type: "array", items: { type: "integer" } } },
);

async function setUp(kind, permission) {
  const { agent, api, name, tool } = await app.setUp(LIST, { permission });
  api.answer = ({ body }, response) => json(response, [JSON.parse(body).n]);
  const onToolsChanged = vi.fn();
  const client = await app.connect(agent, kind, { bridged: true, onToolsChanged });
  expect(await client.toolNames()).toEqual([name]);
  return { agent, api, tool, client, onToolsChanged, call: (...rest) => client.call(name, ...rest) };
}

describe.each(CLIENT_KINDS)("a %s client through the bridge", (kind) => {
  test("calls, hears of changes, and survives a restart of the app", async () => {
    const { call, tool, client, onToolsChanged } = await setUp(kind);
    expect((await call({ n: 1 })).structuredContent).toEqual(kind === "modern" ? [1] : { result: [1] });
    expect((await call({ n: "x" })).text).toContain("must be integer");

    const restarted = app.restart({ samePort: true });
    await until(() => app.isClosed);
    expect((await call({ n: 2 })).text).toBe("[2]");
    await restarted;
    await until(() => onToolsChanged.mock.calls.length === 1);
    app.configure(tool, { permission: "deny" });
    await until(() => onToolsChanged.mock.calls.length === 2);
    await expect(call({ n: 3 })).rejects.toMatchObject({ code: -32602 });
    expect(await client.toolNames()).toEqual([]);
  });

  test("gets progress while it waits, and its cancellation parks the call", async () => {
    const { call, agent, api } = await setUp(kind, "ask");
    const [cancel, onprogress] = [new AbortController(), vi.fn()];
    const first = call({ n: 1 }, { signal: cancel.signal, onprogress }).catch(() => undefined);
    await until(() => onprogress.mock.calls.length > 0);
    cancel.abort();
    await first;
    app.core.approvals.approve((await app.promptOf(agent, { parkedUntil: expect.any(Number) })).id);
    expect(api.requests).toEqual([]);
    expect([(await call({ n: 1 })).text, api.requests.length]).toEqual(["[1]", 1]);
  });
});

test("a bridge that ends takes its caller along, and a revoked token is named", async () => {
  const { call, agent, client } = await setUp("v1", "ask");
  void call({ n: 1 }).catch(() => undefined);
  await app.promptOf(agent);
  await client.close();
  await app.promptOf(agent, { parkedUntil: expect.any(Number) });

  const other = await setUp("v1");
  app.core.agents.revoke(other.agent.id);
  expect((await other.call({ n: 1 })).text).toMatch(/does not accept TOOLBOOTH_TOKEN.*Nothing was sent/);
  await expect(other.client.toolNames()).rejects.toThrow("does not accept TOOLBOOTH_TOKEN");
});

test.each([
  [{}, "Set TOOLBOOTH_TOKEN"],
  [{ TOOLBOOTH_TOKEN: "t", TOOLBOOTH_URL: "http://example.com/mcp" }, "must be on this computer"],
])("with %j it says what is wrong, and writes nothing to stdout", async (env, message) => {
  expect(await runCommand(["stdio"], env)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});
