import type { Agent } from "../../agents/agent.ts";
import { LIMITS } from "../../support/limits.ts";
import { CallRejectedError } from "./outcome.ts";
import type { RetainedResults } from "./retained-results.ts";

const MINUTE_MS = 60_000;

/** Each agent's calls per minute, open calls and uncollected results. */
export class RateLimiter {
  readonly #startTimes = new Map<string, number[]>();
  readonly #openCounts = new Map<string, number>();

  constructor(private readonly retainedResults: RetainedResults) {}

  /** Counts a call, or rejects it. Returns the function to call when it has ended. */
  acquire(agent: Agent): () => void {
    const { id } = agent;
    const openCount = this.#openCounts.get(id) ?? 0;
    if (openCount >= LIMITS.openCallsPerAgent) {
      const rule = `This agent has ${LIMITS.openCallsPerAgent} calls under way, which is the most that it may.`;
      throw new CallRejectedError("limit", `${rule} Try again when some have ended.`);
    }
    if (this.retainedResults.countByAgent(id) >= LIMITS.retainedResultsPerAgent) {
      const rule = `This agent has left ${LIMITS.retainedResultsPerAgent} calls without collecting their results.`;
      throw new CallRejectedError("limit", `${rule} Repeat those calls, or try again later.`);
    }
    this.#countStart(agent);
    this.#openCounts.set(id, openCount + 1);
    return () => void this.#openCounts.set(id, (this.#openCounts.get(id) ?? 1) - 1);
  }

  #countStart({ id, callsPerMinute }: Agent): void {
    if (callsPerMinute === null) return;
    const now = performance.now();
    const startTimes = this.#startTimes.get(id) ?? [];
    while ((startTimes[0] ?? now) <= now - MINUTE_MS) startTimes.shift();
    const oldestInWindow = startTimes.at(-callsPerMinute);
    if (oldestInWindow !== undefined) {
      const seconds = Math.ceil((oldestInWindow + MINUTE_MS - now) / 1000);
      const message = `This agent may make ${callsPerMinute} calls a minute. Try again in ${seconds} s.`;
      throw new CallRejectedError("limit", message);
    }
    startTimes.push(now);
    this.#startTimes.set(id, startTimes);
  }
}
