// jsonc-parser's own `modify` lays neighbouring lines out anew, and moves or drops the comments beside an edit.
import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";

export const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

/** Whether there is nothing but comments and space. */
export const isBlank = (text: string): boolean => nextTokenAt(text, 0) >= text.length;

/** Sets one property of the object at `path`. A new one goes first, where no other line needs a comma for it. */
export function withProperty(text: string, path: string[], key: string, value: unknown): string {
  const { object, properties, index } = locate(text, path, key);
  const [eol, step] = [lineEndOf(text), /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "];
  const newLine = eol + step.repeat(path.length + 1);
  const json = JSON.stringify(value, null, step).replaceAll("\n", newLine);
  const old = properties[index]?.children?.[1];
  if (old) return splice(text, old.offset, endOf(old), json);
  const opening = /^\{(?:[ \t]*\/\/[^\r\n]*)?/.exec(text.slice(object.offset))?.[0] ?? "{";
  const at = object.offset + opening.length;
  const closing = text[at] === "}" ? eol + step.repeat(path.length) : "";
  return splice(text, at, at, `${newLine}${JSON.stringify(key)}: ${json}${properties.length > 0 ? "," : closing}`);
}

export function withoutProperty(text: string, path: string[], key: string): string {
  const { properties, index } = locate(text, path, key);
  const [property, previous] = [properties[index], properties[index - 1]];
  if (!property) return text;
  const [start, end] = [property.offset, endOf(property)];
  const withoutCommaAfter = (edited: string, offset: number): string => {
    const at = nextTokenAt(edited, offset);
    return edited[at] === "," ? splice(edited, at, at + 1, "") : edited;
  };
  const uncoupled = withoutCommaAfter(text, end);
  const ownsItsLine = /^\r?\n/.test(uncoupled.slice(end));
  const removed = splice(uncoupled, ownsItsLine ? text.slice(0, start).search(/\r?\n[ \t]*$|$/) : start, end, "");
  return uncoupled === text && previous ? withoutCommaAfter(removed, endOf(previous)) : removed;
}

function locate(text: string, path: string[], key: string): { object: Node; properties: Node[]; index: number } {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const object = tree && findNodeAtLocation(tree, path);
  if (object?.type !== "object") throw new Error(`"${path.join(".")}" is not an object.`);
  const properties = object.children ?? [];
  return { object, properties, index: properties.findIndex(({ children }) => children?.[0]?.value === key) };
}

function nextTokenAt(text: string, offset: number): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return scanner.getTokenOffset();
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

export function splice(text: string, start: number, end: number, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}
