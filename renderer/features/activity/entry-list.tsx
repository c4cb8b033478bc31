import { useVirtualizer } from "@tanstack/react-virtual";
import { Activity, ArrowUp, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Filter } from "../../../main/activity/log-reader.ts";
import { Button } from "../../ui/button.tsx";
import { Empty } from "../../ui/page.tsx";
import { EntryRow, ROW_HEIGHT } from "./entry-row.tsx";
import { isFiltered } from "./filter-bar.tsx";
import { useEntries } from "./use-entries.ts";

const ROWS_AHEAD = 60;

/** Draws only the rows in view. */
export function EntryList({ filter }: { filter: Filter }): ReactNode {
  const { entries, error, hasNewer, hold, loadOlder } = useEntries(filter);
  const scroller = useRef<HTMLDivElement>(null);
  const count = entries?.length ?? 0;
  // oxlint-disable-next-line react/incompatible-library -- nothing of it is passed to a memoized component
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const rows = virtualizer.getVirtualItems();
  const isNearEnd = (rows.at(-1)?.index ?? 0) > count - ROWS_AHEAD;
  useEffect(() => {
    if (isNearEnd) loadOlder();
  });
  const toTop = (): void => {
    if (scroller.current) scroller.current.scrollTop = 0;
  };
  useEffect(toTop, [filter]);
  return (
    <div className="relative flex min-w-0 flex-1">
      <div
        ref={scroller}
        className="flex min-w-0 flex-1 overflow-y-auto [overflow-anchor:none]"
        onScroll={({ currentTarget }) => hold(currentTarget.scrollTop > 0)}
      >
        {error ? (
          <Empty icon={SearchX} title="The log cannot be read">
            {error.message}
          </Empty>
        ) : entries?.length === 0 ? (
          <NoEntries filter={filter} />
        ) : (
          <ul
            aria-label="Entries"
            className="min-w-0 flex-1 *:border-b"
            style={{ height: virtualizer.getTotalSize(), paddingTop: rows[0]?.start }}
          >
            {entries?.slice(rows[0]?.index, (rows.at(-1)?.index ?? -1) + 1).map((entry) => (
              <EntryRow key={entry.id} entry={entry} />
            ))}
          </ul>
        )}
      </div>
      {hasNewer && (
        <Button look="primary" className="absolute top-2 left-1/2 -translate-x-1/2 shadow-md" onClick={toTop}>
          <ArrowUp /> New entries
        </Button>
      )}
    </div>
  );
}

function NoEntries({ filter }: { filter: Filter }): ReactNode {
  return isFiltered(filter) ? (
    <Empty icon={SearchX} title="No entry matches">
      The search finds whole words and ids in arguments, requests and results. End a word with * to find what starts
      with it.
    </Empty>
  ) : (
    <Empty icon={Activity} title="Nothing here yet">
      Every call and every change appears here as it happens, refused calls too.
    </Empty>
  );
}
