import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { DiffView } from "./diff-view.tsx";
import type { Base } from "./use-draft.ts";

interface Props {
  toolId: string;
  /** The newest revision, saved elsewhere. */
  revision: number;
  text: string;
  /** Either way, further edits start from `theirs`. */
  onResolve: (theirs: Base, text: string) => void;
  onClose: () => void;
}

export function ConflictDialog({ toolId, revision, text, onResolve, onClose }: Props): ReactNode {
  const source = useQuery(api.tools.revision.queryOptions({ id: toolId, number: revision })).data?.source;
  if (source === undefined) return null;
  return (
    <Dialog
      title={`Revision ${revision} was saved elsewhere`}
      description="Nothing of yours has been saved or lost. If you load it, Undo in the editor brings your text back."
      wide
      onClose={onClose}
    >
      <DiffView before={{ label: `Revision ${revision}`, text: source }} after={{ label: "Your text", text }} />

      <DialogActions onCancel={onClose}>
        <Button onClick={() => onResolve({ revision, source }, source)}>Load revision {revision}</Button>
        <Button look="primary" onClick={() => onResolve({ revision, source }, text)}>
          Keep my text
        </Button>
      </DialogActions>
    </Dialog>
  );
}
