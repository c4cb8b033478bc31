import type { Tool as McpTool } from "@modelcontextprotocol/server";
import { portableSchema } from "./portability.ts";
import type { Definition } from "./tool.ts";
import { outputSchemaOf } from "./upstream/output-schema.ts";

/** A tool's entry in `tools/list`: no code, no connection, no permission. The editor's previews show the same object. */
export function describeForAgent(name: string, definition: Definition): McpTool {
  const { title, description, readOnly, listed } = definition;
  const { inputSchema, annotations } = { ...definition, annotations: {}, ...listed };
  const outputSchema = outputSchemaOf(definition);
  return {
    name,
    title,
    description,
    inputSchema: { properties: {}, ...portableSchema(inputSchema), type: "object" },
    outputSchema: outputSchema && portableSchema(outputSchema),
    annotations: { ...annotations, readOnlyHint: readOnly },
  };
}
