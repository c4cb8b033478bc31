import { logError } from "../platform/logger.ts";

export type Topic =
  "status" | "connections" | "sign-ins" | "upstreams" | "tools" | "agents" | "approvals" | "activity" | "model";

type Listener = (topics: ReadonlySet<Topic>) => void;

export function mayChangePermissions(topics: ReadonlySet<Topic>): boolean {
  return topics.has("tools") || topics.has("agents") || topics.has("connections");
}

/** Tells listeners which areas changed. It does so in a microtask, so never in the middle of a transaction. */
export class Changes {
  readonly #listeners = new Set<Listener>();
  #pending = new Set<Topic>();

  announce(topic: Topic): void {
    if (this.#pending.size === 0) queueMicrotask(() => this.#deliver());
    this.#pending.add(topic);
  }

  /** Returns the function that stops listening. */
  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #deliver(): void {
    const topics = this.#pending;
    this.#pending = new Set();
    for (const listener of this.#listeners) {
      try {
        listener(topics);
      } catch (error) {
        logError("A change listener failed.", error, { topics: [...topics] });
      }
    }
  }
}
