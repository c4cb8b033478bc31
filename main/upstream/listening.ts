import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import { LIMITS } from "../support/limits.ts";
import { Backoff } from "./backoff.ts";

/**
 * Keeps open the stream on which a 2026 server announces changes, which the SDK opens only once. `onGap` is called
 * at both ends of a time in which a notice could be missed.
 */
export async function keepListening(client: Client, signal: AbortSignal, onGap: () => void): Promise<void> {
  if (client.getProtocolEra() !== "modern" || !client.getServerCapabilities()?.tools?.listChanged) return;
  const backoff = new Backoff();
  let subscription = client.autoOpenedSubscription;
  while (!signal.aborted) {
    if (subscription) {
      backoff.noteUp();
      await subscription.closed;
      onGap();
    }
    subscription = await sleep(backoff.noteDown(), undefined, { signal, ref: false })
      .then(() => client.listen({ toolsListChanged: true }, { signal, timeout: LIMITS.upstreamStartMs }))
      .catch(() => undefined);
    if (subscription) onGap();
  }
}
