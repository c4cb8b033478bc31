import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type Position, positionsIn } from "./positions.ts";

export interface TypedJson {
  value: unknown;
  fault?: Position & { message: string };
  /** Where the value at `path` stands, or else the nearest value that would hold it. */
  positionOf: (path: string[]) => Position;
  /** The offsets of the field at `path`, from its key to the end of its value. */
  spanOf: (path: string[]) => { start: number; end: number } | undefined;
}

/** Reads JSON as people type it, with comments and trailing commas. */
export function readTypedJson(text: string): TypedJson {
  try {
    return read(text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const start = { line: 1, column: 1, endLine: 1, endColumn: 2 };
    return {
      value: undefined,
      fault: { ...start, message: "This nests too deeply." },
      positionOf: () => start,
      spanOf: () => undefined,
    };
  }
}

function read(text: string): TypedJson {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const positionBetween = positionsIn(text);
  /** The span ends with its first line, so that a whole object is not underlined. */
  const positionAt = ({ offset = 0, length = 1 }: Partial<Pick<Node, "offset" | "length">> = {}): Position => {
    const [shown = ""] = text.slice(offset, offset + length).split(/[\r\n]/, 1);
    const start = positionBetween(offset, offset);
    return { ...start, endColumn: start.column + Math.max(1, shown.length) };
  };
  const follow = (path: string[]): { node: Node | undefined; isFound: boolean } => {
    let node = tree;
    for (const key of path) {
      const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(key) : key]);
      if (!child) return { node, isFound: false };
      node = child;
    }
    return { node, isFound: true };
  };
  const positionOf: TypedJson["positionOf"] = (path) => positionAt(follow(path).node);
  const spanOf: TypedJson["spanOf"] = (path) => {
    const { node, isFound } = follow(path);
    return isFound && node?.parent ? { start: node.parent.offset, end: node.offset + node.length } : undefined;
  };
  const faulty = (span: Pick<Node, "offset" | "length">, message: string): TypedJson => ({
    value: undefined,
    fault: { ...positionAt(span), message },
    positionOf,
    spanOf,
  });

  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error).replaceAll(/(?<=[a-z])(?=[A-Z])/g, " ");
    return faulty(error, `This is not valid JSON: ${cause.toLowerCase()}.`);
  }
  const repeated = tree && findRepeatedKey(tree);
  if (repeated) return faulty(repeated, `"${repeated.value}" is given twice. Keep one.`);
  // A copy, since the parser's objects have no prototype.
  return { value: tree && structuredClone(getNodeValue(tree)), positionOf, spanOf };
}

/** JSON lets the last of two silently win, which could hide a Deny from whoever reviews the file. */
function findRepeatedKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of children) {
    const key = type === "object" ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : findRepeatedKey(child);
    if (repeated) return repeated;
    seen.add(key?.value);
  }
  return undefined;
}
