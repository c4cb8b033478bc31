import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parse,
  type ParseError,
  parseTree,
} from "jsonc-parser";

const LENIENT = { allowTrailingComma: true };
const FORMATTING = { formattingOptions: { insertSpaces: true, tabSize: 2, eol: "\n" } };

export function asObject(value: unknown): Record<string, unknown> | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? { ...value } : undefined;
}

/** The object that the text holds, if it holds one. */
export function readObject(text: string): Record<string, unknown> | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, LENIENT);
  return errors.length === 0 ? asObject(value) : undefined;
}

/** Changes one value, and keeps the comments and layout of the rest. `undefined` removes it. */
export function withValue(source: string, path: JSONPath, value: unknown): string {
  if (value === undefined && textAt(source, path) === "") return source;
  const prepared = value === undefined ? withoutTrailingComma(source, path.slice(0, -1)) : source;
  return applyEdits(prepared, modify(prepared, path, value, FORMATTING));
}

/** `modify` would leave it behind when it removes an object's only field. */
function withoutTrailingComma(source: string, path: JSONPath): string {
  const [only, second] = nodeAt(source, path)?.children ?? [];
  if (!only || second) return source;
  const scanner = createScanner(source, true);
  scanner.setPosition(only.offset + only.length);
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return source[offset] === "," ? source.slice(0, offset) + source.slice(offset + 1) : source;
}

/** One value's own text, without the indentation that it has in the file. */
export function textAt(source: string, path: JSONPath): string {
  const span = spanAt(source, path);
  return span ? source.slice(span.start, span.end).replaceAll(`\n${span.indent}`, "\n") : "";
}

/** Puts an object's text in as one value. Blank text removes the value. */
export function withText(source: string, path: JSONPath, text: string): string {
  if (text.trim() === "") return withValue(source, path, undefined);
  const prepared = withValue(source, path, 0);
  const span = spanAt(prepared, path);
  return span
    ? prepared.slice(0, span.start) +
        withCommentsInside(text).replaceAll("\n", `\n${span.indent}`) +
        prepared.slice(span.end)
    : source;
}

/** Outside the brackets, a comment could swallow the comma that follows, and the next edit would not replace it. */
function withCommentsInside(text: string): string {
  const { offset = 0, length = text.length } = nodeAt(text, []) ?? {};
  const comments = [text.slice(0, offset).trim(), text.slice(offset + length).trim()].filter(Boolean);
  const object = text.slice(offset, offset + length);
  if (comments.length === 0) return object;
  return `{${comments.map((comment) => `\n  ${comment}`).join("")}\n${object.slice(1).replace(/^ *\n/, "")}`;
}

function nodeAt(source: string, path: JSONPath): Node | undefined {
  const tree = parseTree(source, [], LENIENT);
  return tree && findNodeAtLocation(tree, path);
}

function spanAt(source: string, path: JSONPath): { start: number; end: number; indent: string } | undefined {
  const node = nodeAt(source, path);
  if (!node) return undefined;
  return { start: node.offset, end: node.offset + node.length, indent: getIndentAt(source, node.offset) };
}

/** The leading spaces of the line that contains `offset`. */
export function getIndentAt(source: string, offset: number): string {
  return /^ */.exec(source.slice(source.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}
