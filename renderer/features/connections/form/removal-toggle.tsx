import type { ReactNode } from "react";
import { type Editing, getRemovalKey } from "./form-values.ts";

/** Marks the stored secret `name` for deletion on save, since an empty field keeps it. */
export function RemovalToggle({ editing, name, label }: { editing: Editing; name: string; label: string }): ReactNode {
  const key = getRemovalKey(name);
  const isRemoved = editing.values[key] === "true";
  return (
    <button
      type="button"
      className="w-fit rounded text-left text-xs text-muted underline hover:no-underline"
      onClick={() => editing.set({ [key]: isRemoved ? "" : "true" })}
    >
      {isRemoved ? `Undo the removal of ${label}` : `Remove ${label}`}
    </button>
  );
}
