import { z } from "zod";
import { sealedRecordSchema } from "../vault/sealed-table.ts";
import type { Revisions } from "./revisions.ts";

export const permissionSchema = z.enum(["deny", "ask", "allow"], 'Use "deny", "ask" or "allow".');
export type Permission = z.infer<typeof permissionSchema>;

export const askAtSchema = z.enum(["call", "write"], 'Use "call" or "write".');

export const jsonSchemaSchema = z.record(z.string(), z.unknown(), "Write a JSON object.");

const definitionSchema = z.object({
  name: z.string(),
  title: z.string().optional(),
  description: z.string(),
  inputSchema: jsonSchemaSchema,
  outputSchema: jsonSchemaSchema.optional(),
  readOnly: z.boolean(),
  /** An upstream tool's own hints, and its schemas as it lists them. The two above are what Toolbooth can check. */
  listed: z.record(z.string(), z.unknown()).optional(),
});
/** All that an agent ever sees of a tool. */
export type Definition = z.infer<typeof definitionSchema>;

const buildSchema = z.object({
  definition: definitionSchema,
  /** What runs, in a form that only the tool's kind understands. */
  program: z.record(z.string(), z.string()),
});
export type Build = z.infer<typeof buildSchema>;

export const toolKindNameSchema = z.enum(["code", "http", "upstream"]);
export type ToolKindName = z.infer<typeof toolKindNameSchema>;

export const toolSchema = sealedRecordSchema.extend({
  connectionId: z.string(),
  kind: toolKindNameSchema,
  /** The name in the newest revision that had one. */
  draftName: z.string(),
  draftDescription: z.string().default(""),
  latestRevision: z.int(),
  published: buildSchema.extend({ revision: z.int() }).nullable(),
  /** The newest revision at the time of the last publication, which may have been of an earlier one. */
  publishedOver: z.int().optional(),
  enabled: z.boolean(),
  permission: permissionSchema,
  /** When Ask asks. Only a code tool can ask at each write. */
  askAt: askAtSchema.default("call"),
  /** JSON Schema of the arguments that Ask lets pass. */
  conditions: jsonSchemaSchema.nullable().default(null),
  archived: z.boolean(),
  /** The agent that wrote its first revision. */
  proposedBy: z
    .object({
      agentId: z.string(),
      name: z.string(),
      /** An HMAC of the source as it was submitted, before secrets were masked. */
      sourceDigest: z.string().optional(),
    })
    .optional(),
  /** What an upstream server calls it. */
  upstreamName: z.string().optional(),
  /** Why agents cannot call an upstream tool, if they cannot: it is no longer what was published. */
  heldBack: z.string().optional(),
});
export type Tool = z.infer<typeof toolSchema>;
export type Publication = NonNullable<Tool["published"]>;

export type ToolStatus = "draft" | "published" | "unpublished-changes" | "held-back" | "disabled" | "archived";

export function statusOf(tool: Tool, revisions: Revisions): ToolStatus {
  if (tool.archived) return "archived";
  if (tool.heldBack !== undefined) return "held-back";
  if (!tool.published) return "draft";
  if (!tool.enabled) return "disabled";
  // A change that was reverted leaves a newer revision with the published source.
  const isCurrent = revisions.hasSameSource(tool.id, tool.published.revision, tool.latestRevision);
  return isCurrent ? "published" : "unpublished-changes";
}

/** The tool's name without its connection's prefix. */
export function nameOf(tool: Tool): string {
  return tool.published?.definition.name ?? tool.draftName;
}

/** A proposal that the administrator has neither published, edited nor archived. */
export function isUnreviewed({ proposedBy, published, publishedOver, latestRevision, archived }: Tool): boolean {
  return proposedBy !== undefined && !published && publishedOver === undefined && latestRevision === 1 && !archived;
}

/** The revision that exports take: the newest, unless the administrator has since gone back from it. */
export function workingRevisionOf({ published, publishedOver, latestRevision }: Tool): number {
  return published && publishedOver === latestRevision ? published.revision : latestRevision;
}

export const CHANGED_UPSTREAM = "Its server has changed it since it was published.";
