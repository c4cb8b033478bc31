import type { QueryKey } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Topic } from "../../main/support/changes.ts";
import { api, client, queryClient } from "./client.ts";

const QUERIES_BY_TOPIC: Record<Topic, QueryKey[]> = {
  status: [api.session.pathKey(), api.settings.pathKey(), api.agents.pathKey()],
  connections: [
    api.connections.list.pathKey(),
    api.settings.network.pathKey(),
    api.tools.list.pathKey(),
    api.agents.verdicts.pathKey(),
    api.playground.choices.pathKey(),
    api.model.pathKey(),
  ],
  "sign-ins": [api.connections.list.pathKey()],
  upstreams: [api.connections.list.pathKey()],
  tools: [
    api.tools.list.pathKey(),
    api.tools.unsaved.pathKey(),
    api.cases.list.pathKey(),
    api.agents.verdicts.pathKey(),
    api.playground.choices.pathKey(),
  ],
  agents: [api.agents.pathKey(), api.settings.pathKey()],
  approvals: [api.approvals.list.pathKey(), api.approvals.grants.pathKey()],
  activity: [api.activity.pathKey()],
  model: [api.model.pathKey()],
};

/** Fetches again what the UI shows of these areas. Awaiting it after a change avoids a flash of the old state. */
export async function refresh(...topics: Topic[]): Promise<void> {
  const keys = topics.flatMap((topic) => QUERIES_BY_TOPIC[topic]);
  await Promise.all(keys.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
}

/** A search can be costly and a busy log changes all the time, so watching it gets about a tenth of main's time. */
const LOG_REST_FACTOR = 9;
const MAX_LOG_REST_MS = 3000;
const log = { isStale: false, isRefreshing: false };

async function refreshLogGently(): Promise<void> {
  log.isStale = true;
  while (log.isStale && !log.isRefreshing) {
    Object.assign(log, { isStale: false, isRefreshing: true });
    const startedAt = performance.now();
    await refresh("activity");
    await new Promise((resolve) =>
      setTimeout(resolve, Math.min(MAX_LOG_REST_MS, LOG_REST_FACTOR * (performance.now() - startedAt))),
    );
    log.isRefreshing = false;
  }
}

function onChanges(topics: Topic[]): void {
  void refresh(...topics.filter((topic) => topic !== "activity"));
  if (topics.includes("activity")) void refreshLogGently();
}

/** Keeps every screen current while the tab is signed in. */
export function useLiveUpdates(isSignedIn: boolean): void {
  useEffect(() => {
    if (!isSignedIn) return undefined;
    const subscription = client.live.changes.subscribe(undefined, { onData: onChanges });
    return () => subscription.unsubscribe();
  }, [isSignedIn]);
}
