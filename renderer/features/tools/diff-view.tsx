import { clsx } from "clsx";
import { structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { InertText } from "../../ui/inert-text.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";

/** Texts that differ in more lines than this take long to compare, and are shown as wholly replaced. */
const MAX_EDITS = 1000;

interface Side {
  label: string;
  text: string;
}

export function DiffView({ before, after }: { before: Partial<Side>; after: Side }): ReactNode {
  const hunks = useMemo(() => hunksBetween(before.text, after.text), [before.text, after.text]);
  return (
    <figure aria-label="Changes" className="overflow-hidden rounded-md border">
      <figcaption className="flex gap-4 border-b bg-panel px-3 py-1 text-xs font-medium">
        <span className="text-bad">− {before.label}</span>
        <span className="text-good">+ {after.label}</span>
      </figcaption>
      <ScrollBox className="max-h-[38vh] font-mono">
        {hunks.length === 0 && <p className="px-3 py-2 font-sans text-muted">The texts are the same.</p>}
        {hunks.map(({ newStart, lines }) => (
          <div key={newStart} className="py-1 not-first:border-t">
            {newStart > 1 && <p className="px-3 font-sans text-xs text-muted">From line {newStart}</p>}
            {lines.map((line, index) => (
              <p
                key={index}
                className={clsx("px-3 wrap-anywhere whitespace-pre-wrap", {
                  "bg-good/12": line[0] === "+",
                  "bg-bad/12": line[0] === "-",
                })}
              >
                <InertText>{`${line[0]} ${line.slice(1)}`}</InertText>
              </p>
            ))}
          </div>
        ))}
      </ScrollBox>
    </figure>
  );
}

/** With no text before, every line is new. */
function hunksBetween(before: string | undefined, after: string): { newStart: number; lines: string[] }[] {
  const marked = (mark: string, text: string): string[] => text.split("\n").map((line) => mark + line);
  if (before === undefined) return [{ newStart: 1, lines: marked("+", after) }];
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context: 3, maxEditLength: MAX_EDITS });
  return patch?.hunks ?? [{ newStart: 1, lines: [...marked("-", before), ...marked("+", after)] }];
}
