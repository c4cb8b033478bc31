import { tidySource } from "../tools/authoring.ts";
import type { Source } from "./prompts.ts";

interface Block {
  language: string;
  lines: string[];
}

/** Takes a model's reply apart into its draft, if it has one, and what it says besides. */
export function readReply(reply: string): { draft: Source | null; remarks: string } {
  // Some local models think aloud first, drafts and all.
  const text = tidySource(reply)
    .replace(/^\s*<think>[^]*?<\/think>/, "")
    .trim();
  const { blocks, prose } = /^(?:\{|const tool\b)/.test(text)
    ? { blocks: [{ language: "", lines: [text] }], prose: [] }
    : splitAtFences(text);
  const drafts = blocks.flatMap(({ language, lines }): Source[] => {
    const source = `${lines.join("\n").trim()}\n`;
    if (source.startsWith("{") || language.startsWith("json")) return [{ kind: "http", source }];
    const isCode = source.includes("defineConnectionTool") || /^(?:ts|js|typescript|javascript)$/.test(language);
    return isCode ? [{ kind: "code", source }] : [];
  });
  // A sample of the arguments or of the result often follows the tool.
  const draft = drafts.findLast(({ source }) => /defineConnectionTool|"config"/.test(source)) ?? drafts[0] ?? null;
  return {
    draft,
    remarks: draft
      ? prose
          .join("\n")
          .replaceAll(/\n{3,}/g, "\n\n")
          .trim()
      : text,
  };
}

function splitAtFences(text: string): { blocks: Block[]; prose: string[] } {
  const blocks: Block[] = [];
  const prose: string[] = [];
  let openFence: string | undefined;
  for (const line of text.split("\n")) {
    const [, fence, label = ""] = /^(`{3,})(?!`)([^`]*)$/.exec(line.trim()) ?? [];
    if (openFence === undefined && fence) {
      openFence = fence;
      blocks.push({ language: label.trim().toLowerCase(), lines: [] });
    } else if (openFence === undefined) prose.push(line);
    else if (fence?.startsWith(openFence) && label === "") openFence = undefined;
    else blocks.at(-1)?.lines.push(line);
  }
  return { blocks, prose };
}
