import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { snakeCase } from "../../support/text.ts";
import type { Advice } from "./advice.ts";
import { admitsAnyCount, admitsAnyField } from "./guards.ts";

/** Something that the agent chooses: the whole input, or a part of it. */
export interface Argument {
  /** As messages show it, such as `address.city`. Empty for the whole input. */
  name: string;
  schema: JsonObject;
  /** Where `schema` stands in the input schema. */
  path: string[];
}

const PAGE_SIZE = /^\$?(?:limit|top|per[_-]?page|page[_.[-]?(?:size|limit)\]?|max[_-]?(?:results|items|records))$/i;
const FIELD_LIST = /^\$?(?:fields|select|properties)(?:\[.*\])?$/i;
const SUGGESTED_PAGE_SIZE = 100;

export function wholeInput(schema: JsonObject): Argument {
  return { name: "", schema, path: [] };
}

export function keysOf({ schema: { properties } }: Argument): string[] {
  return isJsonObject(properties) ? Object.keys(properties) : [];
}

export function listedFieldsOf(parent: Argument): Argument[] {
  return keysOf(parent).flatMap((key) => fieldOf(parent, key) ?? []);
}

/** Null if the schema rules the field out, or describes it somewhere else. */
export function fieldOf(parent: Argument, key: string): Argument | null {
  const { properties, additionalProperties } = parent.schema;
  const isListed = isJsonObject(properties) && Object.hasOwn(properties, key);
  if (!isListed && !admitsAnyField(parent.schema)) return null;
  const schema = isListed ? properties[key] : additionalProperties;
  return {
    name: parent.name === "" ? key : `${parent.name}.${key}`,
    schema: isJsonObject(schema) ? schema : {},
    path: [...parent.path, ...(isListed ? ["properties", key] : ["additionalProperties"])],
  };
}

export function itemOf({ name, schema, path }: Argument): Argument {
  return { name, schema: isJsonObject(schema.items) ? schema.items : {}, path: [...path, "items"] };
}

/** The branches of its `anyOf` and `oneOf`, which is how many schemas say "or null". Each has the rules beside it too. */
export function choicesOf({ name, schema, path }: Argument): Argument[] {
  const { anyOf, oneOf, type: _type, properties: _properties, items: _items, ...rules } = schema;
  return Object.entries({ anyOf, oneOf }).flatMap(([keyword, branches]) =>
    (Array.isArray(branches) ? branches : []).flatMap((branch: unknown, index) =>
      isJsonObject(branch) ? { name, schema: { ...rules, ...branch }, path: [...path, keyword, `${index}`] } : [],
    ),
  );
}

export function isIdName(name: string): boolean {
  return /(?:^|_)ids?$/.test(snakeCase(name));
}

export function isPageSize(parameter: string): boolean {
  return PAGE_SIZE.test(parameter);
}

/** Whether the parameter asks the provider for only some fields, so that the reply is already narrow. */
export function picksFields(parameter: string): boolean {
  return FIELD_LIST.test(parameter);
}

/** For an argument that is sent as a page size. */
export function adviseOnPageSize(argument: Argument): Advice[] {
  const unbounded = [argument, ...choicesOf(argument)].find((each) => admitsAnyCount(each.schema));
  if (!unbounded) return [];
  const { name, schema, path } = unbounded;
  const value = roomFor(SUGGESTED_PAGE_SIZE, [schema.default, schema.minimum, Number(schema.exclusiveMinimum) + 1]);
  return [
    {
      path,
      message: `"${name}" sets how many records come back, and has no maximum. Clients cut or refuse a large result.`,
      fix: { title: `Add maximum: ${value}`, additions: [{ path, keyword: "maximum", value }] },
    },
  ];
}

/** For an argument whose fields become those of a request's body. */
export function adviseOnBody(argument: Argument): Advice[] {
  const { name, schema, path } = argument;
  if (!admitsAnyField(schema)) return [];
  const subject = name === "" ? "The input" : `"${name}"`;
  const message =
    `${subject} is sent as the body and may have any fields, so an agent can set whatever the API accepts. ` +
    "List its properties, with additionalProperties: false.";
  const canClose = keysOf(argument).length > 0 && !("additionalProperties" in schema);
  const additions = [{ path, keyword: "additionalProperties", value: false }];
  return [{ path, message, fix: canClose ? { title: "Allow only the listed fields", additions } : undefined }];
}

/** A suggested bound, raised so that it contradicts nothing that the schema already says. */
export function roomFor(suggested: number, needs: unknown[]): number {
  return Math.max(suggested, ...needs.map(Number).filter(Number.isFinite));
}
