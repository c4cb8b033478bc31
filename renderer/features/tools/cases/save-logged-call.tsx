import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { Entry } from "../../../../main/activity/entry.ts";
import { api } from "../../../api/client.ts";
import { useTools } from "../../../api/queries.ts";
import { Button } from "../../../ui/button.tsx";
import { SaveCaseDialog } from "./case-dialogs.tsx";
import { addCase } from "./use-cases.ts";

/** Turns an entry of the log into a case of its tool, where it has one that can have cases. */
export function SaveLoggedCall({ entry: { id, status, toolId } }: { entry: Entry }): ReactNode {
  const tool = useTools().find((each) => each.id === toolId);
  const read = useMutation(api.cases.fromLog.mutationOptions());
  if (!tool || tool.kind === "upstream" || (status !== "succeeded" && status !== "failed")) return null;
  return (
    <>
      <Button className="w-fit" busy={read.isPending} onClick={() => read.mutate({ entryId: id })}>
        Save as a case…
      </Button>
      {read.data && (
        <SaveCaseDialog
          testCase={read.data}
          onSave={(testCase) =>
            addCase(tool.id, testCase).then(() => toast.success(`Saved as a case of ${tool.name}.`))
          }
          onClose={read.reset}
        />
      )}
    </>
  );
}
