import type { JsonObject } from "../../support/json.ts";

const BUILT_IN = new Map([
  ["String", "string"],
  ["ID", "string"],
  ["Int", "integer"],
  ["Float", "number"],
  ["Boolean", "boolean"],
]);

/** A server's own scalar can be any JSON, and only its name tells more. */
export function scalarSchemaOf(name: string): JsonObject {
  const type = BUILT_IN.get(name);
  if (type) return { type };
  const isText = /date|time(?!stamp)|ur[il]|id$|e?mail|html|string|cursor/i.test(name);
  return { type: isText ? "string" : undefined, description: `Of the type ${name}.` };
}
