import { isTransportHeader } from "../egress/headers.ts";
import type { JsonObject } from "../support/json.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { placeOfOthers } from "../tools/http/place-values.ts";
import type { Parameter } from "../tools/http/tool-file.ts";
import { faultInValue } from "../tools/schema/check-value.ts";
import { type Input, leaveOut, type Operation, type Request, textIn } from "./description.ts";
import { argumentNamesFor } from "./naming.ts";
import { prose } from "./prose.ts";
import { type Argument, schemasFor } from "./schema/input-schema.ts";
import type { SchemaReader } from "./schema/schema-reader.ts";

/** By argument: the text of a fixed value, or null to hide it. */
export type Choices = Record<string, string | null>;

export interface Described extends Omit<Argument, "schema"> {
  schema: JsonObject;
}

const PATH_PLACEHOLDER = /\{([^{}/]+)\}/g;
const CREDENTIAL_HEADER = /^(?:(?:proxy-)?authorization|cookie)$/i;

/** Everything that an agent could be asked for. `isSupplied` tells what the connection sends itself. */
export function describeInputs(
  { endpoint, request, reader }: { endpoint: string; request: Request; reader: SchemaReader },
  isSupplied: (input: Input) => boolean,
): { open: Described[]; fixed: Argument[]; notes: string[] } {
  const notes = [...request.notes];
  const inPath = [...new Set(Array.from(endpoint.matchAll(PATH_PLACEHOLDER), ([, name = ""]) => name))].map(
    (name): Input =>
      request.inputs.find((input) => input.in === "path" && input.name === name) ?? {
        in: "path",
        name,
        schema: { type: "string" },
        isRequired: true,
      },
  );
  const others = request.inputs.filter((input) => {
    const isHeader = input.in === "header";
    const isOwn =
      isSupplied(input) || (isHeader && (isTransportHeader(input.name) || CREDENTIAL_HEADER.test(input.name)));
    if (isOwn)
      notes.push(`The ${isHeader ? "header" : "parameter"} "${input.name}" is left out: only the connection sets it.`);
    return !isOwn && input.in !== "path";
  });
  const inputs = [...inPath, ...others];
  const names = argumentNamesFor(inputs);
  const all = inputs.map((input, index) => ({ ...input, argument: names[index] ?? "" }));
  const open = all.filter(({ value }) => value === undefined);
  const { schemas, notes: losses } = schemasFor(open, request, reader);
  return {
    open: open.map((input, index) => {
      const schema = schemas[index] ?? {};
      // An integer id has become a string.
      const isRetyped = typeof input.fallback === "number" && schema.type === "string";
      return { ...input, schema, fallback: isRetyped ? textIn(input.fallback) : input.fallback };
    }),
    fixed: all.filter(({ value }) => value !== undefined),
    notes: [...notes, ...losses],
  };
}

/** The text of `NAME.tool.json`. */
export function toolFileOf(
  { name, operation, endpoint, request }: { name: string; operation: Operation; endpoint: string; request: Request },
  { open, fixed }: { open: Described[]; fixed: Argument[] },
  choices: Choices,
): string {
  const chosen = open.flatMap((input) =>
    Object.hasOwn(choices, input.argument) ? chosenFor(input, choices[input.argument] ?? null) : input,
  );
  const all = [...chosen, ...fixed];
  const isPlainHeader = ({ in: place, value }: Argument): boolean =>
    place === "header" && typeof value === "string" && !value.includes("{");
  const headers = all.filter(isPlainHeader).map((header) => [header.name, header.value]);
  const usualPlace = request.query ? null : placeOfOthers({ method: request.method, body_type: request.bodyType });
  const parameters = all.filter((input) => !isPlainHeader(input)).flatMap((input) => parameterFor(input, usualPlace));
  const isUsualBody =
    request.bodyType === "json" || (request.bodyType === "none" && /GET|DELETE|GRAPHQL/.test(request.method));

  const summary = prose(operation.summary, 200);
  const details = prose(operation.description, 500);
  const words = details.startsWith(summary.replace(/\.$/, ""))
    ? details
    : `${summary.replace(/(?<![.!?])$/, ".")} ${details}`;
  const file = {
    name,
    title: prose(summary, 80) || undefined,
    description: prose(words, 500) || `${operation.method} ${endpoint}`.slice(0, 500).trim(),
    config: {
      method: request.method,
      endpoint: endpoint.replaceAll(
        PATH_PLACEHOLDER,
        (_, wireName: string) => `{${all.find((input) => input.in === "path" && input.name === wireName)?.argument}}`,
      ),
      headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
      timeout_ms: request.timeoutMs,
      query: request.query,
      body_type: isUsualBody ? undefined : request.bodyType,
      parameters: parameters.length > 0 ? parameters : undefined,
    },
    input_schema: inputSchemaOf(chosen),
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

function chosenFor(input: Described, typed: string | null): Described[] {
  const { argument, schema, isRequired, fallback } = input;
  if (typed === null) {
    if (fallback !== undefined) return [{ ...input, value: fallback as Input["value"] }];
    return isRequired ? leaveOut(`"${argument}" is required, so it can be fixed but not hidden.`) : [];
  }
  const faultIn = (value: unknown): string | null =>
    faultInValue({ properties: { [argument]: schema } }, { [argument]: value });
  const json = [schema.type].flat().includes("string") ? undefined : readTypedJson(typed).value;
  const value = json === undefined || faultIn(json) ? typed : json;
  if (value === "" && input.in === "path") leaveOut(`"${argument}" is part of the path, so it needs a value.`);
  const fault = faultIn(value) && faultIn(json ?? typed);
  return fault ? leaveOut(`The fixed value does not fit: ${fault}.`) : [{ ...input, value: value as Input["value"] }];
}

/** No entry is needed for an argument that goes, under its own name, where it would go anyway. */
function parameterFor(input: Argument, usualPlace: string | null): Parameter[] {
  const { in: place, argument, value, style, explode } = input;
  if (place === "variable") return [];
  // In a JSON body, a name that starts with a slash is read as a pointer.
  const literal =
    place === "body" && input.name.startsWith("/")
      ? `/${input.name.replaceAll("~", "~0").replaceAll("/", "~1")}`
      : input.name;
  const name = place === "whole_body" ? undefined : place === "path" ? argument : literal;
  if (value !== undefined) return [{ in: place, name, value, style, explode }];
  const isUsual = (place === "path" || place === usualPlace) && name === argument && !style && explode === undefined;
  return isUsual ? [] : [{ from: argument, in: place, name: name === argument ? undefined : name, style, explode }];
}

function inputSchemaOf(inputs: Described[]): JsonObject {
  const objectOf = (fields: Described[], nameOf: (field: Described) => string): JsonObject => {
    const required = fields.filter(
      ({ isRequired, fallback, value }) => isRequired && (fallback ?? value) === undefined,
    );
    // A GraphQL tool has no fixed values, so its schema allows just the one.
    const schemaOf = ({ schema, fallback, value }: Described): JsonObject =>
      value === undefined ? { ...schema, default: fallback } : { const: value, default: value };
    return {
      type: "object",
      properties: Object.fromEntries(fields.map((field) => [nameOf(field), schemaOf(field)])),
      required: required.length > 0 ? required.map(nameOf) : undefined,
      additionalProperties: false,
    };
  };
  const variables = inputs.filter((input) => input.in === "variable");
  const asked = inputs.filter((input) => input.in !== "variable" && input.value === undefined);
  if (variables.length > 0) {
    const schema = objectOf(variables, ({ name }) => name);
    const isRequired = schema.required !== undefined;
    asked.push({
      in: "variable",
      name: "",
      argument: "variables",
      schema,
      isRequired,
      fallback: isRequired ? undefined : {},
    });
  }
  return objectOf(asked, ({ argument }) => argument);
}
