import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import type { Tool } from "../tools/tool.ts";

/** An argument that is under a condition, and that a new revision declares differently. */
export interface ChangedArgument {
  name: string;
  /** The parts of the tool's conditions that test it. */
  conditions: JsonObject[];
  /** Null where the revision has no such argument. */
  before: JsonObject | null;
  after: JsonObject | null;
}

/** Any difference counts: a new description may be all that turns cents into dollars. */
export function listChangedArguments({ conditions, published }: Tool, inputSchema: JsonObject): ChangedArgument[] {
  if (!conditions || !published) return [];
  const clauses = splitConditions(conditions);
  return [...new Set(clauses.flatMap(listArgumentNames))]
    .map((name) => ({
      name,
      conditions: clauses.filter((clause) => listArgumentNames(clause).includes(name)),
      before: getDeclaration(published.definition.inputSchema, name),
      after: getDeclaration(inputSchema, name),
    }))
    .filter(({ before, after }) => !isDeepStrictEqual(before, after));
}

export function requireUnchangedArguments(tool: Tool, inputSchema: JsonObject): void {
  const names = listChangedArguments(tool, inputSchema).map(({ name }) => name);
  if (names.length === 0) return;
  throw new Refusal("invalid", `This revision changes ${names.join(", ")}. Confirm that the conditions still apply.`);
}

/** Splits `node` into clauses that must all hold. */
function splitConditions(node: JsonObject): JsonObject[] {
  const { allOf = [], properties = {}, ...rest } = node;
  return [
    ...(allOf as JsonObject[]).flatMap(splitConditions),
    ...Object.entries(properties as JsonObject).map(([name, child]) => ({ properties: { [name]: child } })),
    rest,
  ];
}

function listArgumentNames(node: JsonObject): string[] {
  const { properties = {}, required = [], anyOf = [], allOf = [] } = node;
  const branches = [anyOf, allOf].flat() as JsonObject[];
  return [...Object.keys(properties as JsonObject), ...(required as string[]), ...branches.flatMap(listArgumentNames)];
}

function getDeclaration({ properties, $defs, definitions }: JsonObject, name: string): JsonObject | null {
  if (!isJsonObject(properties) || !Object.hasOwn(properties, name)) return null;
  const schema = properties[name];
  const hasReference = JSON.stringify(schema).includes('"$ref"');
  return { ...(isJsonObject(schema) ? schema : { allOf: [schema] }), ...(hasReference && { $defs, definitions }) };
}
