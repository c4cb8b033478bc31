import { z } from "zod";
import type { DraftEvent } from "../assistant/drafting.ts";
import { LIMITS } from "../support/limits.ts";
import { procedure, router } from "./trpc.ts";

const requestSchema = z.object({
  connectionId: z.string(),
  host: z.string(),
  url: z.string().trim().max(4000, "Use at most 4,000 characters.").default(""),
  description: z.string().trim().max(50_000, "Use at most 50,000 characters.").default(""),
  kind: z.enum(["http", "code"]).optional(),
  current: z.string().max(LIMITS.sourceBytes, "The tool's text is too long to revise.").optional(),
  isCurrentFromModel: z.boolean().optional(),
});

export const assistantRouter = router({
  /** Stopping the subscription cancels it. A draft is accepted through `tools.saveDraft`, like any other. */
  draft: procedure.input(requestSchema).subscription(async function* ({
    ctx,
    input,
    signal,
  }): AsyncGenerator<DraftEvent> {
    const { draftTool } = await import("../assistant/drafting.ts");
    yield* draftTool(ctx.core, input, signal ?? new AbortController().signal);
  }),

  /** The guide exactly as the model reads it. */
  guide: procedure.input(z.object({ connectionId: z.string() })).query(async ({ ctx, input }) => {
    const { authoringGuide } = await import("../tools/authoring-guide.ts");
    return authoringGuide(ctx.core.connections.get(input.connectionId));
  }),
});
