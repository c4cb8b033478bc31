export const NEW_TOOLS = [
  { start: "code", label: "Code tool" },
  { start: "http", label: "HTTP tool" },
  { start: "graphql", label: "GraphQL tool" },
] as const;
/** The example that a new tool starts as. */
export type Start = (typeof NEW_TOOLS)[number]["start"];

interface ToolLink {
  to: "/connections/$connectionId/tools/$toolId";
  params: { connectionId: string; toolId: string };
  search: { start?: Start };
}

export function toTool(connectionId: string, toolId: string): ToolLink {
  return { to: "/connections/$connectionId/tools/$toolId", params: { connectionId, toolId }, search: {} };
}

/** A new tool has its id from the start, so that its unsaved text has a place before the first save. */
export function toNewTool(connectionId: string, start: Start): ToolLink {
  return { ...toTool(connectionId, crypto.randomUUID()), search: { start } };
}
