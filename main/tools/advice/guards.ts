import { isJsonObject, type JsonObject } from "../../support/json.ts";

/** Their values are short, and hold no slash, quote or operator. */
const STRICT_FORMATS = ["date", "time", "date-time", "duration", "uuid", "ipv4", "ipv6", "hostname"];

/** One piece of a pattern: an escape, a class, the opening of a group, a count, or any other character. */
const PATTERN_TOKEN =
  /\\[pPu]\{[^}]*\}|\\u\w{4}|\\x\w\w|\\c\w|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<\w+>|[a-z-]*:)|\{\d+,?\d*\}|./gsu;

export function hasType({ type }: JsonObject, ...types: string[]): boolean {
  return [type].flat().some((each) => types.includes(String(each)));
}

/** Whether a value that fits the schema can hold any of the characters, once it is written as text. */
export function admitsAnyOf(schema: JsonObject, characters: string): boolean {
  return admits(schema, (node) => {
    if (hasType(node, "array")) return !isJsonObject(node.items) || admitsAnyOf(node.items, characters);
    if (node.type !== undefined && !hasType(node, "string")) return false;
    if (STRICT_FORMATS.includes(String(node.format))) return false;
    return typeof node.pattern !== "string" || patternAdmitsAnyOf(node.pattern, characters);
  });
}

/** Whether the agent, and not the schema, decides which fields an object has. */
export function admitsAnyField(schema: JsonObject): boolean {
  return admits(
    schema,
    (node) =>
      (node.type === undefined || hasType(node, "object")) &&
      !["patternProperties", "propertyNames"].some((keyword) => keyword in node) &&
      (node.additionalProperties ?? node.unevaluatedProperties) !== false,
  );
}

/** Prose of any length. An id or an address that has a form of its own is not that. */
export function admitsEndlessText(schema: JsonObject): boolean {
  if (!hasType(schema, "string") || "maxLength" in schema || schema.format === "email") return false;
  const tokens = typeof schema.pattern === "string" ? wholeTextTokens(schema.pattern) : null;
  const isCounted = tokens?.every((token) => !/^(?:[*+]|\{\d+,\})$/.test(token)) ?? false;
  return !isCounted && admitsAnyOf(schema, " ");
}

export function admitsAnyCount(schema: JsonObject): boolean {
  return admits(
    schema,
    (node) => hasType(node, "integer", "number") && !("maximum" in node || "exclusiveMaximum" in node),
  );
}

/** A `$ref` is not followed, and gets the benefit of the doubt. */
function admits(schema: unknown, byItself: (node: JsonObject) => boolean): boolean {
  if (!isJsonObject(schema)) return schema !== false;
  if ("enum" in schema || "const" in schema || "$ref" in schema) return false;
  const { anyOf, oneOf, allOf } = schema;
  const byBranch = (branch: unknown): boolean => admits(branch, byItself);
  return (
    byItself(schema) &&
    [anyOf, oneOf].every((choices) => !Array.isArray(choices) || choices.some(byBranch)) &&
    (!Array.isArray(allOf) || allOf.every(byBranch))
  );
}

function patternAdmitsAnyOf(pattern: string, characters: string): boolean {
  const atoms = wholeTextTokens(pattern)?.filter((token) => !/^(?:[$^|()*+?{]|\\[bB])/.test(token));
  if (!atoms) return true;
  return atoms.length > 0 && new RegExp([...new Set(atoms)].join("|"), "u").test(characters);
}

/** Null if the pattern can match just a part of a text, and so says nothing about the rest. */
function wholeTextTokens(pattern: string): string[] | null {
  const tokens: string[] = pattern.match(PATTERN_TOKEN) ?? [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.startsWith("(")) depth += 1;
    else if (token === ")") depth -= 1;
    else if (token === "|" && depth === 0 && !(tokens[index - 1] === "$" && tokens[index + 1] === "^")) return null;
  }
  return tokens[0] === "^" && tokens.at(-1) === "$" ? tokens : null;
}
