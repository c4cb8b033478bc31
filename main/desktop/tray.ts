import { join } from "node:path";
import { app, Menu, Notification, Tray } from "electron";
import type { Prompt } from "../approvals/approvals.ts";
import type { Core } from "../core.ts";
import { installationRoot } from "../support/installation.ts";
import { LIMITS } from "../support/limits.ts";
import { counted } from "../support/text.ts";
import type { MainWindow } from "./window.ts";

/** A looping agent must not bury the screen in notifications. */
const MIN_NOTIFY_GAP_MS = 5000;

const iconOf = (name: string): string => join(installationRoot, "resources", "icons", `${name}.png`);

/** Shows, with or without a window, that calls are waiting. It only ever leads to the inbox, and approves nothing. */
export function showTray(core: Core, window: MainWindow): void {
  const tray = new Tray(iconOf("tray"));
  const openInbox = (): void => window.show("/approvals");
  const notify = notifier(window);
  let shownState = "";
  let pausedAt: number | undefined;
  /** Resume replaces Pause all at the same position, so it ignores a click just after it appears. */
  const resume = (): void => {
    if (pausedAt !== undefined && performance.now() - pausedAt >= LIMITS.armingDelayMs) core.pause.setPaused(false);
  };

  const update = (): void => {
    const waiting = core.approvals.list().filter(({ approved }) => !approved);
    const [count, isOpen] = [waiting.length, core.vault.isOpen];
    const isPaused = isOpen && core.pause.isPaused;
    pausedAt = isPaused ? (pausedAt ?? performance.now()) : undefined;
    notify(waiting);
    if (shownState === (shownState = `${count} ${isOpen} ${isPaused}`)) return;

    const summary = !isOpen
      ? "Locked"
      : count > 0
        ? `${counted(count, "call")} waiting`
        : isPaused
          ? "Paused"
          : "Nothing is waiting";
    tray.setImage(iconOf(count > 0 ? "tray-waiting" : isPaused || !isOpen ? "tray-paused" : "tray"));
    tray.setToolTip(`Toolbooth: ${summary}`);
    tray.setTitle(count > 0 ? `${count}` : "");
    app.setBadgeCount(count);
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: summary, enabled: count > 0, click: openInbox },
        { label: "Open Toolbooth", click: () => window.show() },
        {
          label: isPaused ? "Resume calls" : "Pause all",
          enabled: isOpen,
          click: isPaused ? resume : () => core.pause.setPaused(true),
        },
        { type: "separator" },
        { role: "quit" },
      ]),
    );
  };
  tray.on("click", () => (core.approvals.list().length > 0 ? openInbox() : window.show()));
  core.changes.listen((topics) => {
    if (topics.has("approvals") || topics.has("status")) update();
  });
  update();
}

function notifier(window: MainWindow): (waiting: Prompt[]) => void {
  let known = new Set<string>();
  let shown: Notification | undefined;
  let shownAt = -Infinity;
  return (waiting) => {
    const fresh = waiting.findLast(({ id }) => !known.has(id));
    known = new Set(waiting.map(({ id }) => id));
    if (waiting.length === 0) {
      shown?.close();
      [shown, shownAt] = [undefined, -Infinity];
    }
    if (!fresh || window.isFocused || performance.now() - shownAt < MIN_NOTIFY_GAP_MS) return;
    shown?.close();
    // No arguments: a notification can show on a locked screen, and Linux reads markup in its body.
    const title = `${fresh.agentName} asks to call ${fresh.toolName}`;
    shown = new Notification({
      title,
      body: `${counted(waiting.length, "call")} waiting. Click to review.`,
      icon: iconOf("tray@2x"),
    });
    shown.on("click", () => window.show(`/approvals?prompt=${fresh.id}`)).show();
    shownAt = performance.now();
  };
}
