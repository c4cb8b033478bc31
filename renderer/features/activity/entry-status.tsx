import type { ReactNode } from "react";
import type { Entry } from "../../../main/activity/entry.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";

const STATUSES: Record<Entry["status"], [label: string, tone: Tone]> = {
  running: ["Running", "warn"],
  waiting: ["Waiting", "warn"],
  succeeded: ["Succeeded", "good"],
  failed: ["Failed", "bad"],
  refused: ["Refused", "warn"],
  denied: ["Denied", "neutral"],
  expired: ["Expired", "neutral"],
  cancelled: ["Cancelled", "neutral"],
  interrupted: ["Interrupted", "bad"],
  change: ["Change", "neutral"],
  alert: ["Alert", "bad"],
};

export function EntryStatus({ status, isError }: Pick<Entry, "status" | "isError">): ReactNode {
  const [label, tone] = STATUSES[status];
  return <Badge tone={tone === "bad" && status !== "alert" && !isError ? "neutral" : tone}>{label}</Badge>;
}

/** Marks a call whose status alone would suggest that nothing had changed. */
export function PartialBadge(): ReactNode {
  return <Badge tone="warn">After a write</Badge>;
}
