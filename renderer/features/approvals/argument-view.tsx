import { clsx } from "clsx";
import type { ReactNode } from "react";
import { InertText } from "../../ui/inert-text.tsx";

/** Past this many members, an array or object is shown as JSON text: all of it still, but in one element. */
const MAX_DRAWN_MEMBERS = 200;
/** So is whatever lies deeper than this, since each level of frames leaves less room for the value. */
const MAX_DRAWN_LEVELS = 5;

/** Every argument in full. Each value has a frame of its own, so that no text can pose as another field. */
export function ArgumentView({ value, level = 0 }: { value: unknown; level?: number }): ReactNode {
  if (!hasMembers(value) || level >= MAX_DRAWN_LEVELS || (level > 0 && countMembers(value) > MAX_DRAWN_MEMBERS)) {
    return (
      <span className="block overflow-hidden px-3 py-2 font-mono wrap-anywhere whitespace-break-spaces">
        {typeof value === "string" ? (
          <>
            <span className="text-muted select-none">"</span>
            <InertText>{value}</InertText>
            <span className="text-muted select-none">"</span>
          </>
        ) : (
          <span className="text-accent">
            <InertText>{JSON.stringify(value, null, 2)}</InertText>
          </span>
        )}
      </span>
    );
  }
  return (
    <dl className="grid grid-cols-[fit-content(35%)_minmax(0,1fr)]">
      {Object.entries(value).map(([key, child]) => (
        <div key={key} className="col-span-2 grid grid-cols-subgrid not-last:border-b">
          {/* A value with members goes under its name, where it keeps nearly the whole width. */}
          <dt
            className={clsx(
              "overflow-hidden bg-panel px-3 font-mono wrap-anywhere text-muted",
              hasMembers(child) ? "col-span-2 py-1" : "border-r py-2",
            )}
          >
            <InertText>{key}</InertText>
          </dt>
          <dd className={clsx(hasMembers(child) && "col-span-2 bg-panel pl-4 *:border-t *:border-l *:bg-page")}>
            <ArgumentView value={child} level={level + 1} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function hasMembers(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function countMembers(value: unknown): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce<number>((count, child) => count + countMembers(child), 1);
}
