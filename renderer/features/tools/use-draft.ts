import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { toast } from "sonner";
import { client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import type { Connection, Tool } from "../../api/queries.ts";
import { type Opening, storeBackupId, useExample } from "./opening.ts";

/** The revision that the edits started from. Its text is null where it is unknown or must be saved again. */
export interface Base {
  revision: number;
  source: string | null;
}

export interface Draft {
  toolId: string;
  kind: Tool["kind"];
  initialText: string;
  text: string;
  base: Base;
  isUnsaved: boolean;
  isSaving: boolean;
  setText: (text: string) => void;
  setBase: (base: Base) => void;
  save: () => Promise<Tool>;
}

/** The editor's text. Each change goes to main at once, so that neither leaving nor a crash loses it. */
export function useDraft(connection: Connection, toolId: string, opening: Opening): Draft {
  const connectionId = connection.id;
  const { kind, source: example } = useExample(connection, opening);
  const [initialText] = useState(opening.unsaved?.text ?? opening.saved?.source ?? example);
  const [text, setText] = useState(initialText);
  const [base, setBase] = useState(() => baseOf(opening, example));
  const isUnsaved = text !== base.source;
  const isEdited = isUnsaved && (base.source !== null || text !== opening.saved?.source);

  useEffect(() => {
    if (kind === "upstream") return;
    const stored = isEdited
      ? client.tools.keepUnsaved
          .mutate({ connectionId, toolId, kind, baseRevision: base.revision, text })
          .then((backupId) => storeBackupId(toolId, backupId))
      : client.tools.discardUnsaved.mutate({ id: toolId });
    stored.catch((error: Error) =>
      toast.error(`Your text could not be kept safe: ${error.message}`, { id: "unsaved" }),
    );
  }, [connectionId, toolId, kind, base.revision, text, isEdited]);

  const saving = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async (source: string) => {
      if (kind === "upstream") throw new Error("Only its server changes this tool.");
      const tool = await client.tools.saveDraft.mutate({
        connectionId,
        toolId,
        kind,
        baseRevision: base.revision,
        source,
      });
      setBase({ revision: tool.latestRevision, source });
      await refresh("tools");
      return tool;
    },
  });

  return {
    toolId,
    kind,
    initialText,
    text,
    base,
    isUnsaved,
    isSaving: saving.isPending,
    setText,
    setBase,
    save: () => saving.mutateAsync(text),
  };
}

function baseOf({ saved, latestRevision, unsaved }: Opening, example: string): Base {
  const revision = unsaved?.baseRevision ?? latestRevision;
  if (revision === 0) return { revision, source: example };
  return { revision, source: saved?.number === revision && !saved.unverified ? saved.source : null };
}
