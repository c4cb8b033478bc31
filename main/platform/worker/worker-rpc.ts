import type { MessagePort, Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import { Refusal, systemCodeOf } from "../../support/refusal.ts";
import type { LogEntry } from "../logger.ts";

/** What a worker can call on the main thread. */
export interface ParentMethods {
  log: (entry: LogEntry, error: SerializedError | undefined) => void;
}

/** Structured cloning drops an error's class and `code`, and fails if its `cause` cannot be cloned. */
interface SerializedError {
  fields: { name: string; message: string; stack?: string; code?: string };
  refusal?: Pick<Refusal, "code" | "details">;
}

export function serializeError(thrown: unknown): SerializedError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  return {
    fields: { name: error.name, message: error.message, stack: error.stack, code: systemCodeOf(error) },
    refusal: error instanceof Refusal ? { code: error.code, details: error.details } : undefined,
  };
}

export function deserializeError({ fields, refusal }: SerializedError): Error {
  return refusal
    ? new Refusal(refusal.code, fields.message, refusal.details)
    : Object.assign(new Error(fields.message), fields);
}

/** Connects one end of a worker's channel. `localMethods` can be an instance of a class. */
export function createWorkerRpc<Remote extends object>(
  port: Worker | MessagePort,
  localMethods: object,
): BirpcReturn<Remote, object, false> {
  return createBirpc<Remote, object, false>(localMethods, {
    post: (message: unknown) => port.postMessage(message, []),
    // birpc awaits a returned value before it registers the first call, which could then not be rejected at once.
    on: (listener) => void port.on("message", listener),
    // birpc puts a thrown value in `e`.
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: serializeError(message.e) } : message),
    deserialize: (message: { e?: SerializedError }) =>
      message.e ? { ...message, e: deserializeError(message.e) } : message,
    // A result that cannot be cloned then rejects its call, and does not crash the worker.
    onGeneralError: (_error, methodName) => methodName !== undefined,
    bind: "functions",
    proxify: false,
    // `WorkerClient` has its own timeout, which also terminates the worker.
    timeout: -1,
  });
}
