import { Outlet } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useUnansweredCount } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { useCommands } from "../ui/commands.ts";
import { Notice } from "../ui/notice.tsx";
import { useArmed } from "../ui/use-armed.ts";
import { Palette } from "./palette.tsx";
import { Sidebar } from "./sidebar.tsx";
import { StatusBar } from "./status-bar.tsx";
import { usePause } from "./use-pause.ts";

export function Frame(): ReactNode {
  const [isPaletteOpen, setPaletteOpen] = useState(false);
  const openPalette = (): void => setPaletteOpen(true);
  const main = useRef<HTMLElement>(null);
  const pause = usePause();
  useCommands([{ key: "k", run: openPalette }]);

  const waitingCount = useUnansweredCount();
  useEffect(() => {
    document.title = waitingCount > 0 ? `(${waitingCount}) Toolbooth` : "Toolbooth";
  }, [waitingCount]);

  return (
    <div className="relative grid h-screen overflow-clip grid-cols-[clamp(14rem,16vw,19rem)_minmax(0,1fr)] grid-rows-[minmax(0,1fr)_auto]">
      <Button className="absolute top-2.5 left-2 z-10 not-focus:-translate-y-12" onClick={() => main.current?.focus()}>
        Skip to the page
      </Button>
      <Sidebar waitingCount={waitingCount} onSearch={openPalette} />
      <main ref={main} tabIndex={-1} className="flex min-h-0 flex-col outline-none">
        {pause.isPaused && (
          <Notice bar tone="warn" actions={<ResumeButton onResume={pause.toggle} />}>
            All calls are paused. No call sends anything, and approved calls are held until you resume.
          </Notice>
        )}
        <div className="min-h-0 flex-1">
          <Outlet />
        </div>
      </main>
      <StatusBar />
      {isPaletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
    </div>
  );
}

function ResumeButton({ onResume }: { onResume: () => void }): ReactNode {
  const isArmed = useArmed();
  return (
    <Button disabled={!isArmed} onClick={onResume}>
      Resume
    </Button>
  );
}
