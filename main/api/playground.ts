import { z } from "zod";
import { selectionSchema } from "../playground/agent.ts";
import { listChoices } from "../playground/choices.ts";
import type { ChatUpdate } from "../playground/playground.ts";
import { isSignedIn, procedure, router } from "./trpc.ts";

const messageSchema = z.object({
  host: z.string(),
  text: z.string().trim().min(1, "Write a message.").max(20_000, "Use at most 20,000 characters.").nullable(),
});

export const playgroundRouter = router({
  choices: procedure.query(({ ctx }) => listChoices(ctx.core)),

  watch: procedure.subscription(async function* ({ ctx, signal }): AsyncGenerator<ChatUpdate> {
    for await (const update of ctx.service.playground.watch(signal)) {
      if (!isSignedIn(ctx)) return;
      yield update;
    }
  }),

  setSelection: procedure
    .input(selectionSchema)
    .mutation(({ ctx, input }) => ctx.service.playground.setSelection(input)),

  send: procedure.input(messageSchema).mutation(({ ctx, input }) => ctx.service.playground.send(input)),

  stop: procedure.mutation(({ ctx }) => ctx.service.playground.stop()),

  newChat: procedure.mutation(({ ctx }) => ctx.service.playground.newChat()),
});
