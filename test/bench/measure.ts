import assert from "node:assert/strict";

const SLICE_MS = 500;
const SLICES = 8;
const WARM_UP_MS = 5000;

let lastId = 0;

/** Keeps `callerCount` calls under way while `goesOn` says so, and checks every reply. */
async function keepCalling(caller, callerCount, goesOn) {
  const latencies = [];
  const startedAt = performance.now();
  const callInTurn = async () => {
    while (goesOn(performance.now() - startedAt)) {
      const [id, sentAt] = [`${caller.idPrefix}${(lastId += 1)}`, performance.now()];
      const result = await caller.call(id);
      latencies.push(performance.now() - sentAt);
      assert.equal(result, JSON.stringify({ id, status: "paid" }));
    }
  };
  await Promise.all(Array.from({ length: callerCount }, callInTurn));
  return { latencies, elapsedMs: performance.now() - startedAt };
}

function runSlice(caller, callerCount, durationMs) {
  return keepCalling(caller, callerCount, (elapsedMs) => elapsedMs < durationMs);
}

export function runCalls(caller, callerCount, total) {
  let left = total;
  return keepCalling(caller, callerCount, () => (left -= 1) >= 0);
}

export async function warmUp(callers) {
  for (const caller of callers) await runSlice(caller, 16, WARM_UP_MS);
}

/** Measures the callers in alternating slices, so that whatever else the machine does hits them alike. */
export async function compare(callers, callerCount) {
  const slices = callers.map(() => []);
  for (let round = 0; round < SLICES; round += 1) {
    for (const [index, caller] of callers.entries()) slices[index].push(await runSlice(caller, callerCount, SLICE_MS));
  }
  return slices.map((own) => {
    const latencies = own.flatMap((slice) => slice.latencies);
    const seconds = own.reduce((sum, slice) => sum + slice.elapsedMs, 0) / 1000;
    return { callsPerSecond: latencies.length / seconds, medianMs: medianOf(latencies) };
  });
}

export function medianOf(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function ratio([baseline, toolbooth], figure, digits, unit) {
  const [theirs, ours] = [baseline[figure], toolbooth[figure]];
  return `${(ours / theirs).toFixed(2)}× (${ours.toFixed(digits)} against ${theirs.toFixed(digits)} ${unit})`;
}
