import { SANDBOX_LIMITS } from "../limits.ts";
import type { Answer, GuestSend } from "../messages.ts";

const { parse, stringify } = JSON;

const awaitingAnswer = new Map<number, (answer: Answer) => void>();
let requestCount = 0;
const possibleWrites = new Set<Promise<unknown>>();

/** The guest's half of `connection.http.request`. Main checks everything; this only carries it across. */
export function request(send: GuestSend, options: { method?: unknown } | undefined): Promise<unknown> {
  const reply = exchange(send, options);
  if (typeof options?.method !== "string" || /^(?:GET|HEAD)$/i.test(options.method)) return reply;
  possibleWrites.add(reply);
  // A promise of its own, so that a failure which the handler ignores still counts as unhandled.
  return reply.finally(() => possibleWrites.delete(reply));
}

/** A handler that forgot an `await` must not report success for a write that then fails. */
export async function writesUnderWay(): Promise<void> {
  for (const reply of possibleWrites) await reply;
}

async function exchange(send: GuestSend, options: unknown): Promise<unknown> {
  // Made now, while the stack still holds the line that asked.
  const error = new Error();
  const json = stringify(options ?? null, refuseLossyValue);
  if (json.length > SANDBOX_LIMITS.requestLength) {
    throw new Error("Request refused, nothing was sent: it is far larger than a request may be.");
  }
  // Main refuses and records the first one too many. The rest would only flood it.
  if (requestCount > SANDBOX_LIMITS.requests) {
    throw new Error(
      `Request refused, nothing was sent: one call may make at most ${SANDBOX_LIMITS.requests} requests.`,
    );
  }
  const id = (requestCount += 1);
  const outcome = await new Promise<Answer>((resolve) => {
    awaitingAnswer.set(id, resolve);
    send("request", json, id);
  });
  if ("head" in outcome) return { ...outcome.head, data: outcome.data };
  throw Object.assign(error, outcome.failure);
}

export function answer(id: number, json: string): void {
  awaitingAnswer.get(id)?.(parse(json) as Answer);
  awaitingAnswer.delete(id);
}

/** JSON would quietly turn these into `null` or `{}`, and the provider would get another request than was meant. */
function refuseLossyValue(key: string, value: unknown): unknown {
  let lossy: string | undefined;
  if (typeof value === "number" && !Number.isFinite(value)) lossy = String(value);
  else if (typeof value === "function" || typeof value === "symbol" || typeof value === "bigint") {
    lossy = `a ${typeof value}`;
  } else if (typeof value === "object" && value !== null && Symbol.toStringTag in value) {
    lossy = `a ${String(value[Symbol.toStringTag])}`;
  }
  if (lossy === undefined) return value;
  throw new TypeError(`Request refused, nothing was sent: "${key}" is ${lossy}, which JSON cannot carry.`);
}
