import { initTRPC } from "@trpc/server";
import type { Restoration } from "../backup/backup.ts";
import type { Core } from "../core.ts";
import type { Service } from "../service.ts";
import type { Theme } from "../store/settings.ts";
import { Refusal } from "../support/refusal.ts";
import type { SignIns } from "./sign-ins.ts";

/** What shows the UI. The desktop window is the administrator's own; a browser tab must sign in. */
export interface Shell {
  kind: "desktop" | "browser";
  signIns: SignIns;
  getTheme(): Theme;
  setTheme(theme: Theme): void;
  /** Absent where the UI is in a browser already, and opens a tab itself. */
  openInBrowser?(url: string): void;
  /** Gives a path, or nothing if the person cancels. */
  chooseFileToSave?(name: string): Promise<string | undefined>;
  chooseFileToOpen?(): Promise<string | undefined>;
  chooseFolder?(): Promise<string | undefined>;
  /** Stops serving, finishes the restoration, and starts again. Absent in the demo. */
  restartWith?: (restoration: Restoration) => void;
  startAtLogin?: { isOn(): boolean; set(isOn: boolean): void };
}

export interface ApiContext {
  core: Core;
  service: Service;
  shell: Shell;
  /** One for each window or tab. */
  session: { token: string | null; isUnlocking: boolean };
}

export function isSignedIn({ shell, session }: ApiContext): boolean {
  return shell.kind === "desktop" || (session.token !== null && shell.signIns.isValid(session.token));
}

const trpc = initTRPC.context<ApiContext>().create();

export const { router } = trpc;

/** Open to any local program that can reach the browser UI's port. */
export const publicProcedure = trpc.procedure;

export const signedInProcedure = publicProcedure.use(({ ctx, next }) => {
  if (!isSignedIn(ctx)) throw new Refusal("locked", "Sign in first.");
  return next();
});

export const procedure = signedInProcedure.use(({ ctx, next }) => {
  ctx.core.vault.requireOpen();
  ctx.core.store.catchUp();
  return next();
});
