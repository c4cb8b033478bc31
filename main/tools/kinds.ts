import type { ToolKindName } from "./tool.ts";

/** The kinds that people write, by how the names of their files end. A GraphQL tool is an HTTP tool with that method. */
export const KINDS_BY_FILE_ENDING: Record<string, ToolKindName> = { ".tool.ts": "code", ".tool.json": "http" };

export function fileEndingOf(kind: ToolKindName): string | undefined {
  return Object.keys(KINDS_BY_FILE_ENDING).find((ending) => KINDS_BY_FILE_ENDING[ending] === kind);
}
