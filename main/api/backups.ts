import { z } from "zod";
import { backUp, prepareRestoration } from "../backup/backup.ts";
import { Refusal } from "../support/refusal.ts";
import { pastedPath } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

export const backupsRouter = router({
  /** Gives a path, or null if the person chose none. */
  chooseFile: procedure.input(z.enum(["new", "existing"])).mutation(async ({ ctx: { shell }, input }) => {
    const name = `toolbooth-backup-${new Date().toISOString().slice(0, 10)}.db`;
    return (await (input === "new" ? shell.chooseFileToSave?.(name) : shell.chooseFileToOpen?.())) ?? null;
  }),

  create: procedure
    .input(z.object({ path: pastedPath, replace: z.boolean().default(false) }))
    .mutation(({ ctx, input, signal }) => backUp(ctx.core, input, signal)),

  restore: procedure
    .input(z.object({ path: pastedPath, passphrase: z.string().max(1024) }))
    .mutation(async ({ ctx: { core, shell }, input, signal }) => {
      if (!shell.restartWith) throw new Refusal("invalid", "The demo's data is thrown away, so it restores nothing.");
      shell.restartWith(await prepareRestoration(core, input, signal));
    }),
});
