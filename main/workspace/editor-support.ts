import { z } from "zod";
import compilerOptions from "../../resources/authoring/compiler-options.json" with { type: "json" };
import typings from "../../resources/authoring/toolbooth.d.ts?raw";
import { casesFileSchema } from "../cases/test-case.ts";
import { toolFileSchema } from "../tools/http/tool-file.ts";
import { connectionFileSchema } from "./connection-file.ts";

export const SCHEMA_PATHS = {
  connection: ".toolbooth/connection.schema.json",
  tool: ".toolbooth/tool.schema.json",
  cases: ".toolbooth/cases.schema.json",
};

export interface SupportFile {
  path: string;
  text: string;
  /** Written once, and then the user's to change. */
  isUsers?: true;
}

export function jsonSchemaOf(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { io: "input", target: "draft-7" });
}

/** What makes an exported folder check and complete in the user's own editor. */
export function supportFiles(): SupportFile[] {
  const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  const toolSchema = { fileMatch: ["*.tool.json"], url: `./${SCHEMA_PATHS.tool}` };
  return [
    { path: "toolbooth.d.ts", text: typings.replaceAll("\r\n", "\n") },
    { path: SCHEMA_PATHS.connection, text: json(jsonSchemaOf(connectionFileSchema)) },
    { path: SCHEMA_PATHS.tool, text: json(jsonSchemaOf(toolFileSchema)) },
    { path: SCHEMA_PATHS.cases, text: json(jsonSchemaOf(casesFileSchema)) },
    {
      path: "tsconfig.json",
      text: json({ compilerOptions, include: ["toolbooth.d.ts", "*/*.tool.ts"] }),
      isUsers: true,
    },
    { path: ".vscode/settings.json", text: json({ "json.schemas": [toolSchema] }), isUsers: true },
  ];
}
