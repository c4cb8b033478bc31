import { setTimeout as sleep } from "node:timers/promises";
import type { Topic } from "../support/changes.ts";
import { isSignedIn, router, signedInProcedure } from "./trpc.ts";

/** Thousands of calls a second must not become as many redraws. */
const MIN_INTERVAL_MS = 50;

export const liveRouter = router({
  /** Names the areas that changed; the UI fetches again what it shows of them. It starts with an empty list. */
  changes: signedInProcedure.subscription(async function* ({ ctx, signal }): AsyncGenerator<Topic[]> {
    const pending = new Set<Topic>();
    let wake = (): void => undefined;
    const stopListening = ctx.core.changes.listen((topics) => {
      for (const topic of topics) pending.add(topic);
      wake();
    });
    signal?.addEventListener("abort", () => wake());
    try {
      while (!signal?.aborted) {
        if (!isSignedIn(ctx)) return yield ["status"];
        const topics = [...pending];
        pending.clear();
        yield topics;
        await sleep(MIN_INTERVAL_MS);
        if (pending.size === 0 && !signal?.aborted) await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      stopListening();
    }
  }),
});
