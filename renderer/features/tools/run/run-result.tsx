import { type ReactNode, useEffect, useRef } from "react";
import type { Outputs } from "../../../api/client.ts";
import type { Tool } from "../../../api/queries.ts";
import { Badge } from "../../../ui/badge.tsx";
import { Button } from "../../../ui/button.tsx";
import { CodeBlock } from "../../../ui/code-block.tsx";
import { formatCount, formatDuration } from "../../../ui/format.ts";
import { Notice } from "../../../ui/notice.tsx";
import { RequestView } from "../../approvals/request-view.tsx";

export type RunReport = Outputs["tools"]["run"];

/** Claude Code warns from here, and refuses a result of 25,000. */
const LARGE_RESULT_TOKENS = 10_000;

const HOW_TO_SHRINK = {
  code: "Return only the fields that the agent needs, or fewer records.",
  http: "Pick the fields that the agent needs under Result, or ask for fewer records.",
  upstream: "Ask the server for less.",
};

interface Props {
  report: RunReport;
  kind: Tool["kind"];
  onRevealLine: (line: number) => void;
  onSaveCase: (testCase: Exclude<RunReport["asCase"], string>) => void;
}

export function RunResult({ report, kind, onRevealLine, onSaveCase }: Props): ReactNode {
  const { result, durationMs, tokens, line, heldBack, unanswered, asCase } = report;
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (report) frame.current?.scrollIntoView({ block: "nearest" });
  }, [report]);

  if (unanswered) {
    return (
      <div ref={frame} className="flex flex-col gap-2 border-t pt-3">
        <p className="flex items-center gap-2 text-xs text-muted">
          <Badge tone="warn">Stopped</Badge> This was not sent:
        </p>
        <RequestView request={unanswered} />
        <p className="text-muted">
          {kind === "upstream"
            ? "To send it, choose Everything and run again."
            : "To go on, type its reply above and run again."}
        </p>
      </div>
    );
  }
  return (
    <div ref={frame} className="flex flex-col gap-2 border-t pt-3">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted">
        <Badge tone={result.isError ? "bad" : "good"}>{result.isError ? "Failed" : "Succeeded"}</Badge>
        {formatDuration(durationMs)} · about {formatCount(tokens, "token")}
        {heldBack.length > 0 && <Badge>{formatCount(heldBack.length, "request")} not sent</Badge>}
        {line !== undefined && (
          <button type="button" className="font-medium text-accent hover:underline" onClick={() => onRevealLine(line)}>
            Go to line {line}
          </button>
        )}
      </div>
      {typeof asCase === "string" ? (
        kind !== "upstream" && <p className="text-xs text-muted">{asCase}</p>
      ) : (
        <Button className="w-fit" onClick={() => onSaveCase(asCase)}>
          Save as a case…
        </Button>
      )}
      {result.note && <Notice tone="warn">{result.note}</Notice>}
      {tokens >= LARGE_RESULT_TOKENS && (
        <Notice tone="warn">
          This result is large enough for common clients to cut or refuse. {HOW_TO_SHRINK[kind]}
        </Notice>
      )}
      <CodeBlock label="Result" text={result.text} />
    </div>
  );
}
