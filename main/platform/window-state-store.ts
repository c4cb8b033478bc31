import { LIMITS } from "../support/limits.ts";
import { Refusal } from "../support/refusal.ts";
import { formatBytes } from "../support/text.ts";

/**
 * The unsaved input of each window or browser tab, as JSON by key, so that it survives a reload. It can hold
 * credentials, such as a pasted curl command, so it stays in memory: browsers write their own storage to disk.
 */
export class WindowStateStore {
  /** In order of last change, since nothing reports that a tab has closed. */
  readonly #states = new Map<string, Map<string, string>>();

  get(windowId: string): [key: string, json: string][] {
    return [...(this.#states.get(windowId) ?? [])];
  }

  /** A null `json` deletes the key. So does one over the limit, or a reload would restore an outdated value. */
  set(windowId: string, key: string, json: string | null): void {
    const state = this.#states.get(windowId) ?? new Map<string, string>();
    this.#states.delete(windowId);
    this.#states.set(windowId, state);
    for (const id of [...this.#states.keys()].slice(0, -LIMITS.windowStates)) this.#states.delete(id);

    state.delete(key);
    if (json === null) return;
    const byteCount = [...state, [key, json]].flat().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
    if (byteCount > LIMITS.windowStateBytes) {
      throw new Refusal("invalid", `This window's unsaved input exceeds ${formatBytes(LIMITS.windowStateBytes)}.`);
    }
    state.set(key, json);
  }
}
