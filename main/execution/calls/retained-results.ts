import { LIMITS } from "../../support/limits.ts";
import { type Delivery, describeWrites } from "./delivery.ts";
import { Expiry } from "./expiry.ts";
import type { CallResult } from "./outcome.ts";

const DISCARDED = "This repeats a call that has already ended, so it did not run again. Its result is no longer held.";

interface RetainedCall {
  agentId: string;
  keys: string[];
  delivery: Delivery;
  /** The call's log entry. */
  entryId: number | undefined;
}

interface Entry extends RetainedCall {
  expiry: Expiry;
}

/**
 * The results of calls that ended with no caller, until a retry collects them. Beyond `LIMITS.retainedResultBytes` the
 * oldest are reduced to a list of their writes, which still keeps the retry from writing again.
 */
export class RetainedResults {
  readonly #entriesByKey = new Map<string, Set<Entry>>();
  readonly #countsByAgent = new Map<string, number>();
  /** Oldest first. Serialized, so that nothing else of the call is kept alive, and the size is exact. */
  readonly #results = new Map<Entry, Uint8Array>();
  #byteCount = 0;

  /** `onRemoved` is called when a result is collected or expires. */
  constructor(private readonly onRemoved: (entryId: number | undefined) => void) {}

  countByAgent(agentId: string): number {
    return this.#countsByAgent.get(agentId) ?? 0;
  }

  add(call: RetainedCall, result: CallResult): void {
    const entry: Entry = { ...call, expiry: new Expiry(LIMITS.parkedMs, () => this.#remove(entry)) };
    for (const key of entry.keys) this.#entriesByKey.set(key, (this.#entriesByKey.get(key) ?? new Set()).add(entry));
    this.#countsByAgent.set(entry.agentId, this.countByAgent(entry.agentId) + 1);
    this.#storeResult(entry, result);
  }

  /** Removes and returns the oldest result under one of `keys`. */
  take(keys: string[]): CallResult | undefined {
    const findEntries = (): Entry[] => keys.flatMap((key) => [...(this.#entriesByKey.get(key) ?? [])]);
    for (const { expiry } of new Set(findEntries())) expiry.expireIfDue();
    const [entry] = findEntries();
    if (!entry) return undefined;
    const serialized = this.#results.get(entry);
    this.#remove(entry);
    if (serialized) return JSON.parse(new TextDecoder().decode(serialized)) as CallResult;
    const { delivery } = entry;
    return {
      isError: true,
      text: `${DISCARDED}\n${describeWrites(delivery) || "No write has taken effect."}`,
      delivery,
    };
  }

  #storeResult(entry: Entry, result: CallResult): void {
    const serialized = new TextEncoder().encode(JSON.stringify(result));
    this.#results.set(entry, serialized);
    this.#byteCount += serialized.length;
    for (const oldest of this.#results.keys()) {
      if (this.#byteCount <= LIMITS.retainedResultBytes) break;
      this.#discardResult(oldest);
    }
  }

  #remove(entry: Entry): void {
    entry.expiry.cancel();
    this.#discardResult(entry);
    for (const key of entry.keys) {
      const entries = this.#entriesByKey.get(key);
      if (entries?.delete(entry) && entries.size === 0) this.#entriesByKey.delete(key);
    }
    this.#countsByAgent.set(entry.agentId, this.countByAgent(entry.agentId) - 1);
    this.onRemoved(entry.entryId);
  }

  #discardResult(entry: Entry): void {
    this.#byteCount -= this.#results.get(entry)?.length ?? 0;
    this.#results.delete(entry);
  }
}
