import { isJsonObject, type JsonObject } from "../../../../main/support/json.ts";
import { fieldsOf } from "../schema-fields.ts";

function takesText({ type }: JsonObject): boolean {
  return [type].flat().includes("string");
}

/** What a field's text stands for. Text that fits no type is passed on as it is, for the schema to name the rule. */
export function valueOf(text: string, schema: JsonObject): unknown {
  if (takesText(schema)) return text === "" ? undefined : text;
  try {
    return text.trim() === "" ? undefined : JSON.parse(text);
  } catch {
    return text;
  }
}

export function textOf(value: unknown, schema: JsonObject): string {
  if (value === undefined) return "";
  return typeof value === "string" && takesText(schema) ? value : JSON.stringify(value);
}

/** Every value that the schema allows, if it lists them. */
export function choicesOf(schema: JsonObject): unknown[] | null {
  if (Array.isArray(schema.enum)) return schema.enum;
  if ("const" in schema) return [schema.const];
  return schema.type === "boolean" ? [true, false] : null;
}

/** Drops the values that the form has no field for, such as that of an argument which was since renamed. */
export function listedOnly(schema: JsonObject, values: JsonObject): JsonObject {
  const entries = fieldsOf(schema)
    .filter(({ name }) => Object.hasOwn(values, name))
    .map(({ name, schema: own }) => {
      const value = values[name];
      return [name, isJsonObject(value) && fieldsOf(own).length > 0 ? listedOnly(own, value) : value];
    });
  return Object.fromEntries(entries) as JsonObject;
}
