import { randomUUID } from "node:crypto";
import { z } from "zod";
import { checkEachTool, formatFinding } from "../workspace/check-folders.ts";
import { exportFolders, previewExport } from "../workspace/export.ts";
import { readFolders } from "../workspace/folder.ts";
import { type DirectoryPreview, PendingImport } from "../workspace/import-preview.ts";
import { getImportedSettings } from "../workspace/stricter-settings.ts";
import { Refusal } from "../support/refusal.ts";
import { byId, pastedPath } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

export type PreviewStep =
  { checked: number; total: number } | { problems: string[] } | { previewId: string; connections: DirectoryPreview[] };

/** Each lasts as long as its subscription, and so as long as it is on screen. */
const pendingImports = new Map<string, PendingImport>();

export const foldersRouter = router({
  /** Gives a path, or null if the person chose none. */
  choose: procedure.mutation(async ({ ctx }) => (await ctx.shell.chooseFolder?.()) ?? null),

  /** A mutation, so that the window never caches it. */
  previewExport: procedure
    .input(z.object({ path: pastedPath }))
    .mutation(({ ctx, input }) => previewExport(ctx.core, input.path)),

  export: procedure
    .input(z.object({ path: pastedPath, force: z.boolean(), digest: z.string().optional() }))
    .mutation(({ ctx, input }) => exportFolders(ctx.core, input.path, input)),

  preview: procedure.input(z.object({ path: pastedPath })).subscription(async function* ({
    ctx: { core },
    input,
    signal,
  }): AsyncGenerator<PreviewStep> {
    const folders = readFolders(input.path);
    const total = folders.flatMap(({ toolFiles }) => toolFiles).length;
    const check = checkEachTool(folders, {
      validate: (kind, source, home) => core.authoring.validateForAdministrator(kind, source, home, signal),
      secrets: null,
    });
    let step = await check.next();
    for (let checked = 1; !step.done; step = await check.next(), checked += 1) {
      signal?.throwIfAborted();
      yield { checked, total };
    }
    if (step.value.findings.length > 0) return yield { problems: step.value.findings.map(formatFinding) };

    const [previewId, pending] = [randomUUID(), new PendingImport(core, step.value.checked)];
    pendingImports.set(previewId, pending);
    try {
      yield { previewId, connections: pending.previews };
      if (!signal?.aborted) await new Promise((resolve) => signal?.addEventListener("abort", resolve));
    } finally {
      pendingImports.delete(previewId);
    }
  }),

  importedSettings: procedure
    .input(byId)
    .query(({ ctx: { core }, input }) => getImportedSettings(core.secrets, core.tools.get(input.id))),

  import: procedure
    .input(
      z.object({
        previewId: z.string(),
        secrets: z.record(z.string(), z.string()),
        allowCommands: z.boolean(),
        alternativeKeys: z.array(z.string()).default([]),
      }),
    )
    .mutation(({ input }) => {
      const pending = pendingImports.get(input.previewId);
      if (!pending) throw new Refusal("missing", "This preview has ended. Read the folder again.");
      return pending.load(input.secrets, input).map(({ connection, tools }) => ({
        connectionId: connection.id,
        draftCount: tools.filter(({ change }) => change !== "unchanged").length,
      }));
    }),
});
