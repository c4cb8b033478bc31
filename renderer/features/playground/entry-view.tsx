import { ChevronRight, LoaderCircle } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import type { CallEntry, Entry } from "../../../main/playground/chat.ts";
import { usePrompts } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";
import { CodeBlock } from "../../ui/code-block.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { PromptView } from "../approvals/prompt-view.tsx";

const TEXT = "wrap-anywhere whitespace-pre-wrap";

/** The model's words are never read as Markdown or HTML: a link or an image could carry a tool's result away. */
export const EntryView = memo(function EntryView({ entry }: { entry: Entry }): ReactNode {
  if (entry.type === "call") return <CallView call={entry} />;
  const text = <InertText>{entry.text}</InertText>;
  switch (entry.type) {
    case "user":
      return <p className={`${TEXT} ml-10 self-end rounded-lg bg-hover px-3 py-2`}>{text}</p>;
    case "model":
      return <p className={TEXT}>{text}</p>;
    case "note":
      return <p className="text-center text-xs text-muted">{text}</p>;
    case "failure":
      return <Notice tone="bad">{text}</Notice>;
  }
});

function CallView({ call: { name, arguments: given, promptId, result } }: { call: CallEntry }): ReactNode {
  const prompt = usePrompts().find(({ id }) => id === promptId);
  const [isOpen, setOpen] = useState(false);
  if (prompt && !result) {
    return (
      <div className="rounded-lg border border-warn! p-4">
        <PromptView key={prompt.id} prompt={prompt} onAnswered={() => undefined} />
      </div>
    );
  }
  return (
    <details
      aria-label={`Call of ${name}`}
      className="group rounded-lg border"
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary className="list-none rounded-lg px-3 py-2 select-none">
        <span className="flex items-center gap-2">
          <ChevronRight className="text-muted group-open:rotate-90" />
          <code className="min-w-0 flex-1 truncate font-medium">
            <InertText>{name}</InertText>
          </code>
          {result ? (
            <Badge tone={result.isError ? "bad" : "good"}>{result.isError ? "Error" : "Succeeded"}</Badge>
          ) : (
            <LoaderCircle role="img" aria-label="Running" className="animate-spin text-muted" />
          )}
        </span>
        {!isOpen && <Glimpse text={given} />}
        {!isOpen && result && <Glimpse text={`→ ${result.text}`} />}
      </summary>
      {isOpen && (
        <ScrollBox className="flex max-h-96 flex-col gap-1 px-3 pb-3">
          <p className="text-muted">Arguments</p>
          <CodeBlock label="Arguments" text={given} />
          {result && <p className="mt-1 text-muted">Result, as the model gets it</p>}
          {result && <CodeBlock label="Result" text={result.text} />}
        </ScrollBox>
      )}
    </details>
  );
}

function Glimpse({ text }: { text: string }): ReactNode {
  return (
    <code className="block truncate pl-5.5 text-muted">
      <InertText>{text.slice(0, 200)}</InertText>
    </code>
  );
}
