import { Ajv, type ErrorObject, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { stringify } from "safe-stable-stringify";
import type { JsonObject } from "../../support/json.ts";
import { Refusal } from "../../support/refusal.ts";
import { FORMATS } from "./formats.ts";
import { walkSchema } from "./walk.ts";

/** A schema that refers to itself under `anyOf` doubles its work with each level of the value. */
const MAX_REFERENCES_FOLLOWED = 250_000;
const STEP_KEYWORD = "toolboothStep";

export type SchemaError = Omit<ErrorObject, "schemaPath">;

/** Gives the error that sums up why a value does not match, or null if it does. */
export type SchemaCheck = (value: unknown) => SchemaError | null;

export type Dialect = "draft-07" | "2020-12";

export function dialectOf({ $schema }: JsonObject): Dialect | null {
  if ($schema === undefined) return "2020-12";
  if (typeof $schema !== "string") return null;
  if (/^https?:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/.test($schema)) return "2020-12";
  return /^https?:\/\/json-schema\.org\/draft-07\/schema#?$/.test($schema) ? "draft-07" : null;
}

export function ajvFor(schema: JsonObject, options: Options): Ajv {
  return dialectOf(schema) === "draft-07" ? new Ajv(options) : new Ajv2020(options);
}

/** Compiles a pattern for an engine that takes linear time on any input. Throws if it needs backtracking. */
export function compilePattern(pattern: string): { test: (text: string) => boolean; toString: () => string } {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(new RegExp(pattern, "u")));
  // ajv tells patterns apart by their string form.
  return { test: (text) => compiled.test(text), toString: () => pattern };
}

/** Compiles a schema into a check whose time grows only in step with its input. Throws if ajv objects to it. */
export function compileSchema(
  schema: JsonObject,
  { fillDefaults, keywords }: { fillDefaults: boolean } & Pick<Options, "keywords">,
): SchemaCheck {
  // An instance of its own: ajv never lets go of what it compiles, and refuses a second use of an `$id`.
  const ajv = ajvFor(schema, {
    meta: false,
    validateSchema: false,
    strictTypes: false,
    strictTuples: false,
    allowMatchingProperties: true,
    ownProperties: true,
    // Without this, 19.99 is not a multiple of 0.01.
    multipleOfPrecision: 6,
    useDefaults: fillDefaults,
    formats: FORMATS,
    keywords,
    code: { regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: "re2" }) },
    logger: false,
  });
  // ajv's own compares every pair of items.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    errors: false,
    error: { message: "must not have duplicate items" },
    validate: (isRequired: boolean, items: unknown[]) =>
      !isRequired || new Set(items.map((item) => stringify(item))).size === items.length,
  });
  let stepsLeft = 0;
  ajv.addKeyword({
    keyword: STEP_KEYWORD,
    before: "$ref",
    errors: false,
    validate: () => {
      if ((stepsLeft -= 1) >= 0) return true;
      throw new Refusal("invalid", "The value takes too long to check against its schema. Make it smaller or flatter.");
    },
  });
  const { $schema: _label, ...counted } = structuredClone(schema);
  walkSchema(counted, (node) => {
    if ("$ref" in node) node[STEP_KEYWORD] = true;
  });
  const validate = ajv.compile(counted);
  return (value) => {
    stepsLeft = MAX_REFERENCES_FOLLOWED;
    // Where a choice of schemas failed, the last error is the one that sums it up.
    return validate(value) ? null : (validate.errors?.at(-1) ?? { instancePath: "", keyword: "schema", params: {} });
  };
}
