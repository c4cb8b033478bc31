import { parentPort } from "node:worker_threads";
import { forwardLogEntries } from "../logger.ts";
import { createWorkerRpc, type ParentMethods, serializeError } from "./worker-rpc.ts";

/** Serves `methods` to the `WorkerClient` that started this thread. That client also logs the thread's uncaught errors. */
export function serveWorkerMethods(methods: object): void {
  if (!parentPort) throw new Error("serveWorkerMethods must be called in a worker thread.");
  const parent = createWorkerRpc<ParentMethods>(parentPort, methods);
  forwardLogEntries(({ properties: { error, ...properties }, ...entry }) => {
    const serializedError = error === undefined ? undefined : serializeError(error);
    parent
      .$callEvent("log", { ...entry, properties }, serializedError)
      // `properties` could not be cloned.
      .catch(() => parent.$callEvent("log", { ...entry, properties: {} }, serializedError));
  });
}
