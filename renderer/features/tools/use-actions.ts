import { useState } from "react";
import { toast } from "sonner";
import type { Problem } from "../../../main/tools/tool-kind.ts";
import { api, client, queryClient } from "../../api/client.ts";
import { failureOf } from "../../api/link.ts";
import { refresh } from "../../api/live.ts";
import type { Tool } from "../../api/queries.ts";
import { useCommands } from "../../ui/commands.ts";
import { formatCount } from "../../ui/format.ts";
import type { Candidate } from "./publish-dialog.tsx";
import type { Draft } from "./use-draft.ts";
import type { Definition, LiveValidation } from "./use-validation.ts";

/** Each of these toasts replaces the last. */
const TOAST = { id: "editor" };

type OpenDialog = Candidate | "conflict" | null;

interface Subject {
  tool: Tool | undefined;
  draft: Draft;
  validateNow: LiveValidation["validateNow"];
  isSavable: boolean;
  onProblem: (first: Problem) => void;
}

interface Actions {
  canSave: boolean;
  canPublish: boolean;
  validate: () => void;
  save: () => void;
  publish: () => void;
  publishRevision: (revision: number, source: string) => void;
  /** Shows what changed elsewhere, after main has refused something as stale. */
  explainStale: (refused?: Candidate) => Promise<void>;
  dialog: OpenDialog;
  setDialog: (dialog: OpenDialog) => void;
}

/** Validate, Save draft and Publish, for the buttons, the keyboard and the palette. */
export function useActions({ tool, draft, validateNow, isSavable, onProblem }: Subject): Actions {
  const [dialog, setDialog] = useState<OpenDialog>(null);
  const isIdle = tool?.status !== "archived" && !draft.isSaving;
  const canSave = isIdle && isSavable && draft.kind !== "upstream" && (draft.isUnsaved || !tool);
  const isBasePublished =
    tool?.publishedRevision === draft.base.revision ||
    (tool?.status === "published" && tool.latestRevision === draft.base.revision);
  const canPublish = isIdle && (draft.isUnsaved || !isBasePublished);

  async function explainStale(refused?: Candidate): Promise<void> {
    await refresh("tools", "connections");
    const { latestRevision } = await client.tools.open.query({ id: draft.toolId });
    if (latestRevision > draft.base.revision) return setDialog("conflict");
    const current = queryClient.getQueryData(api.tools.list.queryKey())?.find(({ id }) => id === draft.toolId);
    if (refused && current) return setDialog({ ...refused, tool: current, outdated: refused.tool });
    setDialog(null);
    toast.error("This tool was changed or deleted elsewhere. Your text is kept.", TOAST);
  }

  function reportingFailure(action: () => Promise<void>): () => void {
    return () => {
      action().catch(async (error: Error) => {
        if (failureOf(error)?.code === "stale") await explainStale();
        else toast.error(error.message, TOAST);
      });
    };
  }

  async function definitionIfValid(): Promise<Definition | null> {
    const { problems, definition } = await validateNow();
    if (!problems[0]) return definition;
    toast.error(`${formatCount(problems.length, "problem")} to fix first.`, TOAST);
    onProblem(problems[0]);
    return null;
  }

  const validate = reportingFailure(async () => {
    if (await definitionIfValid()) toast.success("The source is valid. Nothing was saved.", TOAST);
  });
  const save = reportingFailure(async () => {
    if (canSave) toast.success(`Saved revision ${(await draft.save()).latestRevision}.`, TOAST);
  });
  const publish = reportingFailure(async () => {
    const definition = canPublish && (await definitionIfValid());
    if (!definition) return;
    // What is published is the revision on show, even if its server has sent another meanwhile.
    const saved = tool?.kind === "upstream" ? tool : await draft.save();
    const revision = saved.kind === "upstream" ? draft.base.revision : saved.latestRevision;
    setDialog({ tool: saved, revision, source: draft.text, definition });
  });
  const publishRevision = (revision: number, source: string): void =>
    reportingFailure(async () => {
      if (!tool) return;
      const { kind, connectionId } = tool;
      const { problems, definition } = await client.tools.validate.query({ kind, source, connectionId });
      if (definition && !problems[0]) return setDialog({ tool, revision, source, definition });
      toast.error(`Revision ${revision} does not validate. Line ${problems[0]?.line}: ${problems[0]?.message}`, TOAST);
    })();
  useCommands([
    { label: "Validate", run: validate },
    { label: "Save draft", key: "s", run: save },
    { label: "Publish", run: publish },
  ]);

  return { canSave, canPublish, validate, save, publish, publishRevision, explainStale, dialog, setDialog };
}
