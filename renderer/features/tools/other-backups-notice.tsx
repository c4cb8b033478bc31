import type { ReactNode } from "react";
import { useUnsaved } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { switchToBackup } from "./opening.ts";

/** Reports the tool's unsaved text that this tab does not own. */
export function OtherBackupsNotice({ toolId }: { toolId: string }): ReactNode {
  const backups = useUnsaved().filter((backup) => backup.toolId === toolId);
  // The oldest, since opening one makes it the newest. Repeated switching thus visits them all.
  const unowned = backups.findLast(({ owner }) => owner === "none");
  if (unowned) {
    const switchButton = <Button onClick={() => switchToBackup(toolId, unowned.backupId)}>Switch to it</Button>;
    return (
      <Notice tone="neutral" bar actions={switchButton}>
        This tool has other unsaved text, from a closed tab. Switching keeps both.
      </Notice>
    );
  }
  return (
    backups.some(({ owner }) => owner === "other") && (
      <Notice tone="neutral" bar>
        Another tab has unsaved text for this tool. Each tab keeps its own.
      </Notice>
    )
  );
}
