import { modelInputSchema } from "../assistant/model/settings.ts";
import { procedure, router } from "./trpc.ts";

export const modelRouter = router({
  /** The key is write-only. */
  get: procedure.query(({ ctx }) => ctx.core.model.view()),

  save: procedure.input(modelInputSchema).mutation(({ ctx, input }) => ctx.core.model.save(input)),

  remove: procedure.mutation(({ ctx }) => ctx.core.model.remove()),

  /** Tries the form's values, and saves nothing. */
  test: procedure.input(modelInputSchema).mutation(async ({ ctx, input, signal = new AbortController().signal }) => {
    const model = ctx.core.model.modelFrom(input);
    const { askModel } = await import("../assistant/model/ask-model.ts");
    const startedAt = performance.now();
    const messages = [{ role: "user", content: "Reply with OK." } as const];
    await Array.fromAsync(askModel(model, { instructions: "This is a connection test.", messages }, signal));
    return { name: model.name, host: model.host, durationMs: performance.now() - startedAt };
  }),
});
