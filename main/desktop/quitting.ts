import { app, dialog } from "electron";
import type { Restoration } from "../backup/backup.ts";
import { logError } from "../platform/logger.ts";
import type { Service } from "../service.ts";
import { onStopRequest } from "../support/lifetime.ts";
import { messageOf } from "../support/refusal.ts";
import { isDemo } from "./is-demo.ts";
import { HIDDEN_FLAG } from "./start-at-login.ts";

let restoration: Restoration | undefined;

export function closeBeforeQuitting(service: Service): void {
  onStopRequest(() => app.quit());
  app.on("window-all-closed", () => isDemo && app.quit());
  app.once("will-quit", (event) => {
    event.preventDefault();
    void service
      .close()
      .then(() => service.core.close())
      .then(() => restoration?.finish().catch(reportFailedRestoration))
      .catch((error: unknown) => logError("Could not shut down cleanly.", error))
      .finally(() => app.exit());
  });
}

export function restartWith(prepared: Restoration): void {
  restoration = prepared;
  app.relaunch({ args: process.argv.slice(1).filter((word) => word !== HIDDEN_FLAG) });
  setImmediate(() => app.quit());
}

function reportFailedRestoration(error: unknown): void {
  logError("Could not restore the backup.", error);
  dialog.showErrorBox("The backup was not restored", `Nothing was changed. ${messageOf(error)}`);
}
