import { Link } from "@tanstack/react-router";
import { memo, type ReactNode } from "react";
import type { Entry } from "../../../main/activity/entry.ts";
import { ConnectionName } from "../../ui/badge.tsx";
import { formatDuration, formatMoment, isToday } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { EntryStatus, PartialBadge } from "./entry-status.tsx";
import type { ActivitySearch } from "./search-params.ts";

/** In pixels, with the line below it. */
export const ROW_HEIGHT = 37;

export const EntryRow = memo(function EntryRow({ entry }: { entry: Entry }): ReactNode {
  const { id, at, status, actor, toolName, connectionName, production, summary, durationMs } = entry;
  return (
    <li className="@container">
      <Link
        to="/activity"
        search={(current: ActivitySearch) => ({ ...current, entry: id })}
        className="flex h-9 items-center gap-3 px-4 whitespace-nowrap -outline-offset-2 hover:bg-panel aria-[current=page]:bg-hover"
      >
        <time className={`shrink-0 text-xs text-muted tabular-nums ${isToday(at) ? "min-w-20" : "min-w-36"}`}>
          {formatMoment(at)}
        </time>
        <span className="flex w-20 shrink-0">
          <EntryStatus status={status} isError={entry.isError} />
        </span>
        <span className="w-28 shrink-0 truncate @max-xl:hidden">{actor}</span>
        {entry.isPartial && <PartialBadge />}
        <span className="min-w-0 flex-1 truncate text-muted">
          {toolName !== null && (
            <code className="mr-2 text-ink">
              <InertText>{toolName}</InertText>
            </code>
          )}
          <InertText>{summary.split("\n", 1)[0] ?? ""}</InertText>
        </span>
        {connectionName !== null && (
          <span className="flex max-w-48 text-muted @max-2xl:hidden">
            <ConnectionName name={connectionName} production={production} />
          </span>
        )}
        <span className="w-14 shrink-0 text-right text-xs text-muted tabular-nums @max-xl:hidden">
          {durationMs !== null && formatDuration(durationMs)}
        </span>
      </Link>
    </li>
  );
});
