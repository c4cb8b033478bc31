import type { ReactNode } from "react";
import type { Outputs } from "../../api/client.ts";
import { Checkbox } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { DiffView } from "../tools/diff-view.tsx";
import { describeConditions } from "./condition-rows.ts";

interface Props {
  changes: Outputs["approvals"]["listChangedArguments"];
  isConfirmed: boolean;
  onConfirm: (isConfirmed: boolean) => void;
}

/** The conditions on the arguments that a revision changes, which the administrator confirms before publishing it. */
export function ChangedConditions({ changes, isConfirmed, onConfirm }: Props): ReactNode {
  return (
    <section aria-label="Conditions to confirm" className="flex flex-col gap-2">
      {changes.map(({ name, conditions, before, after }) => (
        <div key={name} className="flex flex-col gap-2">
          <Notice tone="warn">
            This revision {after ? "changes" : "removes"}{" "}
            <code>
              <InertText>{name}</InertText>
            </code>
            , which is under a condition:{" "}
            <b className="font-medium">
              <InertText>{conditions.map(describeConditions).join("; ")}</InertText>
            </b>
          </Notice>
          {before && after && (
            <DiffView
              before={{ label: "Published", text: JSON.stringify(before, null, 2) }}
              after={{ label: "This revision", text: JSON.stringify(after, null, 2) }}
            />
          )}
        </div>
      ))}
      <Checkbox
        checked={isConfirmed}
        onChange={onConfirm}
        hint="If not, cancel and edit them first, under Ask options."
      >
        These conditions are still right
      </Checkbox>
    </section>
  );
}
