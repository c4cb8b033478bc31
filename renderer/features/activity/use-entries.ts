import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import type { Entry } from "../../../main/activity/entry.ts";
import type { Filter } from "../../../main/activity/log-reader.ts";
import { api, client } from "../../api/client.ts";

const PAGE_SIZE = 100;

interface Entries {
  /** Undefined until the first page is there. */
  entries: Entry[] | undefined;
  error: { message: string } | null;
  /** While the list is held, whether there are entries above its first. */
  hasNewer: boolean;
  hold: (isHeld: boolean) => void;
  loadOlder: () => void;
}

/**
 * The log's newest page, live. Once held, the rows stay where they are and older pages follow them, so that a
 * busy log can be read, and costs one query per change however far it was scrolled.
 */
export function useEntries(filter: Filter): Entries {
  const {
    data: newest,
    error,
    isPlaceholderData,
  } = useQuery(
    api.activity.list.queryOptions({ ...filter, limit: PAGE_SIZE }, { placeholderData: keepPreviousData, gcTime: 0 }),
  );
  const [holding, setHolding] = useState<{ filter: Filter; rows: Entry[] }>();
  const held = holding?.filter === filter ? holding.rows : undefined;
  const lastHeldId = held?.[PAGE_SIZE - 1]?.id;
  const older = useInfiniteQuery({
    queryKey: ["older entries", filter, lastHeldId],
    queryFn: ({ pageParam }) => client.activity.list.query({ ...filter, before: pageParam, limit: PAGE_SIZE }),
    initialPageParam: lastHeldId,
    getNextPageParam: (page) => page[PAGE_SIZE - 1]?.id,
    enabled: lastHeldId !== undefined,
    gcTime: 0,
  });
  const entries = useMemo(() => {
    if (!held) return newest;
    const current = new Map(newest?.map((entry) => [entry.id, entry]));
    return held.map((entry) => current.get(entry.id) ?? entry).concat(...(older.data?.pages ?? []));
  }, [held, newest, older.data]);
  return {
    entries,
    error,
    hasNewer: held !== undefined && newest?.[0]?.id !== held[0]?.id,
    hold: (isHeld) => {
      if (isHeld !== (held !== undefined))
        setHolding(isHeld && newest && !isPlaceholderData ? { filter, rows: newest } : undefined);
    },
    loadOlder: () => {
      if (older.hasNextPage && !older.isFetching) void older.fetchNextPage();
    },
  };
}
