import type { ReactNode } from "react";
import type { Tool } from "../../api/queries.ts";
import { Notice } from "../../ui/notice.tsx";
import { DiffView } from "./diff-view.tsx";
import { PERMISSIONS } from "./tool-controls.tsx";

/** Why a publication was refused as stale, when the tool's text is not the cause. */
export function ChangedElsewhere({ before, after }: { before: Tool; after: Tool }): ReactNode {
  const [then, now] = [settingsOf(before), settingsOf(after)];
  return (
    <>
      <Notice tone="warn">
        Nothing was published: the tool or its connection was changed elsewhere. Check it first.
      </Notice>
      {then !== now && <DiffView before={{ label: "As you saw it", text: then }} after={{ label: "Now", text: now }} />}
    </>
  );
}

function settingsOf({ name, status, publishedRevision, enabled, permission, askAt, conditions }: Tool): string {
  return [
    `Name: ${name}`,
    `Published: ${status === "archived" ? "archived" : publishedRevision ? `revision ${publishedRevision}` : "no"}`,
    `Enabled: ${enabled ? "yes" : "no"}`,
    `Permission: ${PERMISSIONS[permission].label}`,
    `Asks: ${askAt === "write" ? "at each write" : "before the call"}`,
    `Conditions: ${conditions ? JSON.stringify(conditions) : "none"}`,
  ].join("\n");
}
