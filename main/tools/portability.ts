import { isJsonObject, type JsonObject } from "../support/json.ts";
import type { SchemaFault } from "./schema/check-schema.ts";
import { pointerToPath } from "./schema/check-value.ts";
import { dialectOf } from "./schema/compile.ts";
import { walkSchema } from "./schema/walk.ts";
import type { Definition } from "./tool.ts";

/** What is left of the shortest limit once a client has put the server's name in front. */
const SAFE_NAME_LENGTH = 46;
const SAFE_DESCRIPTION_LENGTH = 4096;
const SAFE_PROPERTY_NAME = /^[\w.-]{1,64}$/;
const SAYS_ITS_TYPE = ["type", "enum", "const", "$ref", "anyOf", "oneOf", "allOf"];

/** What known MCP clients would hide, cut or misread. Each path starts with a field of the definition. */
export function adviseOnPortability({ name, description, inputSchema }: Definition, prefix = ""): SchemaFault[] {
  const advice: SchemaFault[] = [];
  const advise = (path: string[], message: string): void => void advice.push({ path, message });
  if ((prefix + name).length > SAFE_NAME_LENGTH) {
    const subject = prefix === "" ? "The name" : "With its prefix, the name";
    advise(
      ["name"],
      `${subject} is longer than ${SAFE_NAME_LENGTH} characters, so some clients cut it or hide the tool.`,
    );
  } else if (!/^[a-z_]/i.test(prefix + name)) {
    advise(["name"], "Some clients hide a tool whose name does not start with a letter or _.");
  }
  if (description.length > SAFE_DESCRIPTION_LENGTH) {
    advise(["description"], `Claude Code reads only the first ${SAFE_DESCRIPTION_LENGTH} characters. Shorten it.`);
  }
  walkSchema(inputSchema, ({ properties }, pointer) => {
    for (const [key, property] of Object.entries(isJsonObject(properties) ? properties : {})) {
      const path = ["inputSchema", ...pointerToPath(pointer), "properties", key];
      if (!SAFE_PROPERTY_NAME.test(key)) {
        advise(
          path,
          `Claude Code hides a tool with a property named "${key}". Use up to 64 letters, digits, _, . or -.`,
        );
      } else if (pointer === "" && !(isJsonObject(property) && SAYS_ITS_TYPE.some((keyword) => keyword in property))) {
        advise(path, `Give "${key}" a type. Without one, some clients send it as text.`);
      }
    }
  });
  return advice;
}

const listed = new WeakMap<JsonObject, JsonObject>();

/** A schema as clients are shown it: the same rules in plain 2020-12, without the forms that make some drop tools. */
export function portableSchema(schema: JsonObject): JsonObject {
  let portable = listed.get(schema);
  if (!portable) {
    const { $schema: _label, $id, ...copy } = structuredClone(schema);
    const nodes: JsonObject[] = [];
    walkSchema(copy, (node) => nodes.push(node));
    for (const node of nodes) {
      if (dialectOf(schema) === "draft-07") upgradeDraft07(node);
      if (typeof node.$ref === "string" && typeof $id === "string") node.$ref = node.$ref.replace($id, "") || "#";
      if ([node.type].flat().includes("array") && !("unevaluatedItems" in node)) node.items ??= {};
      if (isJsonObject(node.properties)) spellOutBooleans(node.properties);
    }
    portable = copy;
    listed.set(schema, portable);
  }
  return portable;
}

function spellOutBooleans(properties: JsonObject): void {
  for (const [name, property] of Object.entries(properties)) {
    if (typeof property === "boolean") properties[name] = property ? {} : { not: {} };
  }
}

function upgradeDraft07(node: JsonObject): void {
  const { items, additionalItems, dependencies, $id, $ref } = node;
  if (Array.isArray(items)) Object.assign(node, { prefixItems: items, items: additionalItems });
  for (const [name, dependency] of Object.entries(isJsonObject(dependencies) ? dependencies : {})) {
    const keyword = Array.isArray(dependency) ? "dependentRequired" : "dependentSchemas";
    node[keyword] = { ...(node[keyword] as JsonObject | undefined), [name]: dependency };
  }
  if (typeof $id === "string" && $id.startsWith("#")) Object.assign(node, { $anchor: $id.slice(1), $id: undefined });
  if (typeof $ref === "string") node.$ref = $ref.replaceAll(/\/items\/(?=\d+(?:\/|$))/g, "/prefixItems/");
  for (const keyword of ["additionalItems", "dependencies", "$schema"]) delete node[keyword];
  for (const keyword of ["items", "$id"]) if (node[keyword] === undefined) delete node[keyword];
}
