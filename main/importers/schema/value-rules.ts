import type { JsonObject } from "../../support/json.ts";
import { patternFault } from "../../tools/schema/check-schema.ts";
import { isScalar, listIn } from "../description.ts";
import { holdsSecret } from "../prose.ts";
import type { FlatSchema } from "./schema-reader.ts";

/** Any other format is only a label, such as `int32` or `password`. */
const FORMATS = "date time date-time duration email hostname ipv4 ipv6 uri uri-reference uuid".split(" ");
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const MAX_PATTERN_LENGTH = 2000;

/** Once the schemas inside them are loosened, these would refuse good values. */
const CONDITIONS = [
  "not",
  "if",
  "contains",
  "dependencies",
  "dependentRequired",
  "dependentSchemas",
  "propertyNames",
  "unevaluatedProperties",
  "unevaluatedItems",
  "$dynamicRef",
];

/** The keywords that hold no schema, as JSON Schema 2020-12. `lose` is told of each rule that is not kept. */
export function valueRulesOf(flat: FlatSchema, maxChoices: number, lose: (rule: string) => void): JsonObject {
  const { keywords } = flat;
  const rules: JsonObject = {};
  const values = allowedValuesOf(flat);
  if (values.every((value) => value === null || (isExact(value) && !holdsSecret(String(value))))) {
    if (values.length > maxChoices) lose("long list of allowed values");
    else if (values.length > 0) rules.enum = values;
  } else lose("list of allowed values");

  if (FORMATS.some((format) => format === keywords.format)) rules.format = keywords.format;
  if (typeof keywords.pattern === "string") {
    rules.pattern = runnablePattern(keywords.pattern);
    if (rules.pattern === undefined) lose("unsupported pattern");
  }
  if (flat.hasSecondPattern) lose("second pattern");
  if (keywords.items === false) lose('"items" rule');
  for (const [bound, exclusive] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    if (isExactNumber(keywords[bound])) rules[keywords[exclusive] === true ? exclusive : bound] = keywords[bound];
    if (isExactNumber(keywords[exclusive])) rules[exclusive] = keywords[exclusive];
  }
  for (const name of COUNTS)
    if (Number.isSafeInteger(keywords[name]) && Number(keywords[name]) >= 0) rules[name] = keywords[name];
  if (isExactNumber(keywords.multipleOf) && keywords.multipleOf > 0) rules.multipleOf = keywords.multipleOf;
  if (keywords.uniqueItems === true) rules.uniqueItems = true;
  for (const name of conditionsIn(flat)) lose(`"${name}" rule`);
  return rules;
}

export function conditionsIn({ keywords }: FlatSchema): string[] {
  return CONDITIONS.filter((name) => name in keywords);
}

export function isExact(value: unknown): value is string | number | boolean {
  return typeof value === "number" ? isExactNumber(value) : isScalar(value);
}

export function isOfType(value: unknown, types: string[]): boolean {
  return types.includes(typeof value) || (types.includes("integer") && Number.isInteger(value));
}

function isExactNumber(value: unknown): value is number {
  return typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** Unquoted YAML often gives a list's values another type than the schema states, and then none would pass. */
function allowedValuesOf({ keywords, types, isNullable }: FlatSchema): unknown[] {
  const listed = "const" in keywords ? [keywords.const] : listIn(keywords.enum);
  const [type] = types.length === 1 ? types : [];
  const typed = listed.map((value) => {
    if (!isScalar(value)) return value;
    if (type === "string") return String(value);
    if (type === "boolean") return /^(?:true|1)$/i.test(String(value));
    return type === "integer" || type === "number" ? Number(value) : type ? undefined : value;
  });
  return [...new Set(isNullable && typed.length > 0 ? [...typed, null] : typed)];
}

/** The pattern as the linear-time engine takes it, if it can. Other languages let any punctuation be escaped. */
export function runnablePattern(pattern: string): string | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined;
  const tidy = pattern
    .replace(/^\/(\^.*)\/$/s, "$1")
    .replaceAll(/\\(.)/gs, (escape, character: string) =>
      /[ !"#%&',:;<=>@_`~-]/.test(character) ? `\\x${character.charCodeAt(0).toString(16)}` : escape,
    );
  const spellings = pattern.startsWith("/^") ? [tidy] : [pattern, tidy];
  return spellings.find((each) => patternFault(each) === undefined && !holdsSecret(each));
}
