import type { Advice } from "../advice/advice.ts";
import {
  adviseOnBody,
  adviseOnPageSize,
  type Argument,
  fieldOf,
  isPageSize,
  keysOf,
  listedFieldsOf,
  picksFields,
  wholeInput,
} from "../advice/arguments.ts";
import { adviseOnDefinition } from "../advice/definition.ts";
import { hasType } from "../advice/guards.ts";
import { adviseOnQuery, type Language, languageOf } from "../advice/queries.ts";
import { ONE_SEGMENT, Reach } from "../advice/reach.ts";
import { PLACEHOLDER } from "../../support/text.ts";
import type { SchemaFault } from "../schema/check-schema.ts";
import type { Definition } from "../tool.ts";
import type { Home } from "../tool-kind.ts";
import { endpointOf, pathUnder, placeholdersIn } from "./endpoint.ts";
import { placedArguments, placeOfOthers, wireNameOf } from "./place-values.ts";
import type { HttpConfig, Parameter } from "./tool-file.ts";

/** A field of the query or the body, as fixed text and arguments. */
interface Field {
  place: Parameter["in"];
  key: string;
  pieces: (string | Argument)[];
}

const WHOLE_REPLY =
  'The agent gets the whole reply, with every field that the API has or adds. Pick some with "result", such as {id: id, name: name}.';

/** Advice on an HTTP or GraphQL tool whose schema is valid. Paths start at the top of the file. */
export function adviseOnFile(config: HttpConfig, definition: Definition, home: Home | undefined): Advice[] {
  const { path } = endpointOf(config);
  const input = wholeInput(definition.inputSchema);
  const fields = fieldsOf(config, input);
  const inPath = [
    ...placeholdersIn(path),
    ...config.parameters.flatMap((each) => (each.in === "path" && each.from) || []),
  ];
  const onArguments =
    config.method === "GRAPHQL" ? adviseOnVariables(input) : adviseOnFields(config, fields, input, home);
  const isPicked =
    Boolean(config.result) || fields.some(({ key, pieces }) => picksFields(key) && pieces.every(isFixed));
  // A DELETE mostly answers with nothing, and a GraphQL document picks its own fields.
  const returnsRecords = config.method !== "DELETE" && config.method !== "GRAPHQL";
  const shape = shapeOf(config, home);
  const refusal = shape === null ? undefined : new Reach(home).refusalOf(wireMethodOf(config), shape);
  return [
    ...adviseOnDefinition(definition, home?.tool_prefix, inPath).map((advice) => ({
      ...advice,
      path: advice.path.with(0, advice.path[0] === "inputSchema" ? "input_schema" : (advice.path[0] ?? "")),
    })),
    ...onArguments.map((advice) => ({ ...advice, path: ["input_schema", ...advice.path] })),
    ...(returnsRecords && !isPicked ? [{ path: ["config", "method"], message: WHOLE_REPLY }] : []),
    ...(refusal ? [{ path: ["config", "endpoint"], message: `Every call would be refused: ${refusal}` }] : []),
  ];
}

/** What the connection's policy says of the endpoint. */
export function describeEndpoint(config: HttpConfig, home: Home | undefined): SchemaFault[] {
  const shape = shapeOf(config, home);
  return shape === null ? [] : [{ path: ["config", "endpoint"], message: new Reach(home).describe(shape) }];
}

/** Null with no connection, or where a problem already says that the endpoint is wrong. */
function shapeOf(config: HttpConfig, home: Home | undefined): string | null {
  const shape = home && pathUnder(home.base_url, endpointOf(config))?.replaceAll(PLACEHOLDER, ONE_SEGMENT);
  return shape === undefined || new Reach().refusalOf("GET", shape) ? null : shape;
}

function wireMethodOf({ method }: HttpConfig): string {
  return method === "GRAPHQL" ? "POST" : method;
}

function isFixed(piece: string | Argument): piece is string {
  return typeof piece === "string";
}

function fieldsOf(config: HttpConfig, input: Argument): Field[] {
  const argument = (name: string): string | Argument => fieldOf(input, name) ?? "";
  const placed = placedArguments(config);
  return [
    ...endpointOf(config).query.map(([key, template]) => ({
      place: "query" as const,
      key,
      pieces: template.split(PLACEHOLDER).map((piece, index) => (index % 2 === 0 ? piece : argument(piece))),
    })),
    ...config.parameters.map((parameter) => ({
      place: parameter.in,
      key: wireNameOf(parameter),
      pieces: parameter.from === undefined ? [] : [argument(parameter.from)],
    })),
    ...keysOf(input)
      .filter((key) => !placed.has(key))
      .map((key) => ({ place: placeOfOthers(config), key, pieces: [argument(key)] })),
  ];
}

function adviseOnFields(config: HttpConfig, fields: Field[], input: Argument, home: Home | undefined): Advice[] {
  const { path } = endpointOf(config);
  const onFields = fields.flatMap(({ place, key, pieces }) => {
    const language = languageOf({ provider: home?.provider, path, key, text: pieces.filter(isFixed).join("") });
    return pieces.flatMap((piece, index): Advice[] => {
      if (isFixed(piece) || place === "path" || place === "header") return [];
      if (place === "whole_body") return adviseOnBody(piece);
      if (isPageSize(key) && (place === "query" || /search|query/i.test(path))) return adviseOnPageSize(piece);
      return language ? adviseOnQueryField(piece, language, pieces.slice(0, index).filter(isFixed).join("")) : [];
    });
  });
  const inBody = fields.filter(({ place }) => place === "body").map(({ pieces: [piece] }) => piece ?? "");
  return [...(placeOfOthers(config) === "body" ? adviseOnBody(input) : []), ...adviseOnWrapped(inBody), ...onFields];
}

function adviseOnQueryField(argument: Argument, language: Language, before: string): Advice[] {
  const risk = adviseOnQuery(argument, language, before);
  const remedy = `Give it an enum or a strict pattern${language.builder ? `, or use ${language.builder} in a code tool` : ""}.`;
  return risk ? [{ path: argument.path, message: `${risk} ${remedy}` }] : [];
}

/** Many APIs wrap a record in one key, as in `{ ticket: … }`. What that holds is the body in all but name. */
function adviseOnWrapped([only, second]: (string | Argument)[]): Advice[] {
  const isRecord = only !== undefined && second === undefined && !isFixed(only) && hasType(only.schema, "object");
  return isRecord ? adviseOnBody(only) : [];
}

function adviseOnVariables(input: Argument): Advice[] {
  const holder = (keysOf(input).includes("variables") && fieldOf(input, "variables")) || input;
  const onEach = keysOf(holder).flatMap((key) => {
    const variable = fieldOf(holder, key);
    if (!variable) return [];
    if (isPageSize(key) || key === "first" || key === "last") return adviseOnPageSize(variable);
    const language = languageOf({ provider: undefined, path: "", key, text: "" });
    return language ? adviseOnQueryField(variable, language, "") : [];
  });
  return [...adviseOnWrapped(listedFieldsOf(holder)), ...onEach];
}
