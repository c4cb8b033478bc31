import type { ReactNode } from "react";
import { formatDuration, formatRequest } from "../../../ui/format.ts";
import { InertText } from "../../../ui/inert-text.tsx";
import type { RunReport } from "./run-result.tsx";

/** Where a run's time went. The gaps between its requests are the tool's own. */
export function TimingView({ report }: { report: RunReport | undefined }): ReactNode {
  if (!report) return <p className="text-muted">Run the tool to see where its time goes.</p>;
  const spans = [
    { label: "The whole run", startMs: 0, durationMs: report.durationMs },
    ...report.exchanges.flatMap(({ request, startMs = 0, durationMs }) =>
      request && durationMs !== undefined ? { label: formatRequest(request), startMs, durationMs } : [],
    ),
  ];
  const share = (milliseconds: number): string => `${Math.min(100, (100 * milliseconds) / report.durationMs)}%`;
  return (
    <ul className="flex flex-col gap-1">
      {spans.map(({ label, startMs, durationMs }, index) => (
        <li key={index} className="grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)_3.5rem] items-center gap-3">
          <span className={index === 0 ? "" : "truncate font-mono"}>
            <InertText>{label}</InertText>
          </span>
          <span className="h-2 overflow-hidden rounded-sm bg-panel">
            <span
              className={`block h-full min-w-0.5 rounded-sm ${index === 0 ? "bg-edge" : "bg-accent"}`}
              style={{ marginLeft: share(startMs), width: share(durationMs) }}
            />
          </span>
          <span className="text-right text-xs text-muted tabular-nums">{formatDuration(durationMs)}</span>
        </li>
      ))}
    </ul>
  );
}
