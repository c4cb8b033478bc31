import { describe, expect, onTestFinished, test, vi } from "vitest";
import { holdClock, skipAhead, until } from "../support/clock.ts";
import { CLIENT_KINDS } from "../support/mcp-client.ts";
import { CLOSE_TICKET_TOOL, REFUND_TOOL } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const MINUTE = 60_000;
const UNAUTHORIZED = /401|expired|Unauthorized|token/;
const ANY_AMOUNT = { widenedPaths: [["amount"]] };

const app = await Toolbooth.shared();
const { agents, approvals, grants } = app.core;
const setUp = (options) => app.setUp(REFUND_TOOL, { permission: "ask", ...options });
const grantsOf = ({ id }) => grants.all().filter(({ principal }) => principal.id === id);

/** Whether the call needs a person. If it does, they deny it. */
async function asks({ agent, call }, input = { amount: 5 }) {
  let isDone = false;
  const result = call(input).finally(() => (isDone = true));
  await until(() => isDone || app.promptsOf(agent).length > 0);
  for (const { id } of app.promptsOf(agent)) approvals.deny(id, "");
  const { isError, text } = await result;
  if (isError && !text.includes("A person denied")) throw new Error(text);
  return isError;
}

describe("a timed grant", () => {
  async function granted(minutes = 15) {
    const scene = await setUp();
    holdClock();
    const result = scene.call({ amount: 1 });
    approvals.approve((await app.promptOf(scene.agent)).id, minutes, ANY_AMOUNT);
    await result;
    return scene;
  }

  test.each([15, 60])("covers one agent's calls for %i minutes, on record", async (minutes) => {
    const scene = await granted(minutes);
    const other = app.addAgent({ connectionIds: [scene.connection.id] });
    const otherClient = await app.connect(other);
    expect(await asks({ agent: other, call: (input) => otherClient.call(scene.name, input) })).toBe(true);

    vi.advanceTimersByTime(minutes * MINUTE - 1);
    expect(await asks(scene)).toBe(false);
    expect(app.callsOf(scene.agent)[1].details.events[0].text).toContain("a timed grant covers it");
    vi.advanceTimersByTime(1);
    expect([await asks(scene, { amount: 6 }), grantsOf(scene.agent)]).toEqual([true, []]);
  });

  test.each([
    ["it is revoked", ({ agent }) => grants.revoke(grantsOf(agent)[0].id)],
    ["the computer has slept past its end", () => skipAhead(16 * MINUTE, [Date])],
    [
      "a revision is published",
      ({ connection, tool }) => app.publish(connection, `${REFUND_TOOL}\n`, { toolId: tool.id }),
    ],
    ["the connection is changed", ({ connection }) => app.amend(connection, { production: true })],
    [
      "the tool was denied for a moment",
      async ({ tool, agent }) => {
        app.configure(tool, { permission: "deny" });
        await until(() => grantsOf(agent).length === 0);
        app.configure(tool, { permission: "ask" });
      },
    ],
  ])("ends when %s", async (_, change) => {
    const scene = await granted();
    await change(scene);
    expect([await asks(scene), grantsOf(scene.agent)]).toEqual([true, []]);
  });

  test("made at one write covers the call's later writes", async () => {
    const { call, agent, api, tool } = await app.setUp(CLOSE_TICKET_TOOL, { permission: "ask" });
    app.configure(tool, { askAt: "write" });
    const result = call({ id: 7 });
    approvals.approve((await app.promptOf(agent)).id, 15);
    expect([(await result).isError, api.requests.length]).toEqual([false, 3]);
  });
});

describe("conditions", () => {
  const SMALL = { properties: { amount: { maximum: 50 }, note: { maxLength: 20 } } };

  test("let Ask pass by value, and a missing value does not pass", async () => {
    const scene = await setUp();
    app.configure(scene.tool, { conditions: SMALL });
    expect(await asks(scene, { amount: 50, note: "" })).toBe(false);
    expect(app.callsOf(scene.agent)[0].details.events[0].text).toContain("meet its conditions");
    expect(await asks(scene, { amount: 50.01, note: "" })).toBe(true);
    expect(await asks(scene, { amount: 1 })).toBe(true);
    expect(scene.api.requests).toHaveLength(1);
  });

  test("do not weaken Deny or an agent's own Ask, and do not survive the archive", async () => {
    const scene = await setUp();
    const { tool, agent, client } = scene;
    app.configure(tool, { conditions: SMALL });
    app.updateAgent(agent, { exceptions: { [tool.id]: "ask" } });
    expect(await asks(scene, { amount: 1, note: "" })).toBe(true);
    app.configure(tool, { permission: "deny" });
    expect(await client.toolNames()).toEqual([]);
    app.core.tools.archive(tool.id, app.core.tools.get(tool.id).version);
    expect(app.core.tools.get(tool.id).conditions).toBeNull();
  });
});

test("an agent's limit per minute refuses on record, says when to try again, and slides", async () => {
  const { call, agent, api } = await setUp({ permission: "allow", agent: { callsPerMinute: 2 } });
  await call({ amount: "not counted" });
  await call({ amount: 1 });
  await call({ amount: 2 });
  expect((await call({ amount: 3 })).text).toMatch(/2 calls a minute. Try again in \d+ s. Nothing was sent/);
  expect([api.requests.length, app.callsOf(agent).at(-1).status]).toEqual([2, "refused"]);
  skipAhead(MINUTE);
  expect(await call({ amount: 3 })).toMatchObject({ isError: false });
});

describe.each(CLIENT_KINDS)("the token of a %s client", (kind) => {
  test("stops when replaced, with its waiting call, and the new one has the same access", async () => {
    const { call, agent, name, api } = await setUp({ kind });
    call({ amount: 1 }).catch(() => undefined);
    await app.promptOf(agent);
    const token = agents.rotateToken(agent.id);
    await until(() => app.promptsOf(agent).length === 0);
    await expect(call({ amount: 1 })).rejects.toThrow(UNAUTHORIZED);
    expect([await (await app.connect({ token }, kind)).toolNames(), api.requests]).toEqual([[name], []]);
  });

  test("stops at its expiry, also for a call that was waiting", async () => {
    const { call, agent, api } = await setUp({ kind, agent: { expiresAt: Date.now() + 10 * MINUTE } });
    const result = call({ amount: 1 }).catch((error) => ({ isError: true, error }));
    const { id } = await app.promptOf(agent);
    skipAhead(10 * MINUTE, [Date]);
    approvals.approve(id);
    expect([(await result).isError, api.requests]).toEqual([true, []]);
    await expect(call({ amount: 1 })).rejects.toThrow(UNAUTHORIZED);
    expect(app.callsOf(agent).at(-1).summary).toBe("The agent's token has expired");
  });
});

test("an expiry ends the agent's parked calls and grants, and a later date does not bring them back", async () => {
  const scene = await setUp({ agent: { waitSeconds: 1, expiresAt: Date.now() + 5 * MINUTE } });
  const { call, agent } = scene;
  await call({ amount: 5 });
  approvals.approve((await app.promptOf(agent)).id, 60);
  skipAhead(5 * MINUTE, [Date]);
  await until(() => app.promptsOf(agent).length + grantsOf(agent).length === 0);
  app.updateAgent(agent, { expiresAt: null });
  expect([await asks(scene), scene.api.requests]).toEqual([true, []]);
});

test("a parked approval does not outlast its 15 minutes while the computer sleeps", async () => {
  const scene = await setUp({ agent: { waitSeconds: 1 } });
  await scene.call({ amount: 5 });
  approvals.approve((await app.promptOf(scene.agent)).id);
  skipAhead(15 * MINUTE, [Date]);
  expect((await scene.call({ amount: 5 })).text).toContain("not yet approved");
  expect([app.callsOf(scene.agent).map(({ status }) => status), scene.api.requests]).toEqual([
    ["expired", "waiting"],
    [],
  ]);
});

test("a grant does not cover a call that began before its connection was changed", async () => {
  const { call, agent, api, tool, connection } = await app.setUp(CLOSE_TICKET_TOOL, { permission: "ask" });
  app.configure(tool, { askAt: "write" });
  const { answer } = api;
  const held = new Promise((resolve) => (api.answer = (...exchange) => resolve(exchange)));
  const old = call({ id: 1 });
  const firstRead = await held;
  api.answer = answer;
  app.amend(connection, { production: true });
  const current = call({ id: 2 });
  approvals.approve((await app.promptOf(agent)).id, 15);
  await current;
  answer(...firstRead);
  expect([(await old).text, api.requests.length]).toEqual([expect.stringContaining("connection was changed"), 4]);
});

test("a connection's new name ends neither a waiting call nor a grant", async () => {
  const { call, agent, api, connection } = await app.setUp(REFUND_TOOL, { permission: "ask" });
  const waiting = call({ amount: 1 });
  const { id } = await app.promptOf(agent);
  app.amend(connection, { account_alias: "Renamed once" });
  approvals.approve(id, 15, ANY_AMOUNT);
  expect((await waiting).isError).toBe(false);
  app.amend(connection, { account_alias: "Renamed twice" });
  expect([(await call({ amount: 2 })).isError, api.requests.length]).toEqual([false, 2]);
});

test("Pause all stops new calls and repeats, on record, and lasts over a restart as last seen does", async () => {
  const own = await Toolbooth.start();
  onTestFinished(() => own.dispose());
  const { call, agent, api, name } = await own.setUp(REFUND_TOOL, { permission: "ask", agent: { waitSeconds: 1 } });
  await call({ amount: 1 });
  own.core.approvals.approve((await own.promptOf(agent)).id);

  own.core.pause.setPaused(true);
  expect((await call({ amount: 1 })).text).toMatch(/paused all calls.*Nothing has been sent/);
  expect((await call({ amount: 2 })).text).toContain("paused all calls");
  expect(own.callsOf(agent).map(({ status }) => status)).toEqual(["waiting", "refused"]);

  await own.restart();
  expect(own.core.presence.lastSeenAt(agent.id)).toBeGreaterThanOrEqual(agent.createdAt);
  own.configure(own.core.tools.all()[0], { permission: "allow" });
  const client = await own.connect(agent);
  expect([(await client.call(name, { amount: 1 })).isError, api.requests]).toEqual([true, []]);
  own.core.pause.setPaused(false);
  expect(await client.call(name, { amount: 1 })).toMatchObject({ isError: false });
});
