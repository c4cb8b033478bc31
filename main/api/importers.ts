import { z } from "zod";
import { connectionInputSchema, type ConnectionSettings } from "../connections/connection.ts";
import { IMPORT_LIMITS } from "../importers/limits.ts";
import { listTakenNames, type Progress, rejectIfSecret, saveDrafts } from "../importers/save-drafts.ts";
import { Refusal } from "../support/refusal.ts";
import { byId, typedJson } from "./inputs.ts";
import { type ApiContext, procedure, router } from "./trpc.ts";

const { auth_options, auth_schema } = connectionInputSchema.shape;
const newConnectionSchema = connectionInputSchema
  .omit({ command: true, args: true, env: true })
  .extend({ auth_options: typedJson(auth_options), auth_schema: typedJson(auth_schema) });

/** An existing connection, or the base URL of a new one. */
const targetSchema = z.union([z.object({ connectionId: z.string() }), z.object({ base_url: z.string().max(2000) })]);
const pickSchema = z.object({
  index: z.int().min(0),
  choices: z.record(z.string(), z.string().nullable()).optional(),
  endpoint: z.string().trim().optional(),
});

async function settingsOf(
  { core: { connections }, service }: ApiContext,
  id: string,
  target: z.infer<typeof targetSchema>,
): Promise<ConnectionSettings> {
  if ("base_url" in target) return (await service.imports.get(id).thread.call("suggest", target.base_url)).settings;
  const { settings } = connections.get(target.connectionId);
  if (settings.provider === "mcp") throw new Refusal("invalid", "An MCP server lists its own tools.");
  return settings;
}

export const importersRouter = router({
  /** Gives the import's id, and then the progress of saving. With an `id`, it resumes that import if it is still open. */
  open: procedure
    .input(byId.partial().optional())
    .subscription(({ ctx, input, signal }) => ctx.service.imports.watch(input?.id, signal)),

  close: procedure.input(byId).mutation(({ ctx, input }) => ctx.service.imports.close(input.id)),

  /** A source comes in pieces, so that no message is large enough to hold up a call. */
  append: procedure
    .input(byId.extend({ base64: z.string() }))
    .mutation(({ ctx, input }) => ctx.service.imports.get(input.id).thread.call("append", input.base64)),

  read: procedure
    .input(
      byId.extend({
        url: z.string().optional(),
        followsReferences: z.boolean().optional(),
        mark: z.object({ key: z.string().max(100), isSecret: z.boolean() }).optional(),
      }),
    )
    .mutation(({ ctx: { core, service }, input: { id, ...options } }) =>
      service.imports.read(id, options, core.networkDefaults.route()),
    ),

  plan: procedure.input(byId.extend({ target: targetSchema })).query(async ({ ctx, input: { id, target } }) => {
    const { thread } = ctx.service.imports.get(id);
    const settings = await settingsOf(ctx, id, target);
    const { found, notes } = await thread.call("suggest", settings.base_url);
    const takenNames = "connectionId" in target ? listTakenNames(ctx.core.tools, target.connectionId) : [];
    // The window learns that there is a credential, never what it is.
    return {
      settings,
      signInNotes: notes,
      hasCredential: found !== null,
      ...(await thread.call("plan", settings, takenNames)),
    };
  }),

  preview: procedure
    .input(byId.extend({ target: targetSchema, pick: pickSchema }))
    .query(async ({ ctx, input: { id, target, pick } }) => {
      const matcher = ctx.core.vaultSecrets.getMatcher();
      const [converted] = await ctx.service.imports
        .get(id)
        .thread.call("convert", [pick], await settingsOf(ctx, id, target), matcher.secrets);
      return converted ? rejectIfSecret(converted, matcher) : null;
    }),

  save: procedure
    .input(
      byId.extend({
        picks: z.array(pickSchema).min(1, "Pick an operation.").max(IMPORT_LIMITS.operations),
        connectionId: z.string().optional(),
        connection: newConnectionSchema.optional(),
        usesFoundCredential: z.boolean().default(false),
      }),
    )
    .mutation(
      async ({
        ctx: { core, service },
        input: { id, picks, connectionId = "", connection, usesFoundCredential },
        signal,
      }) => {
        const { thread, events } = service.imports.get(id);
        const order = { thread, picks, signal, report: (progress: Progress) => void events.emit("progress", progress) };
        if (!connection) return saveDrafts(core, { ...order, into: { connectionId } });
        core.connections.requireUniqueName(connection.account_alias);
        const { settings, found } = await thread.call("suggest", connection.base_url);
        const signIn = usesFoundCredential && {
          auth_type: settings.auth_type,
          auth_options: settings.auth_options,
          auth_schema: settings.auth_type === "custom" ? settings.auth_schema : null,
          token_input: found ?? {},
        };
        return saveDrafts(core, {
          ...order,
          into: { connection: connectionInputSchema.parse({ ...connection, ...signIn }) },
        });
      },
    ),
});
