import { z } from "zod";
import { HEADER_NAME, HEADER_VALUE, isTransportHeader } from "../egress/headers.ts";
import type { Credential } from "../egress/policy.ts";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { refuseField } from "../support/refusal.ts";
import { looksSecret, pathHoldsSecret } from "../support/secret-spotting.ts";
import { PLACEHOLDER } from "../support/text.ts";
import { placeholdersIn } from "../tools/http/endpoint.ts";
import { checkSchema } from "../tools/schema/check-schema.ts";
import { faultInValue } from "../tools/schema/check-value.ts";
import { secretsAmong } from "./secret-fields.ts";
import { echoesOf, secretText, type TokenInput } from "./token-input.ts";

const SCALAR_TYPES = ["string", "integer", "number", "boolean"];

const templates = z.record(z.string().min(1), z.string("Write each value as text.").max(2000), "Write an object.");

const PATH_TEMPLATE = /^(?:\/(?!\.+(?:\/|$))[\w.~:@=+{}-]+)+\/?$/;
const PATH_VALUE = /^(?!\.+$)[\w.~:@=+-]+$/;

export const customOptionsSchema = z.strictObject({
  headers: templates.default({}),
  params: templates.default({}),
  path: z.string().max(2000).regex(PATH_TEMPLATE, 'Write the start of a path, such as "/bot{token}".').optional(),
});
type CustomOptions = z.infer<typeof customOptionsSchema>;

/** One value that `auth_schema` asks for. */
export interface CustomField {
  name: string;
  label: string;
  hint?: string;
  type: string;
  isRequired: boolean;
  isSecret: boolean;
  choices?: string[];
  fallback?: string;
}

/** Checks the templates against the schema. With no schema, every placeholder is a required text. */
export function checkCustomAuth(options: CustomOptions, schema: JsonObject | null): void {
  if (Object.keys({ ...options.headers, ...options.params }).length === 0 && !options.path) {
    refuseField("auth_options", 'Give "headers", "params" or "path", such as {"headers": {"X-Tenant": "{tenant}"}}.');
  }
  const [fault] = schema ? checkSchema(schema, "output") : [];
  if (fault) refuseField(["auth_schema", ...fault.path].join("."), fault.message);
  const fields = customFieldsOf(options, schema);
  for (const { name, type } of fields) {
    if (!SCALAR_TYPES.includes(type))
      refuseField(`auth_schema.properties.${name}`, `Use a type of ${SCALAR_TYPES.join(", ")}.`);
  }
  for (const [name, template] of Object.entries(options.headers)) {
    if (!HEADER_NAME.test(name) || isTransportHeader(name) || !HEADER_VALUE.test(template)) {
      refuseField(`auth_options.headers.${name}`, "A credential cannot be sent in a header of that name or form.");
    }
  }
  const typedField = Object.entries({ ...options.headers, ...options.params }).find(
    ([name, template]) => template.search(PLACEHOLDER) < 0 && looksSecret(name, template),
  );
  const typedIn = typedField?.[0] ?? (pathHoldsSecret(options.path ?? "") ? "path" : undefined);
  if (typedIn)
    refuseField(
      "auth_options",
      `"${typedIn}" looks like a secret. Write {a_name} there, so that it goes to the vault.`,
    );
  const unknown = fieldNamesIn(options).find((placeholder) => !fields.some(({ name }) => name === placeholder));
  if (unknown) refuseField("auth_options", `{${unknown}} is not among the properties of auth_schema.`);
}

export function customFieldsOf(options: CustomOptions, schema: JsonObject | null): CustomField[] {
  const properties = propertiesOf(options, schema);
  const required = schema ? schema.required : fieldNamesIn(options);
  const secrets = secretsAmong(properties);
  return properties.map(([name, property]) => {
    const { title, description, type = "string", default: fallback } = property;
    const choices = type === "boolean" ? [true, false] : property.enum;
    return {
      name,
      label: typeof title === "string" ? title : name,
      hint: typeof description === "string" ? description : undefined,
      type: String(type),
      isRequired: Array.isArray(required) && required.includes(name) && fallback === undefined,
      isSecret: secrets.has(name),
      choices: Array.isArray(choices) ? choices.map(String) : undefined,
      fallback: fallback === undefined ? undefined : String(fallback as string),
    };
  });
}

export function checkCustomValues(options: CustomOptions, schema: JsonObject | null, entered: TokenInput): TokenInput {
  const fields = customFieldsOf(options, schema);
  const shape = Object.fromEntries(fields.map(({ name }) => [name, secretText(name).trim().optional()]));
  const given = parseOrRefuse(z.strictObject(shape), entered, "token_input");
  const values: TokenInput = {};
  const typed: JsonObject = {};
  for (const { name, label, type, isRequired, fallback } of fields) {
    const value = given[name] || fallback;
    const isInPath = placeholdersIn(options.path ?? "").includes(name);
    if (value === undefined && (isRequired || isInPath)) refuseField(`token_input.${name}`, `Enter the ${label}.`);
    if (value === undefined) continue;
    if (isInPath && !PATH_VALUE.test(value))
      refuseField(`token_input.${name}`, "It goes into a path, so it takes only letters, digits and . _ ~ : @ = + -");
    const isInHeader = Object.values(options.headers).flatMap(placeholdersIn).includes(name);
    if (!value.isWellFormed() || (isInHeader && !HEADER_VALUE.test(value))) {
      refuseField(`token_input.${name}`, "It holds a line break or a character outside ASCII. Copy it again.");
    }
    values[name] = value;
    typed[name] = type === "string" ? value : ({ true: true, false: false }[value] ?? Number(value));
  }
  const fault = schema && faultInValue(schema, typed);
  if (fault) refuseField(["token_input", /^"([^"]+)"/.exec(fault)?.[1]].filter(Boolean).join("."), `${fault}.`);
  return values;
}

/** A header or parameter whose optional value was left out is not sent, but a tool still cannot set it. */
export function customCredential(options: CustomOptions, schema: JsonObject | null, values: TokenInput): Credential {
  const fill = (template: string): string | null => {
    const isComplete = template.matchAll(PLACEHOLDER).every(([, field = ""]) => Object.hasOwn(values, field));
    return isComplete ? template.replaceAll(PLACEHOLDER, (_, field: string) => values[field] ?? "") : null;
  };
  const fillEach = (all: Record<string, string>): Record<string, string | null> =>
    Object.fromEntries(Object.entries(all).map(([name, template]) => [name, fill(template)]));
  // An id whose optional secret was left out signs in alone.
  const given = propertiesOf(options, schema).filter(([name]) => values[name]);
  const secrets = Array.from(secretsAmong(given), (name) => values[name] ?? "");
  return {
    headers: fillEach(options.headers),
    params: fillEach(options.params),
    path: fill(options.path ?? "") || undefined,
    secrets: secrets.flatMap(echoesOf),
  };
}

function propertiesOf(options: CustomOptions, schema: JsonObject | null): [name: string, property: JsonObject][] {
  if (!schema) return fieldNamesIn(options).map((name) => [name, {}]);
  const properties = Object.entries(isJsonObject(schema.properties) ? schema.properties : {});
  return properties.map(([name, described]) => [name, isJsonObject(described) ? described : {}]);
}

function fieldNamesIn({ headers, params, path = "" }: CustomOptions): string[] {
  const all = [...Object.values(headers), ...Object.values(params), path].join(" ");
  return [...new Set(placeholdersIn(all))];
}
