import type { Activity } from "../activity/activity.ts";
import { EventSampler } from "../activity/event-sampler.ts";
import { counted } from "../support/text.ts";

const CAUSES = {
  token: "with a missing or unknown token",
  locked: "while Toolbooth was locked",
  origin: "with a foreign Host or Origin",
};
export type Cause = keyof typeof CAUSES;

/**
 * Records the requests that belong to no agent. Any program can send them, so none of their text is kept, and those
 * that follow the first are only counted.
 */
export class TurnedAway {
  readonly #sampler = new EventSampler({ sampleSize: 1, intervalMs: 10 * 60_000 });

  constructor(private readonly activity: Activity) {}

  note(cause: Cause): void {
    const record = (requests: string): void => this.activity.recordAlert(`Turned away ${requests} ${CAUSES[cause]}.`);
    this.#sampler.add(
      cause,
      () => record("a request"),
      (skippedCount) => record(counted(skippedCount, "more request")),
    );
  }

  close(): void {
    this.#sampler.close();
  }
}
