import { expect, test, vi } from "vitest";
import { holdClock } from "../support/clock.ts";
import { DAY_MS, LOG_ROWS, openFormat4 } from "./released-data/format-4.ts";

const PAGE = { before: LOG_ROWS[0].id + 1, limit: 200 };
const isOpen = ({ status }) => status === "running" || status === "waiting";

/** Each stored row as the API must give it. Calls that were open at the crash become interrupted. */
const EXPECTED_ENTRIES = LOG_ROWS.map((row) => ({
  id: row.id,
  at: row.at,
  status: isOpen(row) ? "interrupted" : row.status,
  summary: isOpen(row) ? expect.stringContaining("stopped") : row.summary,
  actor: row.actor,
  agentId: row.agent_id,
  connectionId: row.connection_id,
  connectionName: row.connection_name,
  production: row.production === 1,
  toolId: row.tool_id,
  toolName: row.tool_name,
  revision: row.revision,
  durationMs: row.duration_ms,
  arguments: row.arguments,
  details: row.status === "waiting" ? { ...JSON.parse(row.details), wasWaiting: true } : JSON.parse(row.details),
}));

async function exportLog(api, format) {
  let text = "";
  for (let before; before !== null;) {
    const page = await api.activity.exportPage({ filter: {}, format, before });
    text += page.text;
    before = page.before;
  }
  return text.trim().split(/\r?\n/);
}

test("lists entries of every status, with details of every delivery status", async () => {
  const { api } = await openFormat4();
  const entries = await Promise.all((await api.activity.list(PAGE)).map(({ id }) => api.activity.get({ id })));
  expect(entries).toMatchObject(EXPECTED_ENTRIES);
  expect(new Set(LOG_ROWS.map(({ status }) => status))).toEqual(
    new Set("running waiting succeeded failed refused denied expired cancelled interrupted change alert".split(" ")),
  );
  expect(new Set(entries.flatMap(({ details }) => details?.exchanges.map(({ fate }) => fate) ?? []))).toEqual(
    new Set(["sending", "succeeded", "rejected", "not-sent", "unknown"]),
  );
});

test("stored entries are found by searches and filters, and are counted in the charts", async () => {
  const { app, api, findTool } = await openFormat4();
  app.core.logIndex.catchUp(Infinity);
  const listIds = async (filter) => (await api.activity.list({ ...PAGE, ...filter })).map(({ id }) => id);
  const { id: toolId, connectionId } = await findTool("refund");
  const hasStatus = (statuses) => (entry) => statuses.includes(entry.status);
  for (const [filter, isMatch] of [
    [{ text: "4812" }, (entry) => entry.arguments === '{"amount":4812}'],
    [{ status: "succeeded" }, hasStatus(["succeeded"])],
    [{ status: "failed" }, (entry) => hasStatus(["failed", "interrupted"])(entry) && !entry.details.wasWaiting],
    [
      { status: "refused" },
      (entry) => hasStatus(["refused", "denied", "expired", "cancelled"])(entry) || entry.details?.wasWaiting,
    ],
    [{ status: "changes" }, hasStatus(["change", "alert"])],
    [{ agentId: "playground" }, (entry) => entry.actor === "Playground"],
    [{ toolId, connectionId }, (entry) => entry.toolId === toolId],
  ]) {
    const expectedIds = EXPECTED_ENTRIES.filter(isMatch).map(({ id }) => id);
    expect(expectedIds).not.toEqual([]);
    expect({ filter, ids: await listIds(filter) }).toEqual({ filter, ids: expectedIds });
  }
  expect(await listIds({ status: "open" })).toEqual([]);

  const totals = await api.activity.totals({ since: LOG_ROWS[0].at - DAY_MS, stepHours: 1 });
  expect(totals.filter(({ toolName }) => toolName === "get_invoice")).toMatchObject([{ calls: 4, errors: 2 }]);
});

test("exports every entry as JSON Lines and as CSV", async () => {
  const { api } = await openFormat4();
  const entries = (await exportLog(api, "jsonl")).map((line) => JSON.parse(line));
  expect(entries.filter(({ id }) => id < PAGE.before)).toMatchObject(
    EXPECTED_ENTRIES.map((entry) => ({ ...entry, at: new Date(entry.at).toISOString() })),
  );
  const lines = await exportLog(api, "csv");
  expect(lines[0]).toContain(
    "id,time,status,actor,connection,production,tool,revision,duration_ms,summary,decisions,arguments,writes,result",
  );
  expect(lines.find((line) => line.startsWith("133,"))).toMatch(/succeeded.*Support.*4812.*POST \/v1\/refunds/);
  expect(lines.find((line) => line.startsWith("142,"))).toMatch(/interrupted.*PUT \/v1\/invoices\/hang-1/);
});

test("an entry becomes a test case that passes", async () => {
  const { api, findTool } = await openFormat4();
  const { id } = await findTool("refund");
  const testCase = await api.cases.fromLog({ entryId: 133 });
  expect(testCase).toMatchObject({ requests: [{ path: "/refunds", reply: { body: { id: "42" } } }] });
  await api.cases.put({
    id,
    version: (await api.cases.list({ id })).version,
    cases: [{ ...testCase, name: "logged" }],
  });
  expect(await api.cases.replay({ id })).toMatchObject([{ differences: [] }]);
});

test("retention continues from its stored clock, one day per hourly run", async () => {
  holdClock();
  const { api } = await openFormat4({ elapsedMs: 400 * DAY_MS });
  await vi.advanceTimersByTimeAsync(5000);
  expect(await api.activity.list(PAGE)).toHaveLength(LOG_ROWS.length);
});
