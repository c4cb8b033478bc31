import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { readTypedJson } from "../../support/typed-json.ts";

/** A Postman variable, or a shell's, whose value is not known. */
export const VARIABLE = /\{\{([^{}]+)\}\}/g;

/** Marks a variable that stood outside quotes, where it could be any JSON. */
const BARE_VARIABLE = "{{any value}}";

/** What generated collections have in place of a value. */
const TYPES_BY_STAND_IN = new Map([
  ["<integer>", "integer"],
  ["<long>", "integer"],
  ["<number>", "number"],
  ["<double>", "number"],
  ["<float>", "number"],
  ["<boolean>", "boolean"],
]);

export function isStandIn(text: string): boolean {
  return text.includes("{{") || /^(?:<[^<>]*>|\{[\w-]+\})$/.test(text);
}

/** Undefined if the text is not JSON, even once its variables are taken for values. */
export function parseExample(text: string): unknown {
  const quoted = text.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|\{\{[^{}"]+\}\}/g, (token) =>
    token.startsWith('"') ? token : JSON.stringify(BARE_VARIABLE),
  );
  return readTypedJson(quoted).value;
}

/** The schema of values like this one. */
export function schemaLike(example: unknown): JsonObject {
  if (example === null || example === undefined || example === BARE_VARIABLE) return {};
  if (Array.isArray(example)) return { type: "array", items: schemaLikeAll(example) };
  if (isJsonObject(example)) return schemaLikeAll([example]);
  // A whole number says little: the next amount may have cents.
  if (typeof example !== "string") return { type: typeof example, example };
  return { type: TYPES_BY_STAND_IN.get(example) ?? "string", example: isStandIn(example) ? undefined : example };
}

function schemaLikeAll(examples: unknown[]): JsonObject {
  if (examples.length > 0 && examples.every(isJsonObject)) {
    const fields = Map.groupBy(examples.flatMap(Object.entries), ([name]) => name);
    const properties = Array.from(fields, ([name, values]) => [name, schemaLikeAll(values.map(([, value]) => value))]);
    return { type: "object", properties: Object.fromEntries(properties) };
  }
  const kinds = new Set(
    examples.map((example) => (Array.isArray(example) ? "array" : example === null ? "null" : typeof example)),
  );
  if (kinds.size !== 1) return {};
  return schemaLike(kinds.has("array") ? examples.flat() : examples[0]);
}
