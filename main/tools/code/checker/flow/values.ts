import type ts from "typescript";
import { type Argument, fieldOf, itemOf, keysOf } from "../../../advice/arguments.ts";
import { hasType } from "../../../advice/guards.ts";

/** One thing that an expression may turn out to be. */
export type Value =
  | { kind: "argument"; argument: Argument }
  /** What `encodeURIComponent` gave, with the argument that went in, if one did. */
  | { kind: "encoded"; argument?: Argument }
  | { kind: "text"; pieces: Piece[]; node: ts.Expression }
  /** What a query builder gave. */
  | { kind: "built"; pieces: Piece[] }
  | { kind: "object"; fields: Map<string, Traced>; spreads: Traced[] }
  | { kind: "list"; items: Traced[] }
  | { kind: "function"; node: ts.FunctionLikeDeclaration }
  /** What a request resolves to, and the `data` of that. */
  | { kind: "reply" | "data"; request: ts.CallExpression }
  | { kind: "unknown" };

/** An expression, with all that it may be. */
export interface Traced {
  node: ts.Expression;
  values: Value[];
}

/** A value that is written into a text, and the expression that writes it. */
interface Hole {
  node: ts.Expression;
  value: Value;
}

export type Piece = string | Hole;

export const UNKNOWN: Value = { kind: "unknown" };

const MAX_ALTERNATIVES = 16;
const MAX_PIECES = 200;

export function atMost(values: Value[]): Value[] {
  return values.length > MAX_ALTERNATIVES ? [...values.slice(0, MAX_ALTERNATIVES - 1), UNKNOWN] : values;
}

/** How much work it is to look through a value. */
export function sizeOf(value: Value): number {
  if (value.kind === "text" || value.kind === "built") return value.pieces.length;
  if (value.kind === "object") return 1 + value.fields.size;
  return value.kind === "list" ? 1 + value.items.length : 1;
}

export function asValue(argument: Argument | null): Value {
  return argument ? { kind: "argument", argument } : UNKNOWN;
}

/** Each text that the expression may give. */
export function textsOf({ node, values }: Traced): Piece[][] {
  return values.map((value) => (value.kind === "text" ? value.pieces : [{ node, value }]));
}

export function concatenate(node: ts.Expression, parts: (string | Traced)[]): Value[] {
  let texts: Piece[][] = [[]];
  for (const part of parts) {
    const endings = typeof part === "string" ? [[part]] : textsOf(part);
    texts = texts.flatMap((start) => endings.map((ending) => [...start, ...ending]));
    if (texts.length > MAX_ALTERNATIVES) texts = [...texts.slice(0, MAX_ALTERNATIVES - 1), [{ node, value: UNKNOWN }]];
    if (texts.some((pieces) => pieces.length > MAX_PIECES)) return [UNKNOWN];
  }
  return texts.map((pieces) => ({ kind: "text", pieces, node }));
}

/** The author's own part of a text. */
export function fixedTextOf(pieces: Piece[]): string {
  return pieces.filter((piece) => typeof piece === "string").join("");
}

/** The text, if the author wrote all of it. */
export function literalOf(value: Value | undefined): string | undefined {
  const isLiteral = value?.kind === "text" && value.pieces.every((piece) => typeof piece === "string");
  return isLiteral ? fixedTextOf(value.pieces) : undefined;
}

/** The fields that are known by name. Those of an argument are placed at `node`. */
export function fieldsOf({ node, values }: Traced): [key: string, field: Traced][] {
  return values.flatMap((value): [string, Traced][] => {
    if (value.kind === "object") return [...value.fields];
    if (value.kind !== "argument") return [];
    return keysOf(value.argument).map((key) => [key, { node, values: [asValue(fieldOf(value.argument, key))] }]);
  });
}

/** With no `key`, any of its members. */
export function memberOf(value: Value, key: string | undefined): Value[] {
  switch (value.kind) {
    case "argument":
      if (key === "length") return [UNKNOWN];
      return hasType(value.argument.schema, "array") ? itemsOf(value) : [asValue(fieldOf(value.argument, key ?? "*"))];
    case "object":
      if (key === undefined) return [...value.fields.values().flatMap(({ values }) => values), UNKNOWN];
      return value.fields.get(key)?.values ?? [UNKNOWN];
    case "list":
      return key === undefined ? itemsOf(value) : (value.items[Number(key)]?.values ?? [UNKNOWN]);
    case "reply":
      return [key === "data" ? { kind: "data", request: value.request } : UNKNOWN];
    default:
      return [UNKNOWN];
  }
}

export function itemsOf(value: Value): Value[] {
  if (value.kind === "list") return value.items.flatMap(({ values }) => values);
  if (value.kind !== "argument") return [UNKNOWN];
  // The parts of a split string are as free as the string.
  return [hasType(value.argument.schema, "array") ? asValue(itemOf(value.argument)) : value];
}
