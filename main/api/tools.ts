import { z } from "zod";
import { agentsNeedingRestart } from "../agents/restarts.ts";
import { requireUnchangedArguments } from "../approvals/changed-conditions.ts";
import { replyFromTyped, typedReplySchema } from "../cases/replies.ts";
import { runTrial } from "../cases/trial-run.ts";
import type { Core } from "../core.ts";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { copyTool } from "../tools/copy-tool.ts";
import { describeForAgent } from "../tools/describe-tool.ts";
import { toolFileSchema } from "../tools/http/tool-file.ts";
import { publishedName } from "../tools/names.ts";
import {
  askAtSchema,
  type Definition,
  isUnreviewed,
  jsonSchemaSchema,
  nameOf,
  type Permission,
  permissionSchema,
  statusOf,
  type Tool,
  type ToolKindName,
  toolKindNameSchema,
  type ToolStatus,
  workingRevisionOf,
} from "../tools/tool.ts";
import { jsonSchemaOf } from "../workspace/editor-support.ts";
import { publishWithImportedSettings } from "../workspace/stricter-settings.ts";
import { byId, byIdAndVersion, toolSource as source, typedJson } from "./inputs.ts";
import { procedure, router, signedInProcedure } from "./trpc.ts";

export interface ToolView {
  id: string;
  version: number;
  connectionId: string;
  kind: ToolKindName;
  heldBack: string | null;
  /** With the connection's prefix. */
  name: string;
  description: string;
  readOnly: boolean;
  status: ToolStatus;
  enabled: boolean;
  permission: Permission;
  askAt: Tool["askAt"];
  conditions: Tool["conditions"];
  latestRevision: number;
  publishedRevision: number | null;
  /** An earlier revision was published after the newest was saved. */
  isRolledBack: boolean;
  /** The name of the agent that proposed it, until it is first published. */
  proposedBy: string | null;
  isUnreviewed: boolean;
  unverified: boolean;
}

function viewOf(tool: Tool, { connections, revisions }: Core): ToolView {
  const { id, version, connectionId, enabled, permission, latestRevision, unverified, published } = tool;
  const connection = connections.find(connectionId);
  return {
    id,
    version,
    connectionId,
    kind: tool.kind,
    heldBack: tool.heldBack ?? null,
    enabled,
    permission,
    askAt: tool.askAt,
    conditions: tool.conditions,
    latestRevision,
    unverified,
    name: connection ? publishedName(tool, connection) : nameOf(tool),
    description: tool.heldBack ?? published?.definition.description ?? tool.draftDescription,
    readOnly: published?.definition.readOnly ?? false,
    status: statusOf(tool, revisions),
    proposedBy: published ? null : (tool.proposedBy?.name ?? null),
    isUnreviewed: isUnreviewed(tool),
    isRolledBack: workingRevisionOf(tool) !== latestRevision,
    publishedRevision: published?.revision ?? null,
  };
}

/** What the window announces after a publication. */
export function newsOf(tool: Tool, core: Core): { tool: ToolView; agentsNeedingRestart: string[] } {
  return { tool: viewOf(tool, core), agentsNeedingRestart: agentsNeedingRestart(core, [tool]) };
}

/** `listEntry` is the tool's entry in `tools/list`, without the connection's prefix. */
function addListEntry(definition: Definition | null | undefined): (Definition & { listEntry: JsonObject }) | null {
  return definition ? { ...definition, listEntry: describeForAgent(definition.name, definition) } : null;
}

const place = z.object({ toolId: z.uuid(), connectionId: z.string() });
const text = z.object({ kind: toolKindNameSchema, source });
/** An upstream tool's revisions come only from its server. */
const writableKind = toolKindNameSchema.exclude(["upstream"]);
const baseRevision = z.int().min(0);

export const toolsRouter = router({
  list: procedure.query(({ ctx: { core } }) => core.tools.all().map((tool) => viewOf(tool, core))),

  /** What the editor opens with. A tool that was never saved has no revision. */
  open: procedure
    .input(byId.extend({ backupId: z.string().optional() }))
    .query(({ ctx: { core, session }, input: { id, backupId } }) => {
      const { latestRevision = 0, kind } = core.tools.find(id) ?? {};
      return {
        kind: kind ?? core.unsavedTexts.listBackups(session).find(({ toolId }) => toolId === id)?.kind,
        saved: core.revisions.find(id, latestRevision) ?? null,
        latestRevision,
        unsaved: core.unsavedTexts.claimBackup(session, id, backupId),
      };
    }),

  publishedDefinition: procedure
    .input(byId)
    .query(({ ctx, input }) => addListEntry(ctx.core.tools.get(input.id).published?.definition)),

  revision: procedure
    .input(byId.extend({ number: z.int() }))
    .query(({ ctx, input }) => ctx.core.revisions.get(input.id, input.number)),

  history: procedure.input(byId).query(({ ctx, input }) => ctx.core.revisions.list(input.id)),

  copy: procedure
    .input(byId.extend({ connectionId: z.string(), source: source.optional() }))
    .mutation(async ({ ctx: { core }, input, signal }) =>
      viewOf(await copyTool(core, input.id, input.connectionId, input.source, signal), core),
    ),

  validate: procedure
    .input(text.extend({ connectionId: z.string().optional() }))
    .query(async ({ ctx: { core }, input, signal }) => {
      const home = core.connections.find(input.connectionId ?? "")?.settings;
      const { build: _build, ...validation } = await core.authoring.validateForAdministrator(
        input.kind,
        input.source,
        home,
        signal,
      );
      return { ...validation, definition: addListEntry(validation.definition) };
    }),

  /** What completes a `.tool.json` in the editor. */
  fileSchema: signedInProcedure.query(() => jsonSchemaOf(toolFileSchema)),

  saveDraft: procedure
    .input(place.extend({ kind: writableKind, source, baseRevision }))
    .mutation(async ({ ctx: { core }, input }) => viewOf(await core.authoring.saveDraft(input), core)),

  publish: procedure
    .input(
      byIdAndVersion.extend({
        revision: z.int(),
        enable: z.boolean(),
        /** Required if the revision changes an argument that is under a condition. */
        confirmConditions: z.boolean().optional(),
        /** Given after a name clash, to set the connection's prefix in the same step. */
        prefix: z.object({ connectionVersion: z.int(), value: z.string() }).optional(),
      }),
    )
    .mutation(
      async ({ ctx: { core }, input: { id, version, revision, enable, prefix, confirmConditions }, signal }) => {
        const publication = await core.authoring.buildRevision(id, revision);
        signal?.throwIfAborted();
        const tool = core.store.write(() => {
          if (!confirmConditions)
            requireUnchangedArguments(core.tools.get(id, version), publication.definition.inputSchema);
          if (prefix)
            core.connections.amend(core.tools.get(id).connectionId, prefix.connectionVersion, {
              tool_prefix: prefix.value,
            });
          return publishWithImportedSettings(core, id, version, publication, { enable });
        });
        return newsOf(tool, core);
      },
    ),

  configure: procedure
    .input(
      byIdAndVersion.extend({
        enabled: z.boolean().optional(),
        permission: permissionSchema.optional(),
        askAt: askAtSchema.optional(),
        conditions: typedJson(jsonSchemaSchema.nullish()),
      }),
    )
    .mutation(({ ctx, input: { id, version, ...settings } }) => ({
      clearedAgents: ctx.core.tools.configure(id, version, settings),
    })),

  archive: procedure
    .input(byIdAndVersion)
    .mutation(({ ctx, input }) => ctx.core.tools.archive(input.id, input.version)),

  restore: procedure
    .input(byIdAndVersion)
    .mutation(({ ctx, input }) => void ctx.core.tools.restore(input.id, input.version)),

  delete: procedure.input(byIdAndVersion).mutation(({ ctx, input }) => ctx.core.tools.delete(input.id, input.version)),

  run: procedure
    .input(
      place.extend(text.shape).extend({
        argumentsJson: z.string(),
        mode: z.enum(["real", "dry", "offline"]),
        replies: z.array(typedReplySchema),
      }),
    )
    .mutation(({ ctx, input: { argumentsJson, ...trial }, signal }) => {
      const replies = trial.replies.map((reply, index) => ({
        request: reply.request,
        response: replyFromTyped(reply, `replies.${index}`),
      }));
      return runTrial(ctx.core, { ...trial, replies, arguments: parseArguments(argumentsJson) }, signal);
    }),

  unsaved: procedure.query(({ ctx }) => ctx.core.unsavedTexts.listBackups(ctx.session)),

  keepUnsaved: procedure
    .input(place.extend({ kind: writableKind, baseRevision, text: z.string() }))
    .mutation(({ ctx, input }) => ctx.core.unsavedTexts.saveBackup(ctx.session, input)),

  discardUnsaved: procedure
    .input(byId)
    .mutation(({ ctx, input }) => ctx.core.unsavedTexts.discardBackup(ctx.session, input.id)),
});

function parseArguments(json: string): JsonObject {
  const { value, fault } = readTypedJson(json.trim() === "" ? "{}" : json);
  if (fault) throw new Refusal("invalid", `Line ${fault.line} of the arguments: ${fault.message}`);
  if (!isJsonObject(value))
    throw new Refusal("invalid", 'Write the arguments as a JSON object, such as { "id": "42" }.');
  return value;
}
