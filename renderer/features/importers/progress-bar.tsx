import type { ReactNode } from "react";
import { Button } from "../../ui/button.tsx";

interface Props {
  label: string;
  /** From 0 to 1. Absent where nobody can tell. */
  share?: number;
  onCancel: () => void;
}

export function ProgressBar({ label, share, onCancel }: Props): ReactNode {
  return (
    <div className="flex min-w-0 flex-1 items-center gap-3">
      <span className="shrink-0 tabular-nums">{label}</span>
      <div
        role="progressbar"
        aria-label="Import"
        aria-valuenow={share === undefined ? undefined : Math.round(100 * share)}
        className="h-1.5 min-w-16 flex-1 overflow-hidden rounded-full bg-hover"
      >
        <div
          className={share === undefined ? "h-full animate-pulse bg-accent/60" : "h-full bg-accent transition-[width]"}
          style={{ width: `${100 * (share ?? 1)}%` }}
        />
      </div>
      <Button onClick={onCancel}>Cancel</Button>
    </div>
  );
}
