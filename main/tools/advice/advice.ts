import type { PositionFinder } from "../../support/positions.ts";
import type { SchemaFault } from "../schema/check-schema.ts";
import type { Fix } from "../tool-kind.ts";

export interface Span {
  start: number;
  end: number;
}

/** A fix, by offsets into the source. */
export interface Rewrite {
  title: string;
  edits: (Span & { text: string })[];
}

/** A fix that adds a keyword to some parts of the input schema, whichever language that is written in. */
export interface SchemaFix {
  title: string;
  additions: { path: string[]; keyword: string; value: number | boolean }[];
}

export interface Advice extends SchemaFault {
  fix?: SchemaFix;
}

/**
 * Writes each new keyword after `type`, and in its layout. `spanOf` finds a key with its value in the input schema.
 * There is no rewrite unless every keyword has such a place.
 */
export function rewriteFor(
  { title, additions }: SchemaFix,
  source: string,
  spanOf: (path: string[]) => Span | undefined,
): Rewrite | undefined {
  const edits: Rewrite["edits"] = [];
  for (const { path, keyword, value } of additions) {
    const type = spanOf([...path, "type"]);
    if (!type) return undefined;
    const [lineBreak = " "] = /\r?\n[ \t]*$/.exec(source.slice(Math.max(0, type.start - 200), type.start)) ?? [];
    const [quote = ""] = /^["']/.exec(source.charAt(type.start)) ?? [];
    edits.push({ start: type.end, end: type.end, text: `,${lineBreak}${quote}${keyword}${quote}: ${value}` });
  }
  return { title, edits };
}

export function fixFrom({ title, edits }: Rewrite, positionOf: PositionFinder): Fix {
  return { title, edits: edits.map(({ start, end, text }) => ({ ...positionOf(start, end), text })) };
}
