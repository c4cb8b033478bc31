import { createQuickTool, quickFormSchema, withoutSecrets } from "../tools/http/quick-tool.ts";
import { listQuickToolValues } from "../tools/http/quick-tool-values.ts";
import { newsOf } from "./tools.ts";
import { procedure, router } from "./trpc.ts";

const UNSAVED = "unsaved quick tool";

export const quickToolRouter = router({
  create: procedure.input(quickFormSchema).mutation(async ({ ctx: { core }, input }) => {
    const tool = await createQuickTool(core, input);
    core.secrets.delete(UNSAVED);
    return { id: tool.id, connectionId: tool.connectionId, news: tool.published && newsOf(tool, core) };
  }),

  listValues: procedure
    .input(quickFormSchema.pick({ endpoint: true, headers: true, input_schema: true, secretOverrides: true }))
    .query(({ input }) => listQuickToolValues(input)),

  unsaved: procedure.query(({ ctx }) => ctx.core.secrets.get(UNSAVED, quickFormSchema)),

  keepUnsaved: procedure.input(quickFormSchema.nullable()).mutation(({ ctx: { core }, input }) => {
    if (input) core.secrets.put(UNSAVED, withoutSecrets(input));
    else core.secrets.delete(UNSAVED);
  }),
});
