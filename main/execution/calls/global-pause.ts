import { z } from "zod";
import type { Activity } from "../../activity/activity.ts";
import type { Changes } from "../../support/changes.ts";
import type { NamedSecrets } from "../../vault/named-secrets.ts";

const STORED_NAME = "paused";

/** Pause all. */
export class GlobalPause {
  /** Read once, so that deleting its row does not lift it. */
  #isPaused: boolean | undefined;

  constructor(private readonly dependencies: { activity: Activity; changes: Changes; secrets: NamedSecrets }) {}

  /** Requires an unlocked vault. */
  get isPaused(): boolean {
    return (this.#isPaused ??= this.dependencies.secrets.get(STORED_NAME, z.boolean()) ?? false);
  }

  /** A pause takes effect even if it cannot be stored. */
  setPaused(isPaused: boolean): void {
    const { activity, changes, secrets } = this.dependencies;
    if (isPaused) this.#isPaused = true;
    changes.announce("status");
    secrets.put(STORED_NAME, isPaused);
    this.#isPaused = isPaused;
    activity.recordChange(isPaused ? "Paused all calls" : "Resumed calls");
  }
}
