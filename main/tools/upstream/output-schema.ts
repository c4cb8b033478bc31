// Integers beyond 2^53 arrive as strings, which a server's output schema does not foresee and nobody here can edit.
import type { JsonObject } from "../../support/json.ts";
import { faultInValue } from "../schema/check-value.ts";
import { checkablePartOf } from "../schema/checkable-part.ts";
import type { Definition } from "../tool.ts";

const DIGITS = "-?[0-9]{16,}";
const QUOTED_DIGITS = new RegExp(`"${DIGITS}"`);
const ONLY_DIGITS = new RegExp(`^${DIGITS}$`);

const widened = new WeakMap<JsonObject, JsonObject>();

/** The output schema that agents are shown and results are checked against. Only an upstream tool's differs. */
export function outputSchemaOf({ outputSchema, listed }: Definition): JsonObject | undefined {
  if (!outputSchema || !listed) return outputSchema;
  const schema = widened.get(outputSchema) ?? checkablePartOf(outputSchema, allowDigits);
  widened.set(outputSchema, schema);
  return schema;
}

/** Many servers write a large float as plain digits. Where the schema wants a number and no digit changes, it is one. */
export function fittedTo(schema: JsonObject | undefined, json: string | undefined): string | undefined {
  if (!schema || !json || !QUOTED_DIGITS.test(json) || !faultInValue(schema, JSON.parse(json))) return json;
  const withNumbers: unknown = JSON.parse(json, (_key, value: unknown) =>
    isLargeFloat(value) ? Number(value) : value,
  );
  return faultInValue(schema, withNumbers) ? json : JSON.stringify(withNumbers);
}

function isLargeFloat(value: unknown): boolean {
  if (typeof value !== "string" || !ONLY_DIGITS.test(value)) return false;
  return !Number.isSafeInteger(Number(value)) && String(Number(value)) === value;
}

function allowDigits(node: JsonObject): boolean {
  const types = [node.type].flat();
  const isBounded =
    node.format === "int32" ||
    "enum" in node ||
    "const" in node ||
    [node.minimum ?? node.exclusiveMinimum, node.maximum ?? node.exclusiveMaximum].every(Number.isSafeInteger);
  if (!types.includes("integer") || types.includes("string") || isBounded) return false;
  Object.assign(node, { type: [...types, "string"], pattern: ONLY_DIGITS.source });
  return true;
}
