import { CircleAlert, CircleCheck, Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "../../../main/tools/tool-kind.ts";
import { Button } from "../../ui/button.tsx";
import type { EditorHandle } from "./monaco/code-editor.tsx";

export function ProblemList({
  problems,
  advice,
  onReveal,
  onFix,
}: {
  problems: Problem[] | null;
  advice: Problem[];
  onReveal: EditorHandle["reveal"];
  /** Left out where the text cannot be changed. */
  onFix?: (advice: Problem) => void;
}): ReactNode {
  if (!problems) return <p className="text-muted">Checking…</p>;
  if (problems.length + advice.length === 0) {
    return (
      <p className="flex items-center gap-2 text-muted">
        <CircleCheck className="text-good" /> No problems.
      </p>
    );
  }
  return (
    <ul className="-mx-2 -my-1">
      {[...problems, ...advice].map((problem, index) => (
        <li key={index} className="flex items-start gap-2 pr-2">
          <button
            type="button"
            className="flex min-w-0 flex-1 gap-2 rounded px-2 py-1 text-left hover:bg-hover"
            onClick={() => onReveal(problem.line, problem.column)}
          >
            {index < problems.length ? (
              <CircleAlert className="mt-[3px] text-bad" />
            ) : (
              <Lightbulb role="img" aria-label="Advice" className="mt-[3px] text-warn" />
            )}
            <code className="w-12 shrink-0 text-muted">
              {problem.line}:{problem.column}
            </code>
            <span className="wrap-anywhere whitespace-pre-wrap">{problem.message}</span>
          </button>
          {problem.fix && onFix && (
            <Button
              className="my-0.5"
              title={problem.fix.title}
              aria-label={`Fix: ${problem.fix.title}`}
              onClick={() => onFix(problem)}
            >
              Fix
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}
