import { CircleCheck, CircleDashed, CircleX } from "lucide-react";
import type { ReactNode } from "react";
import { InertText } from "../../../ui/inert-text.tsx";
import { hasFailed, type Replay } from "./use-cases.ts";

interface Props {
  name: string;
  /** Absent if it has not been replayed. */
  replay: Replay | undefined;
  children?: ReactNode;
}

/** A case, and how the tool departs from it. */
export function CaseRow({ name, replay, children }: Props): ReactNode {
  const [Icon, label, color] = !replay
    ? [CircleDashed, "Not run", "text-muted"]
    : hasFailed(replay)
      ? [CircleX, "Fails", "text-bad"]
      : [CircleCheck, "Passes", "text-good"];
  return (
    <li className="flex items-start gap-2 py-0.5 pr-1 pl-3">
      <Icon role="img" aria-label={label} className={`mt-[7px] ${color}`} />
      <div className="min-w-0 flex-1 py-1 wrap-anywhere">
        <p className="font-medium">
          <InertText>{name}</InertText>
        </p>
        {replay?.differences.map((difference, index) => (
          <p key={index} className="text-muted">
            <InertText>{difference}</InertText>
          </p>
        ))}
      </div>
      {children}
    </li>
  );
}
