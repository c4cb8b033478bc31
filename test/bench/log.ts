import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { signInAt } from "../support/window-api.ts";
import { CALLS_ABOUT_4812, DAY_MS, fillLog, longLog } from "./filled-log.ts";
import { medianOf, ratio } from "./measure.ts";

const PAGE = 100;
const ROUNDS = 41;

const listing =
  (filterFor, length = PAGE) =>
  async (log) => {
    const entries = await log.query("activity.list", { limit: PAGE, ...filterFor(log) });
    assert.equal(entries.length, length);
  };

const totals = (days, stepHours) => async (log) => {
  const steps = await log.query("activity.totals", { since: log.newest.at - days * DAY_MS, stepHours });
  assert.ok(steps.length > 0);
};

const WORK = {
  "Open the log": listing(() => ({})),
  "Page at nine tenths deep": listing(({ rows }) => ({ before: rows / 10 })),
  "Search 4812": listing(() => ({ text: "4812" }), CALLS_ABOUT_4812),
  "Search a common word": listing(() => ({ text: "customer" })),
  "The same, nine tenths deep": listing(({ rows }) => ({ text: "customer", before: rows / 10 })),
  "Search a common word and 4812": listing(() => ({ text: "id 4812" }), CALLS_ABOUT_4812),
  "Search a beginning, deliv*": listing(() => ({ text: "deliv*" })),
  "Search a short beginning, 12*": listing(() => ({ text: "12*" })),
  "Search words that never meet": listing(() => ({ text: "helpdesk invoice" }), 0),
  "Filter by status": listing(() => ({ status: "failed" })),
  "Filter by agent and connection": listing(({ newest: { agentId, connectionId } }) => ({ agentId, connectionId })),
  "Filter by the last week": listing(({ newest }) => ({ since: newest.at - 7 * DAY_MS })),
  "Totals of a day, by hour": totals(1, 1),
  "Totals of 30 days, by day": totals(30, 24),
};

async function serveLog(rig, rows, dataDir) {
  const server = await rig.serve({ dataDir });
  const api = await signInAt(server.uiUrl);
  do await sleep(2000);
  while (!(await api.query("activity.isIndexed")));
  const [newest] = await api.query("activity.list", { limit: 1, callsOnly: true });
  return { ...api, rows, newest, stop: server.stop };
}

/** Asks two running apps in turn, as the window does. */
export async function benchLog(rig) {
  console.log("\nThe log at 1,000,000 rows, against 10,000. Target: at most 2.00× the median.");
  const shortDir = rig.tempDir();
  await fillLog(shortDir, 10_000);
  const logs = [await serveLog(rig, 10_000, shortDir), await serveLog(rig, 1_000_000, await longLog(rig))];
  for (const [name, work] of Object.entries(WORK)) {
    const times = logs.map(() => []);
    for (let round = 0; round < ROUNDS; round += 1) {
      for (const [index, log] of logs.entries()) {
        const startedAt = performance.now();
        await work(log);
        times[index].push(performance.now() - startedAt);
      }
    }
    const medians = times.map((own) => ({ medianMs: medianOf(own) }));
    console.log(`  ${name.padEnd(32)}${ratio(medians, "medianMs", 2, "ms")}`);
  }
  await Promise.all(logs.map((log) => log.stop()));
}
