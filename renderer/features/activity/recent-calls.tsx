import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Entry } from "../../../main/activity/entry.ts";
import { api, queryClient } from "../../api/client.ts";
import { List, Section } from "../../ui/page.tsx";
import { EntryRow } from "./entry-row.tsx";

const COUNT = 8;

/** The last calls of one connection, or of all. */
export function useRecentCalls(connectionId?: string): Entry[] {
  return useQuery(api.activity.list.queryOptions({ connectionId, callsOnly: true, limit: COUNT })).data ?? [];
}

/** For a page that would look quite different without them. */
export async function loadRecentCalls(): Promise<void> {
  await Promise.all([
    queryClient.prefetchQuery(api.activity.list.queryOptions({ callsOnly: true, limit: COUNT })),
    queryClient.prefetchQuery(api.activity.hasAgentCall.queryOptions()),
  ]);
}

export function RecentCalls({ calls }: { calls: Entry[] }): ReactNode {
  return (
    <Section title="Recent calls">
      <List>
        {calls.map((entry) => (
          <EntryRow key={entry.id} entry={entry} />
        ))}
      </List>
    </Section>
  );
}
