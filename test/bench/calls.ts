import { setTimeout as sleep } from "node:timers/promises";
import { footprintOf } from "../support/processes.ts";
import { signInAt } from "../support/window-api.ts";
import { CALLERS, plainCaller } from "./callers.ts";
import { longLog } from "./filled-log.ts";
import { compare, medianOf, ratio, runCalls, warmUp } from "./measure.ts";

const SCALE_ROUNDS = 7;

export const KINDS = {
  code: {
    tool: "get_one",
    heading: "Code tool, one GET. Targets: at least 0.70× the calls/s, at most 1.50× the median.",
  },
  http: { tool: "fetch_one", heading: "HTTP tool. Targets: at least 1.10× the calls/s, at most 1.00× the median." },
  upstream: { tool: "up_get", heading: "The baseline as an upstream server. Target: at least 0.50× the calls/s." },
};

/** Compares a tool of `app` with the baseline's, for each kind of client. */
export async function benchCalls(rig, app, { heading, tool, baseline = rig.baseline, idPrefix, callers = CALLERS }) {
  console.log(`\n${heading}`);
  for (const [name, makeCaller] of Object.entries(callers)) {
    const pair = [await makeCaller(baseline, "get", idPrefix), await makeCaller(app, tool, idPrefix)];
    await warmUp(pair);
    const throughput = ratio(await compare(pair, 16), "callsPerSecond", 0, "calls/s");
    console.log(`  ${name}: 16 callers ${throughput}; one ${ratio(await compare(pair, 1), "medianMs", 2, "ms")}`);
    await Promise.all(pair.map((caller) => caller.close()));
  }
}

export async function benchSizes(rig, app) {
  const { "plain HTTP, 2026": _plain, ...callers } = CALLERS;
  await benchCalls(rig, app, { callers, heading: "Code tool, a reply of 900 KB.", tool: "get_one", idPrefix: "LARGE" });
  await benchCalls(rig, app, {
    callers,
    heading: "HTTP tool, a reply of 900 KB.",
    tool: "fetch_one",
    idPrefix: "LARGE",
  });
  await benchCalls(rig, app, {
    callers,
    heading: "Code tool, ten GETs.",
    tool: "get_ten",
    baseline: await rig.startBaseline(10),
  });
}

export async function benchScale(rig) {
  console.log("\nWith 5,000 tools and a million log rows, against a new database. Target: at most 1.10× the median.");
  const filled = await rig.prepare({ dataDir: await longLog(rig), moreTools: 5000 });
  const ratios = { code: [], http: [] };
  // Two processes that do the same work can differ by a tenth, so one pair of them settles nothing.
  for (let round = 0; round < SCALE_ROUNDS; round += 1) {
    const apps = [await rig.serve(await rig.prepare()), await rig.serve(filled)];
    await untilIndexed(apps[1]);
    for (const [kind, own] of Object.entries(ratios)) {
      const pair = await Promise.all(apps.map((app) => plainCaller(app, KINDS[kind].tool)));
      await warmUp(pair);
      const [empty, full] = await compare(pair, 1);
      own.push(full.medianMs / empty.medianMs);
      for (const caller of pair) caller.close();
    }
    await Promise.all(apps.map((app) => app.stop()));
  }
  for (const [kind, own] of Object.entries(ratios)) {
    console.log(
      `  ${kind}: ${medianOf(own).toFixed(2)}×, the median of ${own.map((each) => each.toFixed(2)).join(" ")}`,
    );
  }
}

async function untilIndexed(app) {
  const tab = await signInAt(app.uiUrl);
  do await sleep(2000);
  while (!(await tab.query("activity.isIndexed")));
  tab.close();
}

export async function benchStart(rig) {
  console.log("\nFrom starting a server to its first result. Target: at most 2.00× the baseline.");
  const prepared = await rig.prepare();
  const timeToResult = async (start, tool) => {
    const startedAt = performance.now();
    const server = await start();
    const caller = await plainCaller(server, tool);
    await runCalls(caller, 1, 1);
    const ms = performance.now() - startedAt;
    caller.close();
    await (server.stop?.() ?? server.child.kill());
    return ms;
  };
  for (const kind of ["code", "http"]) {
    const times = [[], []];
    for (let round = 0; round < 9; round += 1) {
      times[0].push(await timeToResult(() => rig.startBaseline(), "get"));
      times[1].push(await timeToResult(() => rig.serve(prepared), KINDS[kind].tool));
    }
    console.log(
      `  ${kind}: ${ratio(
        times.map((own) => ({ ms: medianOf(own) })),
        "ms",
        0,
        "ms",
      )}`,
    );
  }
}

export async function benchMemory(rig) {
  console.log(
    "\nMemory over 100,000 calls of the code tool, sandboxes included. Target: at most 1.10× that at 20,000.",
  );
  const app = await rig.serve(await rig.prepare());
  const caller = await plainCaller(app, "get_one");
  const levels = [];
  // Collections make it rise and fall, so each level is the median over 10,000 calls.
  for (let tenth = 0; tenth < 10; tenth += 1) {
    const samples = [];
    for (let sample = 0; sample < 20; sample += 1) {
      await runCalls(caller, 16, 500);
      samples.push(footprintOf(app.child.pid).megabytes);
    }
    levels.push({ megabytes: medianOf(samples) });
  }
  console.log(
    `  ${ratio([levels[1], levels[9]], "megabytes", 0, "MB")}; by 10,000: ${levels.map(({ megabytes }) => Math.round(megabytes)).join(" ")}`,
  );
  caller.close();
  await app.stop();
}
