import { Dot, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { InertText } from "../../ui/inert-text.tsx";
import type { Drafting } from "./use-drafting.ts";

/** While it streams, only the end of a reply is in view, and laying out all of it for each word would be slow. */
const STREAMED_LENGTH = 2000;

export function Progress({ drafting: { steps, text, cancel } }: { drafting: Drafting }): ReactNode {
  return (
    <>
      <ol aria-label="Progress" aria-live="polite" className="text-muted empty:hidden">
        {steps.map((step, index) => (
          <li key={index} className="flex gap-2">
            {cancel && index === steps.length - 1 ? (
              <LoaderCircle className="mt-[3px] animate-spin" />
            ) : (
              <Dot className="mt-[3px]" />
            )}
            {step}
          </li>
        ))}
      </ol>
      {text.trim() !== "" && (
        <figure
          aria-label="The model's reply"
          className="flex max-h-80 shrink-0 flex-col-reverse overflow-y-auto rounded-md border bg-panel"
        >
          <pre className="px-3 py-2 wrap-anywhere whitespace-pre-wrap">
            <InertText>{cancel ? text.slice(-STREAMED_LENGTH) : text.trim()}</InertText>
          </pre>
        </figure>
      )}
    </>
  );
}
