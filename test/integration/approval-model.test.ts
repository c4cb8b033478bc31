import assert from "node:assert/strict";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { holdClock, until } from "../support/clock.ts";
import { httpTool, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const post = (path) => `await http.request({ method: "POST", path: "${path}", data: input });`;
const code = (name, body) => toolSource(name, body, { properties: { n: { type: "integer" } } });

/** One tool for each point at which a person is asked. `writes` holds the paths that each approval lets out. */
const TOOLS = {
  before: { source: code("before", post("/a") + post("/b")), writes: [["/a", "/b"]] },
  each: { source: code("each", post("/c") + post("/d")), writes: [["/c"], ["/d"]], askAt: "write" },
  send: { source: httpTool({ method: "POST", endpoint: "/e" }, { n: "integer" }), writes: [["/e"]] },
};

const toolName = fc.constantFrom(...Object.keys(TOOLS));
const stepOf = (name, weight, ...values) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...values) });
const step = fc.oneof(
  stepOf("call", 6, toolName, fc.nat(1)),
  stepOf("repeat", 8, fc.nat()),
  stepOf("cancel", 8, fc.nat()),
  stepOf("approve", 10, fc.nat()),
  stepOf("deny", 3, fc.nat()),
  stepOf("publish", 3, toolName),
  stepOf("expire", 1),
  stepOf("revoke", 1),
  stepOf("restart", 1),
);

/** Does each step to the real app, and works out from the rules alone what the provider may then have received. */
class World {
  /** Oldest first. One that has `ended` holds a result that its agent has not heard. */
  calls = [];
  expectedWrites = [];
  seen = new Set();

  constructor(app, connection, tools) {
    Object.assign(this, { app, connection, tools });
    this.newAgent();
  }

  call(name, n) {
    const duplicates = this.calls.filter((call) => call.name === name && call.n === n && !call.caller);
    const left = duplicates.find(({ ended }) => ended) ?? duplicates[0];
    const call = left ?? { name, n, stage: 0 };
    if (!left) this.calls.push(call);
    call.caller = new AbortController();
    const request = { agentId: this.agent.id, name, arguments: { n } };
    void this.app.core.calls.call(request, { signal: call.caller.signal, reportProgress: () => undefined });
    if (call.ended) this.forget(call, "a repeat heard how its call ended");
    else this.advance(call, "a repeat ran a parked approval");
  }

  repeat(index) {
    this.pick(index, this.calls, ({ name, n }) => this.call(name, n));
  }

  cancel(index) {
    this.pick(index, this.waiting, (call) => {
      call.caller?.abort();
      call.caller = null;
    });
  }

  approve(index) {
    this.pick(index, this.waiting, (call) => {
      this.app.core.approvals.approve(call.promptId);
      call.approved = true;
      this.advance(call, "an approval ran at once");
    });
  }

  deny(index) {
    this.pick(index, this.waiting, (call) => {
      this.app.core.approvals.deny(call.promptId, "");
      this.end(call, true);
    });
  }

  publish(name) {
    const { tools } = this.app.core;
    const { id, builds } = this.tools[name];
    const { version, published } = tools.get(id);
    tools.publish(id, version, builds[published.revision % 2], { enable: true });
    // A call that has written keeps its prompt, so that it can finish.
    for (const call of this.waiting.filter((each) => each.name === name && each.stage === 0)) this.end(call, false);
  }

  /** Long enough for each call to be parked, to expire, and to be forgotten. */
  async expire() {
    this.calls = [];
    vi.advanceTimersByTime(16 * 60_000);
    await this.check();
    vi.advanceTimersByTime(16 * 60_000);
  }

  async revoke() {
    this.app.core.agents.revoke(this.agent.id);
    this.calls = [];
    await this.check();
    this.newAgent();
  }

  async restart() {
    this.calls = [];
    await this.app.restart();
  }

  async check() {
    const { app, agent, waiting } = this;
    const open = () =>
      app.core.log
        .list({ callsOnly: true, limit: 100 })
        .filter(({ status }) => ["running", "waiting"].includes(status));
    await until(
      () => open().length === app.promptsOf(agent).length && open().every(({ status }) => status === "waiting"),
    );
    assert.deepEqual(
      this.connection.api.requests.map(({ url, body }) => url + body),
      this.expectedWrites,
    );

    const prompts = app.promptsOf(agent);
    const fresh = prompts.find(({ id }) => !waiting.some(({ promptId }) => promptId === id));
    for (const call of waiting) call.promptId ??= fresh?.id;
    assert.deepEqual(
      new Map(
        prompts.map(({ id, toolName: name, approved, parkedUntil }) => [id, [name, approved, parkedUntil !== null]]),
      ),
      new Map(waiting.map(({ promptId, name, approved = false, caller }) => [promptId, [name, approved, !caller]])),
    );
  }

  get waiting() {
    return this.calls.filter(({ ended }) => !ended);
  }

  advance(call, event) {
    if (!call.approved || !call.caller) return;
    const { writes } = TOOLS[call.name];
    this.expectedWrites.push(...writes[call.stage].map((path) => `${path}{"n":${call.n}}`));
    Object.assign(call, { stage: call.stage + 1, approved: false, promptId: undefined });
    if (call.stage === writes.length) this.forget(call, `${event}: ${call.name}`);
  }

  end(call, isWorthTelling) {
    if (!call.caller && isWorthTelling) call.ended = true;
    else this.forget(call, "a call ended");
    if (call.approved) this.seen.add("an approval died unused");
  }

  forget(call, event) {
    this.calls = this.calls.filter((other) => other !== call);
    this.seen.add(event);
  }

  pick(index, calls, act) {
    if (calls.length > 0) act(calls[index % calls.length]);
  }

  newAgent() {
    this.agent = this.app.addAgent({ connectionIds: [this.connection.id] });
  }
}

const app = await Toolbooth.shared();

test("in any order of events, each write has one approval of its own and a caller", { timeout: 180_000 }, async () => {
  const connection = await app.addConnection();
  const tools = {};
  for (const [name, { source, askAt }] of Object.entries(TOOLS)) {
    const { id } = await app.publish(connection, source, { permission: "ask" });
    app.configure({ id }, { askAt });
    await app.save(connection, `${source}\n`, id);
    tools[name] = {
      id,
      builds: await Promise.all([1, 2].map((number) => app.core.authoring.buildRevision(id, number))),
    };
  }
  holdClock();

  const world = new World(app, connection, tools);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 50, maxLength: 50 }), async (steps) => {
      for (const [name, ...values] of [["revoke"], ...steps]) {
        await world[name](...values);
        await world.check();
      }
    }),
    { numRuns: 30, endOnFailure: true },
  );
  // So that the run cannot pass by never reaching the cases that matter.
  expect([...world.seen]).toEqual(
    expect.arrayContaining([
      ...Object.keys(TOOLS).flatMap((name) => [
        `an approval ran at once: ${name}`,
        `a repeat ran a parked approval: ${name}`,
      ]),
      "an approval died unused",
      "a repeat heard how its call ended",
    ]),
  );
});
