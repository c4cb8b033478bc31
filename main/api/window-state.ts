import { z } from "zod";
import { type ApiContext, procedure, router } from "./trpc.ts";

/** A browser tab keeps its token through a reload. The desktop app has one window, also after it is reopened. */
function getWindowId({ shell, session }: ApiContext): string {
  return shell.kind === "desktop" ? "desktop" : `tab ${session.token}`;
}

export const windowStateRouter = router({
  get: procedure.query(({ ctx }) => ctx.service.windowStates.get(getWindowId(ctx))),

  set: procedure
    .input(z.object({ key: z.string(), json: z.string().nullable() }))
    .mutation(({ ctx, input }) => ctx.service.windowStates.set(getWindowId(ctx), input.key, input.json)),
});
