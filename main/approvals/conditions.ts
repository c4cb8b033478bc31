import { isJsonObject, type JsonObject } from "../support/json.ts";
import { compileSchema, type SchemaCheck } from "../tools/schema/compile.ts";
import { CUSTOM_KEYWORDS } from "./condition-keywords.ts";

/** In JSON Schema, each of these passes a value of any other type. */
export const KEYWORDS_BY_TYPE = {
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  string: ["minLength", "maxLength", "pattern", "format"],
  array: ["items", "minItems", "maxItems"],
  object: ["properties", "required"],
};

const compiledConditions = new WeakMap<JsonObject, SchemaCheck>();

/** Whether Ask lets these arguments pass. A value that is missing or of another type does not. */
export function meetsConditions(conditions: JsonObject, input: JsonObject): boolean {
  const check =
    compiledConditions.get(conditions) ??
    compileSchema(tighten(conditions), { fillDefaults: false, keywords: CUSTOM_KEYWORDS });
  compiledConditions.set(conditions, check);
  return check(input) === null;
}

export function listExcludedValues(not: unknown): unknown[] {
  if (!isJsonObject(not) || Object.keys(not).length !== 1) return [];
  return "const" in not ? [not.const] : Array.isArray(not.enum) ? not.enum : [];
}

function tighten(node: JsonObject): JsonObject {
  const { properties, required, items, anyOf, allOf = [], not } = node;
  const each = (nodes: unknown): JsonObject[] => (nodes as JsonObject[]).map(tighten);
  const types = Object.entries(KEYWORDS_BY_TYPE).flatMap(([type, keywords]) =>
    keywords.some((keyword) => keyword in node) ? { type } : [],
  );
  const excludedTypes = [...new Set(listExcludedValues(not).map((value) => (value === null ? "null" : typeof value)))];
  const all = [...each(allOf), ...types, ...(excludedTypes.length > 0 ? [{ type: excludedTypes }] : [])];
  return {
    ...node,
    ...(isJsonObject(properties) && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, child]) => [name, tighten(child as JsonObject)]),
      ),
      required: [...new Set([...((required as string[] | undefined) ?? []), ...Object.keys(properties)])],
    }),
    ...(isJsonObject(items) && { items: tighten(items) }),
    ...(anyOf !== undefined && { anyOf: each(anyOf) }),
    ...(all.length > 0 && { allOf: all }),
  };
}
