import { BASE_URL_ITSELF } from "../../egress/request.ts";
import { refuse } from "../../egress/request-error.ts";
import type { FieldValues } from "../../egress/url.ts";
import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { FORM_TYPE } from "../../support/media-types.ts";
import { PLACEHOLDER } from "../../support/text.ts";
import { pointerToPath } from "../schema/check-value.ts";
import { endpointOf, pathUnder, placeholdersIn } from "./endpoint.ts";
import { fieldsOf, headerTextOf, pathTextOf, textOf } from "./styles.ts";
import type { HttpConfig, Parameter } from "./tool-file.ts";

/** The options of `PolicyClient.request`. */
export interface RequestOptions {
  method: string;
  path: string | symbol;
  params: Record<string, FieldValues>;
  headers: Record<string, string>;
  data?: unknown;
}

/** The name of an unplaced argument is the agent's own, and so is a key even if it starts with a slash. */
type Placed = Parameter & { name: string; isUnplaced?: boolean };
type Field = [name: string, values: FieldValues];

export function wireNameOf({ name, from }: Parameter): string {
  return name ?? from ?? "";
}

/** The arguments that the endpoint, the headers or `parameters` give a place. */
export function placedArguments(config: HttpConfig): Set<string> {
  const { path, query } = endpointOf(config);
  const inPath = config.parameters.filter((parameter) => parameter.in === "path").map(wireNameOf);
  const templates = [...query.map(([, template]) => template), ...Object.values(config.headers)];
  return new Set([
    ...placeholdersIn(path).filter((name) => !inPath.includes(name)),
    ...templates.flatMap(placeholdersIn),
    ...config.parameters.flatMap(({ from }) => from ?? []),
  ]);
}

export function placeOfOthers({ method, body_type }: Pick<HttpConfig, "method" | "body_type">): "query" | "body" {
  return method === "GET" || method === "DELETE" || body_type === "none" ? "query" : "body";
}

/** Works out once what it can, and returns the function that turns arguments into a request. */
export function requestBuilder(config: HttpConfig): (input: JsonObject, baseUrl: string) => RequestOptions {
  const endpoint = endpointOf(config);
  const placed = placedArguments(config);
  const isForm = config.body_type === "form";
  // Fixed values come last, so that they win inside a body that the agent supplies.
  const parameters = config.parameters.toSorted((a, b) => Number(isFixed(a)) - Number(isFixed(b)));
  const fixedBody = parameters.find((each) => each.in === "whole_body" && isFixed(each))?.value;
  const isInFixedBody = (name: string): boolean =>
    placeOfOthers(config) === "body" && isJsonObject(fixedBody) && Object.hasOwn(fixedBody, name);

  return (input, baseUrl) => {
    const argument = (name: string): unknown => (Object.hasOwn(input, name) ? input[name] : undefined);
    const others = Object.entries(input).filter(([name]) => !placed.has(name) && !isInFixedBody(name));
    const values: Placed[] = [
      ...others.map(
        ([name, value]) => ({ in: placeOfOthers(config), name, value, from: name, isUnplaced: true }) as Placed,
      ),
      ...parameters.map((parameter) => {
        const value = parameter.from === undefined ? parameter.value : argument(parameter.from);
        return { ...parameter, name: wireNameOf(parameter), value } as Placed;
      }),
    ].filter(({ value }) => value !== undefined);
    const valuesIn = (place: Parameter["in"]): Placed[] => values.filter((value) => value.in === place);
    const filled = (templates: [string, string][]): [string, unknown][] =>
      templates
        .filter(([, template]) => placeholdersIn(template).every((name) => argument(name) !== undefined))
        .map(([name, template]) => [name, fill(template, argument)]);

    const path = pathUnder(baseUrl, endpoint) ?? refuse("the endpoint lies outside the connection's base URL.");
    const request: RequestOptions = {
      method: config.method,
      path:
        path.replaceAll(PLACEHOLDER, (_, name: string) => {
          const parameter = parameters.find((each) => each.in === "path" && wireNameOf(each) === name);
          const value = parameter ? valuesIn("path").find((each) => each.name === name)?.value : argument(name);
          return pathTextOf(name, value, parameter ?? {});
        }) || BASE_URL_ITSELF,
      params: asFields(endpointFields(filled(endpoint.query)), valuesIn("query")),
      headers: Object.fromEntries([
        ...filled(Object.entries(config.headers)).map(([name, value]) => [name, textOf(value)]),
        ...valuesIn("header").map((each) => [each.name, headerTextOf(each.value, each)]),
      ]),
    };

    const [whole] = valuesIn("whole_body");
    const hasBody = whole !== undefined || valuesIn("body").length > 0;
    const expectsBody = placeOfOthers(config) === "body" && !parameters.some((each) => each.in === "whole_body");
    if (!hasBody && !expectsBody) return request;
    if (!isForm) return { ...request, data: jsonBodyOf(whole, valuesIn("body")) };
    if (whole && !isJsonObject(whole.value)) refuse(`"${whole.name}" must be an object, since it is sent as a form.`);
    const wholeFields = Object.entries(whole?.value ?? {}).flatMap(([name, value]) => fieldsOf(name, value, {}));
    const isTyped = Object.keys(request.headers).some((name) => name.toLowerCase() === "content-type");
    if (!isTyped) request.headers["content-type"] = FORM_TYPE;
    return { ...request, data: asFields(wholeFields, valuesIn("body")) };
  };
}

function isFixed({ from }: Parameter): boolean {
  return from === undefined;
}

/** A placeholder that stands alone keeps its argument's type, so that a list is still a list. */
function fill(template: string, argument: (name: string) => unknown): unknown {
  const [first = ""] = placeholdersIn(template);
  if (first !== "" && template === `{${first}}`) return argument(first);
  return template.replaceAll(PLACEHOLDER, (_, name: string) => textOf(argument(name)));
}

/** The endpoint's own query may repeat a name. */
function endpointFields(pairs: [string, unknown][]): Field[] {
  const fields = pairs.flatMap(([name, value]) => fieldsOf(name, value, {}));
  return Array.from(
    Map.groupBy(fields, ([name]) => name),
    ([name, group]) => [name, group.flatMap(([, values]) => values as string | string[])],
  );
}

/**
 * A fixed value takes the place of any other of its name. Otherwise two values for one name are refused: an agent's
 * key would stand beside, or in place of, one that the tool sets.
 */
function asFields(first: Field[], values: Placed[]): Record<string, FieldValues> {
  const fieldsIn = (some: Placed[]): Field[] => some.flatMap((each) => fieldsOf(each.name, each.value, each));
  const fixed = fieldsIn(values.filter(isFixed));
  const others = [...first, ...fieldsIn(values.filter((each) => !isFixed(each)))].filter(
    ([name]) => !fixed.some(([taken]) => name === taken || name.startsWith(`${taken}[`)),
  );
  const fields = new Map<string, FieldValues>();
  for (const [name, value] of [...others, ...fixed]) {
    if (fields.has(name)) refuse(`two values would be sent as "${name}".`);
    fields.set(name, value);
  }
  return Object.fromEntries(fields);
}

function jsonBodyOf(whole: Placed | undefined, values: Placed[]): unknown {
  return values.reduce<unknown>(
    (body, { name, value, style, isUnplaced }) => {
      const path = !isUnplaced && name.startsWith("/") ? pointerToPath(name) : [name];
      return withValueAt(body, path, style === "json" ? JSON.stringify(value) : value);
    },
    whole ? whole.value : {},
  );
}

function withValueAt(holder: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (holder !== undefined && !isJsonObject(holder)) refuse(`the body needs an object where "${key}" goes.`);
  const child = holder && Object.hasOwn(holder, key) ? holder[key] : undefined;
  return { ...holder, [key]: withValueAt(child, rest, value) };
}
