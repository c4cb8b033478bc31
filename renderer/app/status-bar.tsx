import { Link } from "@tanstack/react-router";
import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useSettings } from "../api/queries.ts";
import { formatCount } from "../ui/format.ts";
import { useArmed } from "../ui/use-armed.ts";
import { usePause } from "./use-pause.ts";

export function StatusBar(): ReactNode {
  const { port, portProblem, connectedAgentIds } = useSettings();
  return (
    <footer className="col-span-2 flex h-7 items-center gap-4 border-t bg-panel px-4 text-xs text-muted">
      <Link to="/settings" className="flex items-center gap-2 hover:text-ink">
        <span className={portProblem ? "size-1.5 rounded-full bg-bad" : "size-1.5 rounded-full bg-good"} />
        {portProblem ? (
          <span className="font-medium text-bad">Agents cannot connect. {portProblem}</span>
        ) : (
          `MCP on ${port}`
        )}
      </Link>
      <Link to="/agents" className="hover:text-ink">
        {formatCount(connectedAgentIds.length, "agent")} connected
      </Link>
      <PauseButton />
    </footer>
  );
}

/** Pause all is never delayed. Resume uses `aria-disabled`, because a disabled button loses the keyboard focus. */
function PauseButton(): ReactNode {
  const { isPaused, label, toggle } = usePause();
  const isArmed = useArmed(isPaused);
  const isDisabled = isPaused && !isArmed;
  return (
    <button
      type="button"
      aria-disabled={isDisabled}
      className="ml-auto flex items-center gap-1 font-medium hover:text-ink aria-disabled:opacity-45"
      onClick={isDisabled ? undefined : toggle}
    >
      {isPaused ? <Play className="size-3!" /> : <Pause className="size-3!" />} {label}
    </button>
  );
}
