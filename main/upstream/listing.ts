import { isJsonObject, type JsonObject, nestsDeeperThan } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";
import { clip, formatBytes } from "../support/text.ts";

/** What a model is shown, and so what publishing pins. Icons and `_meta` are not passed on. */
const PINNED_FIELDS = ["name", "title", "description", "inputSchema", "outputSchema", "annotations"];

export type ListedTool = JsonObject & { name: string };

export interface Listing {
  tools: ListedTool[];
  warnings: string[];
}

type Page = { tools: unknown[]; nextCursor?: string | null };

/** Reads every page. What cannot be used is left out with a warning, and harms no other tool. */
export async function listAllPages(fetchPage: (cursor?: string) => Promise<Page>): Promise<Listing> {
  const tools = new Map<string, ListedTool>();
  const warnings = new Set<string>();
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ;) {
    const page = await fetchPage(cursor);
    const isRepeat = typeof page.nextCursor === "string" && cursors.has(page.nextCursor);
    for (const tool of page.tools) {
      if (!isJsonObject(tool) || typeof tool.name !== "string" || tool.name === "") {
        warnings.add("It lists a tool with no name, which is left out.");
      } else if (isTooLarge(tool)) {
        warnings.add(
          `"${clip(tool.name, 100)}" is left out: it nests too deeply, or is larger than ${formatBytes(LIMITS.sourceBytes / 4)}.`,
        );
      } else if (tools.has(tool.name)) {
        if (!isRepeat) warnings.add(`It lists "${clip(tool.name, 100)}" twice. The first is used.`);
      } else if (tools.size < LIMITS.upstreamTools) {
        tools.set(tool.name, {
          ...Object.fromEntries(PINNED_FIELDS.map((field) => [field, tool[field] ?? undefined])),
          name: tool.name,
        });
      }
    }
    const isFull = tools.size >= LIMITS.upstreamTools || cursors.size >= LIMITS.upstreamTools;
    if (isRepeat) warnings.add("It repeats a page's cursor, so its list may be incomplete.");
    else if (isFull) warnings.add(`Only its first ${LIMITS.upstreamTools} tools or pages are read.`);
    if (!page.nextCursor || isRepeat || isFull)
      return { tools: [...tools.values()], warnings: [...warnings].slice(0, 20) };
    cursor = page.nextCursor;
    cursors.add(cursor);
  }
}

/** A quarter of a source's limit, since it is stored indented. */
function isTooLarge(tool: JsonObject): boolean {
  return nestsDeeperThan(tool, 2 * LIMITS.schemaLevels) || JSON.stringify(tool).length > LIMITS.sourceBytes / 4;
}
