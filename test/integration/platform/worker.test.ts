import { expect, onTestFinished, test, vi } from "vitest";
import { registerSecrets } from "../../../main/platform/log/secret-registry.ts";
import { WorkerClient, WorkerLimitError } from "../../../main/platform/worker/worker-client.ts";
import { Refusal } from "../../../main/support/refusal.ts";
import { holdClock, until } from "../../support/clock.ts";
import { bundleFixture, captureLog } from "./helpers.ts";

const scriptPath = await bundleFixture("worker");

function createWorker(options) {
  const worker = new WorkerClient({ scriptPath, maxHeapMiB: 32, timeoutMs: 30_000, ...options });
  onTestFinished(() => worker.close());
  return worker;
}

/** Resolves once the thread is inside a call that returns only after `unblock`. */
async function blockWorker(worker, signal) {
  const flags = new Int32Array(new SharedArrayBuffer(8));
  const outcome = worker.call("block", [flags], signal).catch((error) => error);
  await until(() => Atomics.load(flags, 0) === 1);
  return { outcome, unblock: () => Atomics.store(flags, 1, 1) && Atomics.notify(flags, 1) };
}

test("an aborted call rejects at once, never runs if it is queued, and does not restart the thread", async () => {
  holdClock();
  const worker = createWorker();
  const { threadId } = await worker.call("record", ["first"]);
  const controller = new AbortController();
  const running = await blockWorker(worker, controller.signal);
  const queued = worker.call("record", ["stale"], controller.signal).catch((error) => error);
  const latest = worker.call("record", ["latest"]);
  controller.abort("aborted");
  expect([await running.outcome, await queued]).toEqual(["aborted", "aborted"]);
  vi.advanceTimersByTime(1999);
  running.unblock();
  expect(await latest).toEqual({ labels: ["first", "block", "latest"], threadId });
});

test("an aborted call that runs 2 s longer is terminated, and the next call gets a new thread", async () => {
  holdClock();
  const worker = createWorker();
  await worker.call("record", ["first"]);
  const controller = new AbortController();
  await blockWorker(worker, controller.signal);
  const latest = worker.call("record", ["latest"]);
  controller.abort();
  vi.advanceTimersByTime(2000);
  expect((await latest).labels).toEqual(["latest"]);
});

test("aborting the first call of a thread does not restart it", async () => {
  holdClock();
  const [worker, controller] = [createWorker(), new AbortController()];
  const running = await blockWorker(worker, controller.signal);
  controller.abort();
  vi.advanceTimersByTime(10_000);
  running.unblock();
  expect((await worker.call("record", ["next"])).labels).toEqual(["block", "next"]);
});

test("the timeout terminates a blocked call, and does not count time in the queue", async () => {
  holdClock();
  const worker = createWorker();
  const { outcome } = await blockWorker(worker);
  const queued = worker.call("record", ["queued"]);
  vi.advanceTimersByTime(30_000);
  expect(await outcome).toEqual(new WorkerLimitError("time"));
  expect((await queued).labels).toEqual(["queued"]);
});

test("an idle thread is stopped, and starts again on demand", async () => {
  holdClock();
  const worker = createWorker({ idleTimeoutMs: 1000 });
  await worker.call("record", ["first"]);
  vi.advanceTimersByTime(999);
  expect((await worker.call("record", ["second"])).labels).toEqual(["first", "second"]);
  vi.advanceTimersByTime(1000);
  expect((await worker.call("record", ["third"])).labels).toEqual(["third"]);
});

test.each([
  ["allocate", "The worker exceeded its memory limit.", /memory limit/],
  ["throwUncaught", "Uncaught in the worker", /Uncaught in the worker/],
  ["exit", "The worker exited with code 3.", /code 3/],
])("a thread that ends in %s is logged once, and restarted unless it is stateful", async (method, message, logged) => {
  const readLog = captureLog();
  const [stateless, stateful] = [createWorker(), createWorker({ isStateful: true })];
  await expect(stateless.call(method, [])).rejects.toThrow(message);
  expect((await stateless.call("record", ["next"])).labels).toEqual(["next"]);
  expect(readLog()).toMatchObject([{ level: "ERROR", error: { message: expect.stringMatching(logged) } }]);
  await expect(stateful.call(method, [])).rejects.toThrow(message);
  await expect(stateful.call("record", ["next"])).rejects.toThrow(message);
});

test("a thrown error keeps its class, code and stack, and the thread keeps running", async () => {
  const worker = createWorker();
  await worker.call("record", ["first"]);
  const [refusal, systemError, cloneError] = await Promise.all(
    ["throwRefusal", "throwSystemError", "returnFunction"].map((name) => worker.call(name, []).catch((error) => error)),
  );
  expect(refusal).toBeInstanceOf(Refusal);
  expect(refusal).toMatchObject({ code: "invalid", message: "Enter a URL.", details: { field: "url" } });
  expect(systemError).toMatchObject({
    name: "TypeError",
    code: "EBROKEN",
    stack: expect.stringMatching(/throwSystem/),
  });
  expect(cloneError.name).toBe("DataCloneError");
  expect((await worker.call("record", ["second"])).labels).toEqual(["first", "second"]);
});

test("close rejects running, queued and later calls with its reason, and logs nothing", async () => {
  const readLog = captureLog();
  const [worker, reason] = [createWorker(), new Error("Closing")];
  const { outcome } = await blockWorker(worker);
  const queued = worker.call("record", ["queued"]).catch((error) => error);
  await worker.close(reason);
  expect([await outcome, await queued, readLog()]).toEqual([reason, reason, []]);
  await expect(worker.call("record", ["later"])).rejects.toBe(reason);
});

test("a record logged in a worker is masked with the main thread's secrets", async () => {
  const readLog = captureLog();
  registerSecrets("test", ["known only to main"]);
  await createWorker().call("log", ["Sent known only to main."]);
  expect(readLog()).toMatchObject([
    { message: "Logged in the worker.", count: 2, error: { message: "Sent [redacted]." } },
  ]);
});
