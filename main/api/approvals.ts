import { z } from "zod";
import { listChangedArguments } from "../approvals/changed-conditions.ts";
import { DEFAULT_GRANT_SCOPE, getPinnedArguments } from "../approvals/grant-scope.ts";
import { clip } from "../support/text.ts";
import { jsonSchemaSchema } from "../tools/tool.ts";
import { byId, byIdAndVersion } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

const MAX_GRANT_CALLS = 1000;
const MAX_CALLS_ERROR = `Enter a whole number from 2 to ${MAX_GRANT_CALLS}.`;
const PINNED_PREVIEW_BYTES = 200;

const approvalSchema = byId.extend({
  minutes: z.literal([15, 60]).optional(),
  maxCalls: z
    .int(MAX_CALLS_ERROR)
    .min(2, MAX_CALLS_ERROR)
    .max(MAX_GRANT_CALLS, MAX_CALLS_ERROR)
    .default(DEFAULT_GRANT_SCOPE.maxCalls),
  widenedPaths: z.array(z.array(z.string()).min(1)).default([]),
  conditions: jsonSchemaSchema.nullable().default(null),
});

export const approvalsRouter = router({
  /** Without the arguments, their schema and the request, which can be a megabyte. */
  list: procedure.query(({ ctx: { core } }) =>
    core.approvals
      .list()
      .map(({ arguments: _arguments, inputSchema: _inputSchema, request: _request, ...summary }) => ({
        ...summary,
        ...core.approvals.getGrantStatus(summary.id),
      })),
  ),

  detailsOf: procedure.input(byId).query(({ ctx, input }) => {
    const { arguments: given, inputSchema, request } = ctx.core.approvals.get(input.id);
    return { arguments: given, inputSchema, request, defaultMaxCalls: DEFAULT_GRANT_SCOPE.maxCalls };
  }),

  approve: procedure
    .input(approvalSchema)
    .mutation(({ ctx, input: { id, minutes, ...scope } }) => ctx.core.approvals.approve(id, minutes, scope)),

  deny: procedure
    .input(byId.extend({ reason: z.string().trim().max(1000, "Use at most 1,000 characters.") }))
    .mutation(({ ctx, input }) => ctx.core.approvals.deny(input.id, input.reason)),

  grants: procedure.query(({ ctx }) =>
    ctx.core.grants.all().map(({ id, principal, tool, expiresAt, options, approvedInput, callCount }) => ({
      id,
      agentId: principal.id,
      agentName: principal.name,
      toolName: tool.name,
      revision: tool.revision,
      expiresAt,
      ...options,
      callCount,
      pinnedPreview: clip(JSON.stringify(getPinnedArguments(options, approvedInput)), PINNED_PREVIEW_BYTES),
    })),
  ),

  revokeGrant: procedure.input(byId).mutation(({ ctx, input }) => ctx.core.grants.revoke(input.id)),

  /** The arguments under a condition that a revision with `inputSchema` would change. `version` keys the window's cache. */
  listChangedArguments: procedure
    .input(byIdAndVersion.extend({ inputSchema: jsonSchemaSchema }))
    .query(({ ctx, input }) => listChangedArguments(ctx.core.tools.get(input.id), input.inputSchema)),
});
