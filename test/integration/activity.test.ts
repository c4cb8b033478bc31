import { expect, onTestFinished, test } from "vitest";
import { json } from "../fakes/api.ts";
import { REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();

test("a call is on record before it runs, its write before it leaves, and all of it afterwards", async () => {
  const { call, agent, api, name } = await app.setUp(REFUND_TOOL);
  let during;
  api.answer = (_, response) => {
    [during] = app.callsOf(agent);
    json(response, { id: "r1" });
  };
  await call({ amount: 5 });
  expect(during).toMatchObject({
    status: "running",
    arguments: '{"amount":5}',
    details: { exchanges: [{ fate: "sending" }] },
  });
  expect(app.callsOf(agent)).toMatchObject([
    {
      status: "succeeded",
      actor: agent.name,
      toolName: name,
      revision: 1,
      durationMs: expect.any(Number),
      details: {
        events: [{ text: "Allow: set on the connection" }],
        exchanges: [
          {
            request: { method: "POST", url: `${api.url}/refunds`, body: '{"amount":5}' },
            status: 200,
            replyBody: '{"id":"r1"}',
          },
        ],
        result: '{"refundId":"r1"}',
      },
    },
  ]);
});

test("if the record cannot be written, the call does not run", async () => {
  const { call, api } = await app.setUp(REFUND_TOOL);
  app.core.store.database.pragma("query_only = ON");
  onTestFinished(() => void app.core.store.database.pragma("query_only = OFF"));
  expect(await call({ amount: 5 })).toMatchObject({
    isError: true,
    text: expect.stringContaining("The call did not run"),
  });
  expect(api.requests).toEqual([]);
});

test("a body is kept up to 64 KiB, and the agent still gets all of it", async () => {
  const { call, agent, api } = await app.setUp(
    toolSource("t", 'return (await http.request({ path: "/" })).data.length;'),
  );
  for (const size of [65_536, 65_537]) {
    api.answer = (_, response) => response.end("x".repeat(size));
    expect((await call()).text).toBe(String(size));
  }
  const kept = app.callsOf(agent).map(({ details }) => details.exchanges[0].replyBody);
  expect(kept).toEqual(["x".repeat(65_536), `${"x".repeat(65_533)}…`]);
});

test.each([200, 422])("with bodies switched off, nothing of a %i reply is kept", async (status) => {
  const source = toolSource(
    "t",
    'const { data } = await http.request({ method: "POST", path: "/", data: "private" }); console.log(data); return data;',
  );
  const { call, agent, api } = await app.setUp(source, { connection: { log_bodies: false } });
  api.answer = (_, response) => json(response, "private", status);
  expect((await call()).text).toContain("private");
  expect(app.callsOf(agent)).toMatchObject([{ details: { exchanges: [{ status }] } }]);
  expect(JSON.stringify(app.callsOf(agent))).not.toContain("private");
});

test("changes are recorded, and one that is refused leaves no entry", async () => {
  const { connection, tool } = await app.setUp(REFUND_TOOL);
  await expect(app.publish(connection, REFUND_TOOL)).rejects.toThrow("already has");
  app.configure(tool, { enabled: false });
  const summaries = app.core.log.list({ connectionId: connection.id, limit: 20 }).map(({ summary }) => summary);
  expect(summaries.toReversed()).toEqual([
    "Added the connection",
    "Saved revision 1",
    "Published revision 1",
    "Set to allow (was ask)",
    expect.stringMatching(/^Agent .*: not granted → granted$/),
    "Saved revision 1",
    "Disabled",
  ]);
});
