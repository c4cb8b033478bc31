import { type ReactNode, useDeferredValue, useState } from "react";
import { Button } from "./button.tsx";

/** Rendered with the page. The rest follow in the background, so that a long list does not delay it. */
const FIRST_ROW_COUNT = 30;
/** Beyond this, rendering every row makes each change to the page slow, so it is the administrator's choice. */
const AUTOMATIC_ROW_COUNT = 200;

interface LongList<Item> {
  shown: Item[];
  /** The count and the button that shows the remaining rows, if any remain. */
  showAll: ReactNode;
}

export function useLongList<Item>(items: Item[]): LongList<Item> {
  const [maxRowCount, setMaxRowCount] = useState(AUTOMATIC_ROW_COUNT);
  const shown = items.slice(0, useDeferredValue(maxRowCount, FIRST_ROW_COUNT));
  const showAll = items.length > maxRowCount && (
    <span className="flex items-center gap-3 text-muted">
      Showing {maxRowCount} of {items.length}
      <Button onClick={() => setMaxRowCount(Infinity)}>Show all</Button>
    </span>
  );
  return { shown, showAll };
}
