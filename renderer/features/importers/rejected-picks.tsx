import type { ReactNode } from "react";
import { Button } from "../../ui/button.tsx";
import { formatCount } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Outcome } from "./use-import.ts";

interface Props {
  rejected: Outcome["rejected"];
  onShow: (index: number) => void;
  onUnpick: (indexes: number[]) => void;
}

/** The picked operations that prevented a save. The next one is named once the first is edited or unpicked. */
export function RejectedPicks({ rejected, onShow, onUnpick }: Props): ReactNode {
  const [first] = rejected;
  if (!first) return null;
  const actions = (
    <>
      <Button onClick={() => onShow(first.index)}>Show</Button>
      <Button onClick={() => onUnpick(rejected.map(({ index }) => index))}>
        Unpick {formatCount(rejected.length, "operation")}
      </Button>
    </>
  );
  return (
    <Notice tone="bad" bar actions={actions}>
      Nothing was saved, since {formatCount(rejected.length, "picked operation")} cannot be imported.{" "}
      <code>{first.name}</code>: <InertText>{first.reason}</InertText>
    </Notice>
  );
}
