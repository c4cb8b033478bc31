import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { ToolTotals } from "../../../main/activity/log-reader.ts";
import { api } from "../../api/client.ts";
import { formatCount, formatDuration, formatMoment } from "../../ui/format.ts";
import { Empty, PageBody } from "../../ui/page.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { useSearch } from "../../ui/use-search.tsx";

const HOUR_MS = 3_600_000;
const PERIODS = {
  day: { label: "24 hours", steps: 24, stepHours: 1 },
  week: { label: "7 days", steps: 28, stepHours: 6 },
  month: { label: "30 days", steps: 30, stepHours: 24 },
};
const COLUMNS = "grid grid-cols-[minmax(0,1fr)_minmax(0,1.3fr)_minmax(0,1.3fr)] items-center gap-6 px-4";

type Totals = Pick<ToolTotals, "calls" | "errors" | "partial" | "timed" | "totalMs" | "maxMs">;

/** Calls, errors and latency over time, for all tools together and for each. */
export function Charts({ onChoose }: { onChoose: (toolId: string) => void }): ReactNode {
  const [period, setPeriod] = useState<keyof typeof PERIODS>("day");
  const { steps, stepHours } = PERIODS[period];
  const firstHour = useCurrentHour() + 1 - steps * stepHours;
  const hours = Array.from({ length: steps }, (_, step) => firstHour + step * stepHours);
  const { data } = useQuery(
    api.activity.totals.queryOptions({ since: firstHour * HOUR_MS, stepHours }, { placeholderData: keepPreviousData }),
  );
  const tools = Array.from(
    Map.groupBy(data ?? [], ({ toolId }) => toolId),
    ([id, totals]) => ({
      id,
      totals,
      name: totals.at(-1)?.toolName ?? "",
      calls: sumOf(totals).calls,
    }),
  ).toSorted((a, b) => b.calls - a.calls);
  const { shown, search } = useSearch(tools, "a tool");
  return (
    <PageBody>
      <div className="flex gap-4">
        <Segmented label="Period" value={period} choices={PERIODS} onChange={setPeriod} />
        {search}
      </div>
      {data?.length === 0 && (
        <Empty icon={ChartColumn} title="No calls in this time">
          Each tool's calls, errors and latency are charted here.
        </Empty>
      )}
      {data && data.length > 0 && (
        <ul aria-label="Charts" className="-mt-3 divide-y overflow-hidden rounded-lg border">
          <li className={`${COLUMNS} bg-panel py-3`}>
            <span className="font-semibold">All tools</span>
            <Series totals={data} hours={hours} />
          </li>
          {shown.map(({ id, name, totals }) => (
            <li key={id} aria-label={name} className={`${COLUMNS} h-20 [content-visibility:auto]`}>
              <button
                type="button"
                title="Show its entries"
                className="truncate text-left hover:underline"
                onClick={() => onChoose(id)}
              >
                <code className="font-medium">{name}</code>
              </button>
              <Series totals={totals} hours={hours} />
            </li>
          ))}
        </ul>
      )}
    </PageBody>
  );
}

function useCurrentHour(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 60_000);
    return () => clearInterval(timer);
  }, []);
  return Math.floor(now / HOUR_MS);
}

function Series({ totals, hours }: { totals: ToolTotals[]; hours: number[] }): ReactNode {
  const byHour = Map.groupBy(totals, ({ hour }) => hour);
  const steps = hours.map((hour) => ({ at: hour * HOUR_MS, ...sumOf(byHour.get(hour) ?? []) }));
  const whole = sumOf(totals);
  return (
    <>
      <Bars
        caption={describeCalls(whole)}
        bars={steps.map((step) => ({
          ...step,
          value: step.calls,
          bad: step.errors,
          describe: () => describeCalls(step),
        }))}
      />
      <Bars
        caption={describeLatency(whole)}
        bars={steps.map((step) => ({ ...step, value: meanMsOf(step), bad: 0, describe: () => describeLatency(step) }))}
      />
    </>
  );
}

interface Bar {
  at: number;
  value: number;
  /** The part of `value` that is drawn in red. */
  bad: number;
  /** Called on hover: formatting thousands of dates ahead would hold up the page. */
  describe: () => string;
}

function Bars({ caption, bars }: { caption: string; bars: Bar[] }): ReactNode {
  const highest = Math.max(...bars.map(({ value }) => value));
  // Whatever is not zero stays visible.
  const heightOf = (value: number): string => (value > 0 ? `max(2px, ${(100 * value) / highest}%)` : "0");
  return (
    <figure>
      <div aria-hidden className="flex h-8 gap-px border-b border-edge">
        {bars.map(({ at, value, bad, describe }) => (
          <div
            key={at}
            onPointerEnter={({ currentTarget }) => (currentTarget.title = `From ${formatMoment(at)}: ${describe()}`)}
            className="flex flex-1 flex-col justify-end hover:bg-hover"
          >
            <div className="bg-bad" style={{ height: heightOf(bad) }} />
            <div className="bg-accent/70" style={{ height: heightOf(value - bad) }} />
          </div>
        ))}
      </div>
      <figcaption className="mt-1 truncate text-xs text-muted tabular-nums">{caption}</figcaption>
    </figure>
  );
}

function describeCalls({ calls, errors, partial }: Totals): string {
  const counts = `${formatCount(calls, "call")}, ${formatCount(errors, "error")}`;
  return partial === 0 ? counts : `${counts}, ${partial} cut short after a write`;
}

function describeLatency(totals: Totals): string {
  if (totals.timed === 0) return "None ran";
  return `${formatDuration(meanMsOf(totals))} on average, ${formatDuration(totals.maxMs)} at most`;
}

function meanMsOf({ timed, totalMs }: Totals): number {
  return timed === 0 ? 0 : totalMs / timed;
}

function sumOf(totals: Totals[]): Totals {
  const sum = (key: keyof Totals): number => totals.reduce((total, each) => total + each[key], 0);
  const maxMs = totals.reduce((most, each) => Math.max(most, each.maxMs), 0);
  return {
    calls: sum("calls"),
    errors: sum("errors"),
    partial: sum("partial"),
    timed: sum("timed"),
    totalMs: sum("totalMs"),
    maxMs,
  };
}
