import type { ReactNode } from "react";
import type { ExportPreview as Preview } from "../../../main/workspace/export.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { DialogActions } from "../../ui/dialog.tsx";
import { formatCount } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";

interface Props {
  preview: Preview;
  isExporting: boolean;
  onConfirm: () => void;
  onCancel: () => void;
}

/** Lists the existing files that an export would replace or delete. */
export function ExportPreview({
  preview: { changes, otherFileCount },
  isExporting,
  onConfirm,
  onCancel,
}: Props): ReactNode {
  const hasConflict = changes.some(({ isConflict }) => isConflict);
  return (
    <section aria-label="Export preview" className="flex flex-col gap-3 rounded-lg border p-4">
      <h2 className="font-semibold">
        The export will change {formatCount(changes.length, "existing file")}
        {otherFileCount > 0 && `, and write ${otherFileCount} more`}
      </h2>
      <ul className="flex flex-col gap-2">
        {changes.map(({ path, action, isConflict, settingChanges }) => (
          <li key={path} className="wrap-anywhere">
            <div className="flex flex-wrap items-center gap-2">
              <Badge tone={action === "delete" ? "bad" : "neutral"}>{action === "delete" ? "Delete" : "Replace"}</Badge>
              <code>
                <InertText>{path}</InertText>
              </code>
              {isConflict && <Badge tone="warn">Edited elsewhere</Badge>}
            </div>
            {settingChanges.map((change) => (
              <code key={change} className="mt-0.5 block pl-4 text-muted">
                <InertText>{change}</InertText>
              </code>
            ))}
          </li>
        ))}
      </ul>
      {hasConflict && (
        <Notice tone="warn">
          Toolbooth has not loaded the changes in the files that were edited elsewhere. Import first to keep them.
        </Notice>
      )}
      <DialogActions onCancel={onCancel}>
        <Button look={hasConflict ? "danger" : "primary"} busy={isExporting} onClick={onConfirm}>
          Write these changes
        </Button>
      </DialogActions>
    </section>
  );
}
