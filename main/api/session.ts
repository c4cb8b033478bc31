import { z } from "zod";
import { logError } from "../platform/logger.ts";
import { Refusal } from "../support/refusal.ts";
import { isSignedIn, publicProcedure, router, signedInProcedure } from "./trpc.ts";

const passphrase = z.string().max(1024);

const desktopProcedure = signedInProcedure.use(({ ctx, next }) => {
  if (ctx.shell.kind !== "desktop") throw new Refusal("invalid", "This can be done only in the desktop app.");
  return next();
});

export const sessionRouter = router({
  status: publicProcedure.query(({ ctx }) => ({
    shell: ctx.shell.kind,
    signedIn: isSignedIn(ctx),
    vault: ctx.core.vault.status(),
    theme: ctx.shell.getTheme(),
  })),

  /** Returns the tab's token. A cookie would be sent to every other port of this computer. */
  unlock: publicProcedure.input(z.object({ passphrase })).mutation(async ({ ctx, input, signal }) => {
    const { core, shell, session } = ctx;
    if (session.isUnlocking) throw new Refusal("unavailable", "Wait for the last attempt to finish.");
    session.isUnlocking = true;
    const wasOpen = core.vault.isOpen;
    await core.vault.unlock(input.passphrase, signal).finally(() => (session.isUnlocking = false));
    session.token = shell.signIns.issueToken();
    if (!wasOpen) shell.signIns.revokeAllBut(session.token);
    return session.token;
  }),

  /** Signs in with a one-time link's code, or with the token from before a reload. Returns null if neither works. */
  resume: publicProcedure
    .input(z.object({ code: z.string().nullable(), token: z.string().nullable() }))
    .mutation(({ ctx: { shell, session }, input: { code, token } }) => {
      const kept = token !== null && shell.signIns.isValid(token) ? token : null;
      session.token = kept ?? (code === null ? null : shell.signIns.redeem(code));
      return session.token;
    }),

  setPassphrase: signedInProcedure
    .input(z.object({ passphrase, current: passphrase.default("") }))
    .mutation(async ({ ctx: { core, shell, session }, input }) => {
      // Where the keychain has opened the vault, this is also the way out of a forgotten passphrase.
      const { hasPassphrase, keychainWorks } = core.vault.status();
      if (hasPassphrase && !keychainWorks) await core.vault.unlock(input.current);
      await core.vault.setPassphrase(input.passphrase);
      shell.signIns.revokeAllBut(session.token);
      core.activity.recordChange(hasPassphrase ? "Changed the passphrase" : "Set a passphrase");
    }),

  logError: signedInProcedure
    .input(z.object({ name: z.string(), message: z.string(), stack: z.string() }))
    .mutation(({ input }) => logError("Uncaught error in the window.", Object.assign(new Error(), input))),

  retryKeychain: desktopProcedure.mutation(async ({ ctx: { core } }) => {
    await core.vault.tryKeychain();
    if (!core.vault.isOpen) throw new Refusal("locked", "The keychain still does not open this data folder.");
  }),

  startOver: desktopProcedure.mutation(async ({ ctx: { core } }) => {
    const copy = await core.vault.startOver();
    core.activity.recordChange(`Started over with a new key. The database as it was is kept at ${copy}`);
  }),
});
