import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { SearchX } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import { Badge } from "../../ui/badge.tsx";
import { Checkbox } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Empty } from "../../ui/page.tsx";
import type { Listing } from "./use-import.ts";

const ROW_HEIGHT = 48;
const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

interface Props {
  operations: Listing["operations"];
  /** For each operation, why it cannot be picked. */
  obstacles: (string | null)[];
  picked: ReadonlySet<number>;
  onPick: (indexes: number[], isPicked: boolean) => void;
  shown: number;
  onShow: (index: number) => void;
}

/** Draws only the rows in view. */
export function OperationList({ operations, obstacles, picked, onPick, shown, onShow }: Props): ReactNode {
  const [query, setQuery] = useState("");
  const texts = useMemo(
    () => operations.map((operation) => Object.values(operation).join(" ").toLowerCase()),
    [operations],
  );
  const words = query.toLowerCase().split(/\s+/);
  const matches = texts.flatMap((text, index) => (words.every((word) => text.includes(word)) ? index : []));
  const pickable = matches.filter((index) => !obstacles[index]);

  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- nothing of it is passed to a memoized component
  const virtualizer = useVirtualizer({
    count: matches.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const rows = virtualizer.getVirtualItems();

  const onKeyDown = (event: KeyboardEvent): void => {
    const position = matches.indexOf(shown) + (STEPS[event.key] ?? 0);
    const index = matches[position];
    if (index === undefined || !(event.key in STEPS || event.key === "Enter")) return;
    event.preventDefault();
    if (event.key === "Enter" && !obstacles[index]) onPick([index], !picked.has(index));
    onShow(index);
    virtualizer.scrollToIndex(position);
  };

  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <div className="flex h-11 shrink-0 items-center gap-3 border-b px-4">
        <div className="shrink-0 tabular-nums">
          <Checkbox
            checked={pickable.length > 0 && pickable.every((index) => picked.has(index))}
            disabled={pickable.length === 0}
            onChange={(isPicked) => onPick(pickable, isPicked)}
          >
            All {pickable.length.toLocaleString()}
          </Checkbox>
        </div>
        <input
          type="search"
          aria-label="Find an operation"
          placeholder="Find an operation (↑ ↓, Enter picks)"
          autoFocus
          className="h-7 min-w-0 flex-1 rounded-md border border-edge bg-raised px-2.5 -outline-offset-1 placeholder:text-muted"
          value={query}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setQuery(target.value);
            virtualizer.scrollToOffset(0);
          }}
        />
      </div>
      <div ref={scroller} className="flex min-h-0 flex-1 overflow-y-auto [overflow-anchor:none]">
        {matches.length === 0 ? (
          <Empty icon={SearchX} title="No operation matches">
            The search looks at names, methods, paths, summaries and groups.
          </Empty>
        ) : (
          <ul
            aria-label="Operations"
            className="min-w-0 flex-1"
            style={{ height: virtualizer.getTotalSize(), paddingTop: rows[0]?.start }}
          >
            {rows.map((row) => {
              const index = matches[row.index] ?? 0;
              const { name = "", method, path = "", summary = "" } = operations[index] ?? {};
              return (
                <li
                  key={index}
                  style={{ height: ROW_HEIGHT }}
                  className={clsx("flex items-center border-b", index === shown ? "bg-hover" : "hover:bg-panel")}
                >
                  <label className="flex h-full items-center pr-2 pl-4">
                    <input
                      type="checkbox"
                      aria-label={`Import ${name}`}
                      className="size-3.5 accent-accent"
                      disabled={Boolean(obstacles[index])}
                      checked={picked.has(index) && !obstacles[index]}
                      onChange={({ target }) => {
                        onPick([index], target.checked);
                        onShow(index);
                      }}
                    />
                  </label>
                  <button
                    type="button"
                    aria-current={index === shown}
                    className="h-full min-w-0 flex-1 pr-3 text-left -outline-offset-2"
                    onClick={() => onShow(index)}
                  >
                    <span className="flex items-center gap-2">
                      <code className={clsx("truncate font-medium", obstacles[index] && "text-muted")}>{name}</code>
                      {obstacles[index] && <Badge tone="warn">Left out</Badge>}
                    </span>
                    <span className="block truncate text-xs text-muted">
                      <span className="font-medium">{method}</span> <InertText>{path || summary}</InertText>
                    </span>
                  </button>
                </li>
              );
            })}
          </ul>
        )}
      </div>
    </div>
  );
}
