import { type ReactNode, useState } from "react";
import { useLongList } from "./use-long-list.tsx";

const MIN_SEARCHED_ROWS = 16;

interface Searched<Item> {
  shown: Item[];
  /** The search box, or nothing while the list is short. */
  search: ReactNode;
}

/** Gives a long list a search box. */
export function useSearch<Item extends { name: string }>(items: Item[], noun: string): Searched<Item> {
  const [query, setQuery] = useState("");
  const matches = items.filter(({ name }) => name.toLowerCase().includes(query.trim().toLowerCase()));
  const { shown, showAll } = useLongList(matches);
  const search = (items.length >= MIN_SEARCHED_ROWS || query !== "") && (
    <div className="flex items-center gap-3">
      <input
        type="search"
        aria-label={`Find ${noun}`}
        placeholder={`Find ${noun}`}
        className="h-7 w-64 rounded-md border border-edge bg-raised px-2.5 -outline-offset-1 placeholder:text-muted"
        value={query}
        onChange={({ target }) => setQuery(target.value)}
      />
      {showAll ||
        (matches.length < items.length && (
          <span className="text-muted">
            Showing {matches.length} of {items.length}
          </span>
        ))}
    </div>
  );
  return { shown, search };
}
