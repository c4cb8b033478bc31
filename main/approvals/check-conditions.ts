import { isJsonObject, type JsonObject } from "../support/json.ts";
import { refuseField } from "../support/refusal.ts";
import { checkSchema, isTooDeep } from "../tools/schema/check-schema.ts";
import { faultInValue, pointerToPath } from "../tools/schema/check-value.ts";
import { walkSchema } from "../tools/schema/walk.ts";
import { isDomainName } from "./address-list.ts";
import { CUSTOM_KEYWORD_NAMES } from "./condition-keywords.ts";
import { KEYWORDS_BY_TYPE, listExcludedValues } from "./conditions.ts";

const TESTS = [
  ...Object.values(KEYWORDS_BY_TYPE).flat(),
  ...CUSTOM_KEYWORD_NAMES,
  "enum",
  "const",
  "not",
  "anyOf",
  "allOf",
];
const KEYWORDS = [...TESTS, "type", "title", "description"];

/** The part of the input schema that a node of the conditions tests. */
interface Argument {
  inputSchema: JsonObject;
  /** The keys that lead to it in `inputSchema`. */
  schemaPath: string[];
  name: string;
}

/** Refuses conditions that would pass more than they seem to, or that name an argument or a value that the tool lacks. */
export function checkConditions(conditions: JsonObject, inputSchema: JsonObject): void {
  const [error] = checkSchema(isTooDeep(conditions) ? conditions : omitCustomKeywords(conditions), "output");
  if (error) throwConditionError(error.message);
  checkNode(conditions, { inputSchema, schemaPath: [], name: "" });
}

function omitCustomKeywords(conditions: JsonObject): JsonObject {
  const copy = structuredClone(conditions);
  walkSchema(copy, (node) => CUSTOM_KEYWORD_NAMES.forEach((keyword) => Reflect.deleteProperty(node, keyword)));
  return copy;
}

function checkNode(node: unknown, argument: Argument): void {
  const keywords = isJsonObject(node) ? Object.keys(node) : [];
  const unknownKeyword = keywords.find((keyword) => !KEYWORDS.includes(keyword));
  if (unknownKeyword)
    throwConditionError(`A condition cannot use "${unknownKeyword}". It can use ${KEYWORDS.join(", ")}.`);
  if (!isJsonObject(node) || !keywords.some((keyword) => TESTS.includes(keyword) && !isEmpty(node[keyword], keyword))) {
    throwConditionError("Each condition must test a value, or it would let every call pass.");
  }
  checkOperands(node, argument.name);
  checkValues(node, argument);

  for (const [name, child] of Object.entries(isJsonObject(node.properties) ? node.properties : {})) {
    const declared = findSchema(getChild(argument, ["properties"]));
    if (declared && !Object.hasOwn(declared, name)) throwConditionError(`The tool has no argument "${name}".`);
    checkNode(child, getChild(argument, ["properties", name], argument.name ? `${argument.name}.${name}` : name));
  }
  if ("items" in node) checkNode(node.items, getChild(argument, ["items"]));
  for (const branch of [node.anyOf ?? [], node.allOf ?? []].flat()) checkNode(branch, argument);
}

function checkOperands(node: JsonObject, name: string): void {
  if ("not" in node && listExcludedValues(node.not).length === 0)
    throwConditionError('"not" can hold only an enum or a const.');
  for (const keyword of CUSTOM_KEYWORD_NAMES) {
    const values = node[keyword];
    const isValid = Array.isArray(values) && values.length > 0 && values.every((value) => typeof value === "string");
    if (keyword in node && !isValid) throwConditionError(`"${keyword}" must be an array of one or more strings.`);
  }
  const invalidDomain = (node.addressDomains as string[] | undefined)?.find((domain) => !isDomainName(domain));
  if (invalidDomain !== undefined)
    throwConditionError(`${name}: ${JSON.stringify(invalidDomain)} is not an ASCII domain name, such as example.com.`);
  if (Number(node.minimum) > Number(node.maximum))
    throwConditionError(`${name}: no number is at least ${Number(node.minimum)} and at most ${Number(node.maximum)}.`);
}

/** Excluding a value that the argument can never have, such as a misspelled one, excludes nothing. */
function checkValues(node: JsonObject, argument: Argument): void {
  const values = [
    ...listExcludedValues(node.not),
    ...[node.enum ?? [], node.noneOf ?? []].flat(),
    ...("const" in node ? [node.const] : []),
  ];
  if (values.length === 0 || !findSchema(argument)) return;
  const schema = createArgumentSchema(argument);
  for (const value of values) {
    const error = faultInValue(schema, value);
    if (error) throwConditionError(`${argument.name || "The input"} can never be ${JSON.stringify(value)}: ${error}.`);
  }
}

/** Embeds the whole input schema, so that the argument's own `$ref`s still resolve. */
function createArgumentSchema({ inputSchema: { $schema, ...root }, schemaPath }: Argument): JsonObject {
  const pointer = schemaPath.map((key) => `/${encodeURIComponent(key.replaceAll("~", "~0").replaceAll("/", "~1"))}`);
  const $id = "https://toolbooth.invalid/input";
  return { $schema, $defs: { input: { ...root, $id } }, $ref: `${$id}#${pointer.join("")}` };
}

function getChild(parent: Argument, keys: [string, ...string[]], name = parent.name): Argument {
  const { $ref, [keys[0]]: own } = findSchema(parent) ?? {};
  const isReference = own === undefined && typeof $ref === "string" && $ref.startsWith("#/");
  const parentPath = isReference ? pointerToPath(decodeURIComponent($ref)) : parent.schemaPath;
  return { ...parent, schemaPath: [...parentPath, ...keys], name };
}

function findSchema({ inputSchema, schemaPath }: Argument): JsonObject | undefined {
  const schema = schemaPath.reduce<unknown>((node, key) => isJsonObject(node) && node[key], inputSchema);
  return isJsonObject(schema) ? schema : undefined;
}

function isEmpty(value: unknown, keyword: string): boolean {
  return (keyword === "properties" || keyword === "required") && Object.keys(value as object).length === 0;
}

function throwConditionError(message: string): never {
  return refuseField("conditions", message);
}
