import { isJsonObject, type JsonObject } from "../../../main/support/json.ts";

export const SUBJECT_TYPES = ["number", "string", "boolean", "array"] as const;

const ADDRESS_NAME = /^(?:to|cc|bcc|from|sender|reply_?to)$|(?:recipient|e-?mail(?:_?address)?)(?:e?s)?$/i;
const ADDRESS_DESCRIPTION = /\be-?mail address/i;

/** An argument of a tool, as the conditions form sees it. */
export interface Subject {
  path: string[];
  /** The form has no test for "other". */
  type: (typeof SUBJECT_TYPES)[number] | "other";
  /** Its schema lists every value that it can have. */
  isEnum?: boolean;
  /** It appears to hold email addresses. */
  isAddress?: boolean;
}

/** The arguments of a tool. An object is replaced by the properties that it declares. */
export function listSubjects({ properties }: JsonObject, parentPath: string[] = []): Subject[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([name, declared]): Subject[] => {
    const schema = isJsonObject(declared) ? declared : {};
    const path = [...parentPath, name];
    const type = getType(schema);
    const nested = type === "other" ? listSubjects(schema, path) : [];
    if (nested.length > 0) return nested;
    return [{ path, type, isEnum: Array.isArray(schema.enum), isAddress: isAddress(name, schema) }];
  });
}

function getType(schema: JsonObject): Subject["type"] {
  const stated = [schema.type ?? (Array.isArray(schema.enum) && typeof schema.enum[0])].flat();
  const isStated = (type: string): boolean =>
    stated.includes(type) || (type === "number" && stated.includes("integer"));
  return SUBJECT_TYPES.find(isStated) ?? "other";
}

function isAddress(name: string, schema: JsonObject): boolean {
  const item = isJsonObject(schema.items) ? schema.items : schema;
  if (getType(item) !== "string" || "enum" in item) return false;
  if ("format" in item) return item.format === "email" || item.format === "idn-email";
  return ADDRESS_NAME.test(name) || ADDRESS_DESCRIPTION.test(String(schema.description));
}
