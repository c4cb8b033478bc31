/** A stretch of text as editors count it: from 1, in UTF-16 units. */
export interface Position {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export type PositionFinder = (start: number, end: number) => Position;

/** Turns offsets into positions. Unlike in TypeScript's own count, U+2028 and U+2029 end no line. */
export function positionsIn(text: string): PositionFinder {
  let lineStarts: number[] | undefined;
  const at = (offset: number): [line: number, column: number] => {
    lineStarts ??= [0, ...text.matchAll(/\r\n?|\n/g).map((ending) => ending.index + ending[0].length)];
    const index = lineStarts.findLastIndex((lineStart) => lineStart <= offset);
    return [index + 1, offset - (lineStarts[index] ?? 0) + 1];
  };
  return (start, end) => {
    const [[line, column], [endLine, endColumn]] = [at(start), at(end)];
    return { line, column, endLine, endColumn };
  };
}

export function inTextOrder<Placed extends Position>(items: Placed[]): Placed[] {
  return items.toSorted((a, b) => a.line - b.line || a.column - b.column);
}
