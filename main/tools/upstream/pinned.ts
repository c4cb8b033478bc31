import { stringify } from "safe-stable-stringify";
import { z } from "zod";
import { readTypedJson } from "../../support/typed-json.ts";
import type { ListedTool } from "../../upstream/listing.ts";
import { locate } from "../json-findings.ts";
import { adviseOnPortability } from "../portability.ts";
import { checkSchema, type SchemaFault } from "../schema/check-schema.ts";
import { checkablePartOf } from "../schema/checkable-part.ts";
import { walkSchema } from "../schema/walk.ts";
import type { JsonObject } from "../../support/json.ts";
import type { Home, Validation } from "../tool-kind.ts";

const schemaObject = z.record(z.string(), z.unknown(), "A schema must be an object.");
const hint = z.boolean("A hint must be true or false.").optional();

const sourceSchema = z.object({
  name: z.string().regex(/^[\w-]+$/),
  upstream: z.object({
    title: z.string("The title must be text.").optional(),
    description: z.string("The description must be text.").optional(),
    inputSchema: schemaObject,
    outputSchema: schemaObject.optional(),
    annotations: z
      .object({
        title: z.string().optional(),
        readOnlyHint: hint,
        destructiveHint: hint,
        idempotentHint: hint,
        openWorldHint: hint,
      })
      .optional(),
  }),
});

/** An upstream tool's source: the name that it has here, and its definition in one spelling, so that diffs are true. */
export function sourceFor(name: string, upstream: ListedTool): string {
  return `${stringify({ name, upstream }, null, 2)}\n`;
}

/** Everything that Validate says about an upstream tool. */
export function checkPinned(source: string, home?: Home): Validation {
  const json = readTypedJson(source);
  const { data, error } = sourceSchema.safeParse(json.value);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => ({ path: path.map(String), message }));
    return { problems: locate(faults, json), advice: [], definition: null, build: null };
  }

  const { name, upstream } = data;
  const { annotations, title = annotations?.title } = upstream;
  const inputSchema = checkablePartOf(upstream.inputSchema);
  const outputSchema = upstream.outputSchema && checkablePartOf(upstream.outputSchema);
  const within = (path: string[], faults: SchemaFault[]): SchemaFault[] =>
    faults.map((fault) => ({ ...fault, path: ["upstream", ...path, ...fault.path] }));
  const faults = [
    ...within(["inputSchema"], checkSchema(inputSchema, "open input")),
    ...within(["outputSchema"], outputSchema ? checkSchema(outputSchema, "output") : []),
  ];
  const definition = {
    name,
    title,
    description: upstream.description || title || name,
    inputSchema,
    outputSchema,
    readOnly: annotations?.readOnlyHint === true,
    // Not the server's own output schema: some clients compile each, and drop the whole list if one fails.
    listed: { annotations, inputSchema: withoutHeaderTags(upstream.inputSchema) },
  };
  const advice = faults.length > 0 ? [] : within([], adviseOnPortability(definition, home?.tool_prefix));
  const build = faults.length === 0 ? { definition, program: { source } } : null;
  return { problems: locate(faults, json), advice: locate(advice, json), definition, build };
}

/** The tag is for requests to that server. A client hides a tool whose tag it cannot read. */
function withoutHeaderTags(schema: JsonObject): JsonObject {
  const copy = structuredClone(schema);
  walkSchema(copy, (node) => delete node["x-mcp-header"]);
  return copy;
}
