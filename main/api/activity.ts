import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { exportPage } from "../activity/export.ts";
import { filterSchema } from "../activity/log-reader.ts";
import { listRemovedSubjects } from "../activity/removed-subjects.ts";
import { logError } from "../platform/logger.ts";
import { describeFileError } from "../support/file-paths.ts";
import { Refusal } from "../support/refusal.ts";
import { replaceFile } from "../support/replace-file.ts";
import { procedure, router } from "./trpc.ts";

const exportSchema = z.object({ filter: filterSchema, format: z.enum(["jsonl", "csv"]) });

export const activityRouter = router({
  list: procedure
    .input(filterSchema.extend({ before: z.int().optional(), limit: z.int().min(1).max(200) }))
    .query(({ ctx, input }) => ctx.core.log.list(input)),

  get: procedure.input(z.object({ id: z.int() })).query(({ ctx, input }) => ctx.core.log.get(input.id)),

  hasAgentCall: procedure.query(({ ctx }) => ctx.core.log.hasAgentCall()),

  removedSubjects: procedure.query(({ ctx }) => listRemovedSubjects(ctx.core.log)),

  isIndexed: procedure.query(({ ctx }) => ctx.service.logUpkeep.isIndexed),

  totals: procedure
    .input(z.object({ since: z.number(), stepHours: z.int().min(1) }))
    .query(({ ctx, input }) => ctx.core.log.totals(input.since, input.stepHours)),

  /** For a browser, which puts the pieces together itself. */
  exportPage: procedure
    .input(exportSchema.extend({ before: z.int().optional() }))
    .mutation(({ ctx, input }) => exportPage(ctx.core.log, input.filter, input.format, input.before)),

  /** For the desktop. Gives the file's path, or null if the person chose none. */
  exportToFile: procedure.input(exportSchema).mutation(async ({ ctx, input: { filter, format }, signal }) => {
    const path = await ctx.shell.chooseFileToSave?.(`toolbooth-activity.${format}`);
    if (!path) return null;
    async function* pieces(): AsyncGenerator<string> {
      for (let before: number | null | undefined; before !== null; await nextTurn()) {
        const page = exportPage(ctx.core.log, filter, format, before);
        before = page.before;
        yield page.text;
      }
    }
    // Half an export could pass for the whole log, and must not cost the person the file that it was to replace.
    try {
      await replaceFile(path, pieces(), { mode: 0o600, signal });
    } catch (error) {
      if (!signal?.aborted) logError("Could not export the activity log.", error);
      throw new Refusal("unavailable", describeFileError(error, path, "written"));
    }
    return path;
  }),
});
