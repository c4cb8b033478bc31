import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { CircleAlert, Lightbulb } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Proposal } from "../../../main/assistant/drafting.ts";
import { client } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { Button } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/code-block.tsx";
import { formatCount } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { DiffView } from "../tools/diff-view.tsx";
import { toTool } from "../tools/links.ts";

/** The tool that is being revised, as the editor would show it. */
export interface Original {
  toolId: string;
  kind: Proposal["kind"];
  baseRevision: number;
  label: string;
  text: string;
}

interface Props {
  connectionId: string;
  original: Original | undefined;
  proposal: Proposal;
  /** The tool was edited after the model had read it, so saving the proposal would undo those edits. */
  isOutdated: boolean;
  onFinished: () => void;
}

export function ProposalView({ connectionId, original, proposal, isOutdated, onFinished }: Props): ReactNode {
  const { kind, source, remarks, problems, advice, whyNotSaved } = proposal;
  const navigate = useNavigate();
  // Not per click: a duplicate mutation is recognized by its input.
  const [newToolId] = useState(() => crypto.randomUUID());
  const accept = useMutation({
    mutationFn: async () => {
      const { toolId = newToolId, baseRevision = 0 } = original ?? {};
      const draft = { connectionId, toolId, kind, baseRevision };
      if (whyNotSaved === undefined) {
        await client.tools.saveDraft.mutate({ ...draft, source });
        // The draft was made from the editor's unsaved text, which would otherwise open in its place.
        await client.tools.discardUnsaved.mutate({ id: toolId });
      } else await client.tools.keepUnsaved.mutate({ ...draft, text: source });
      await refresh("tools");
      await navigate(toTool(connectionId, toolId));
      onFinished();
    },
  });
  return (
    <section aria-label="Draft" className="flex flex-col gap-3">
      {remarks !== "" && (
        <ScrollBox className="max-h-32 border-l-2 pl-3 wrap-anywhere whitespace-pre-wrap">
          <span className="text-muted">The model says: </span>
          <InertText>{remarks}</InertText>
        </ScrollBox>
      )}
      <DiffView
        before={{ label: original?.label ?? "New tool", text: original?.text.trimEnd() }}
        after={{ label: "The model's draft", text: source.trimEnd() }}
      />
      {isOutdated ? (
        <Notice tone="warn">
          The tool has changed since this draft was made, and saving it would undo that. Revise starts again from the
          tool as it is now.
        </Notice>
      ) : problems.length === 0 ? (
        <Notice tone="good">It passes Validate. Read it, and try it in the editor before you publish.</Notice>
      ) : (
        <Notice tone="warn">
          It still has {formatCount(problems.length, "problem")}, and{" "}
          {whyNotSaved === undefined ? "can be mended in the editor." : "cannot be saved until you have edited it."}
        </Notice>
      )}
      <ul aria-label="Findings" className="flex flex-col gap-1 empty:hidden">
        {[...problems, ...advice].map(({ line, message }, index) => (
          <li key={index} className="flex gap-2 wrap-anywhere">
            {index < problems.length ? (
              <CircleAlert className="mt-[3px] text-bad" />
            ) : (
              <Lightbulb role="img" aria-label="Advice" className="mt-[3px] text-warn" />
            )}
            <InertText>{`Line ${line}: ${message}`}</InertText>
          </li>
        ))}
      </ul>
      <div className="sticky -bottom-4 -mb-4 flex items-center gap-2 border-t bg-page py-2">
        <Button
          look="primary"
          busy={accept.isPending}
          disabled={isOutdated || (original !== undefined && original.kind !== kind)}
          onClick={() => accept.mutate()}
        >
          {whyNotSaved === undefined ? "Save draft and open" : "Open in the editor"}
        </Button>
        <Button onClick={onFinished}>Discard</Button>
        <CopyButton label="the draft" text={source} />
      </div>
    </section>
  );
}
