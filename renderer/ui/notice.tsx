import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONES } from "./badge.tsx";
import { Button } from "./button.tsx";

const ICONS = { neutral: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface Props {
  tone: Tone;
  /** Spans its container with square corners, as a bar under a page's header. */
  bar?: boolean;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, bar = false, actions, children }: Props): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex items-center gap-3 py-2", bar ? "border-b px-4" : "rounded-md px-3", TONES[tone])}
    >
      <div className="flex min-w-0 flex-1 gap-2">
        <Icon className="mt-[3px]" />
        <div className="min-w-0 wrap-anywhere text-ink">{children}</div>
      </div>
      {actions && <div className="flex gap-2 text-ink">{actions}</div>}
    </div>
  );
}

/** Shown on a form that opened with unsaved input. */
export function RestoredNotice({ onDiscard, children }: { onDiscard: () => void; children: ReactNode }): ReactNode {
  return (
    <Notice tone="neutral" actions={<Button onClick={onDiscard}>Discard it</Button>}>
      {children}
    </Notice>
  );
}
