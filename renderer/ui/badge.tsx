import { clsx } from "clsx";
import type { ReactNode } from "react";

export const TONES = {
  neutral: "bg-hover text-muted",
  good: "bg-good/12 text-good",
  warn: "bg-warn/12 text-warn",
  bad: "bg-bad/12 text-bad",
};
export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "shrink-0 rounded px-1.5 py-0.5 font-sans text-[11px] leading-4 font-medium whitespace-nowrap",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}

/** A connection's name. One that is marked production says so wherever it appears. */
export function ConnectionName({ name, production }: { name: string; production: boolean }): ReactNode {
  return (
    <span className="inline-flex max-w-full min-w-0 items-center gap-1.5">
      <span className="truncate">{name}</span>
      {production && <Badge tone="bad">Production</Badge>}
    </span>
  );
}
