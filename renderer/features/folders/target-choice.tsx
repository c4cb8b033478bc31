import type { ReactNode } from "react";
import type { ConnectionPreview } from "../../../main/workspace/import-preview.ts";
import { SelectField } from "../../ui/form.tsx";

interface Props {
  targets: ConnectionPreview[];
  /** The key of the chosen target. */
  value: string;
  onChange: (key: string) => void;
}

/** Chooses the connection to import a directory into, if its key matches one with another address. */
export function TargetChoice({ targets, value, onChange }: Props): ReactNode {
  const getLabel = ({ existing, changes }: ConnectionPreview): string => {
    if (!existing) return "A new connection";
    const isReplaced = changes?.some(({ field }) => ["base_url", "command", "args"].includes(field));
    return `${isReplaced ? "A replacement for" : "An update to"} ${existing.name}`;
  };
  return (
    <SelectField
      label="Import as"
      hint="The directory's name matches a connection that has another address."
      options={Object.fromEntries(targets.map((target) => [target.key, getLabel(target)]))}
      {...{ value, onChange }}
    />
  );
}
