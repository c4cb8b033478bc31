import type { Tool } from "../../api/queries.ts";

function rankOf({ status, isUnreviewed, publishedRevision }: Tool): number {
  if (status === "archived") return 3;
  if (isUnreviewed) return 0;
  return publishedRevision === null ? 2 : 1;
}

/** Proposals and published tools come first, so that a large import does not bury them. */
export function inListOrder(tools: Tool[]): Tool[] {
  return tools.toSorted((a, b) => rankOf(a) - rankOf(b) || (a.name < b.name ? -1 : 1));
}
