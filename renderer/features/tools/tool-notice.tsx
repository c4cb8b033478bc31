import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import type { Tool } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Opening } from "./opening.ts";
import type { Draft } from "./use-draft.ts";

interface Props {
  tool: Tool | undefined;
  draft: Draft;
  opening: Opening;
  /** Absent unless there is a change that can be published. */
  onReview?: () => void;
  onCompare: () => void;
  onDiscard: (savedText: string) => void;
  onSaveAsNew: () => void;
}

/** The one thing, if any, that must be said above the editor. */
export function ToolNotice({ tool, draft, opening, onReview, onCompare, onDiscard, onSaveAsNew }: Props): ReactNode {
  const { base, text, isSaving, isUnsaved } = draft;
  const restore = useMutation(api.tools.restore.mutationOptions());
  if (isSaving) return null;
  if (!tool && base.revision > 0) {
    return (
      <Notice tone="bad" bar actions={<Button onClick={onSaveAsNew}>Keep it as a new tool</Button>}>
        This tool was deleted. Your text is still here.
      </Notice>
    );
  }
  if (tool?.status === "archived")
    return (
      <Notice
        tone="neutral"
        bar
        actions={<Button onClick={() => restore.mutate({ id: tool.id, version: tool.version })}>Restore</Button>}
      >
        This tool is archived. Restoring makes it a draft again, with its history and cases.
      </Notice>
    );
  if (tool?.heldBack) {
    return (
      <Notice tone="bad" bar actions={onReview && <Button onClick={onReview}>Review the change</Button>}>
        Held back from agents. <InertText>{tool.heldBack}</InertText>
      </Notice>
    );
  }
  if (tool && tool.latestRevision > base.revision) {
    return (
      <Notice tone="warn" bar actions={<Button onClick={onCompare}>Compare</Button>}>
        Revision {tool.latestRevision} was saved elsewhere since you opened this tool.
      </Notice>
    );
  }
  if (tool?.unverified || (opening.saved?.unverified && base.source === null)) {
    return (
      <Notice tone="bad" bar>
        This tool could not be verified. Read its code with care, then save and publish it again.
      </Notice>
    );
  }
  if (tool?.proposedBy && !isUnsaved) {
    return (
      <Notice tone="warn" bar>
        The agent {tool.proposedBy} proposed this draft. Read all of it before you run or publish it.
      </Notice>
    );
  }
  if (tool?.isRolledBack && text === base.source) {
    return (
      <Notice tone="neutral" bar>
        Agents have revision {tool.publishedRevision}. This is revision {tool.latestRevision}, which you went back from.
      </Notice>
    );
  }
  const { source } = base;
  if (isUnsaved && source !== null && text === opening.unsaved?.text) {
    return (
      <Notice tone="neutral" bar actions={<Button onClick={() => onDiscard(source)}>Discard it</Button>}>
        Your unsaved text was recovered.
      </Notice>
    );
  }
  return null;
}
