import { checkHeaders } from "../../egress/headers.ts";
import { buildUrl } from "../../egress/url.ts";
import { CUSTOM_API } from "../../providers/custom-api.ts";
import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { refusalIn } from "../advice/reach.ts";
import { PLACEHOLDER } from "../../support/text.ts";
import type { SchemaFault } from "../schema/check-schema.ts";
import type { Home } from "../tool-kind.ts";
import { endpointOf, pathUnder, placeholdersIn } from "./endpoint.ts";
import { placedArguments, placeOfOthers, wireNameOf } from "./place-values.ts";
import { type HttpConfig, type Parameter, STYLES_BY_PLACE } from "./tool-file.ts";

const at = (path: (string | number)[], message: string): SchemaFault => ({
  path: ["config", ...path.map(String)],
  message,
});

/** Finds what would make every call fail, or send a value elsewhere than its author thinks. */
export function checkConfig(config: HttpConfig, inputSchema: JsonObject, home: Home | undefined): SchemaFault[] {
  const declared = Object.keys(isJsonObject(inputSchema.properties) ? inputSchema.properties : {});
  const undeclared = [...placedArguments(config)].filter((name) => !declared.includes(name));
  return [
    ...endpointFaults(config, home),
    ...refusalOf(["headers"], () => checkHeaders(config.headers, [], CUSTOM_API.policy)),
    ...undeclared.map((name) => {
      const index = config.parameters.findIndex(({ from }) => from === name);
      return at(index < 0 ? ["endpoint"] : ["parameters", index], `Add "${name}" to the properties of input_schema.`);
    }),
    ...config.parameters.flatMap((parameter, index) => {
      const message = parameterFault(parameter, config);
      return message ? at(["parameters", index], message) : [];
    }),
    ...(config.method === "GRAPHQL" ? [] : clashes(config, declared)),
  ];
}

function endpointFaults(config: HttpConfig, home: Home | undefined): SchemaFault[] {
  const endpoint = endpointOf(config);
  const field = [config.base_url ? "base_url" : "endpoint"];
  if ((config.base_url && endpoint.origin === "") || (endpoint.origin !== "" && !URL.canParse(endpoint.origin))) {
    return [at(field, "Write a whole address, such as https://api.example.com/v1.")];
  }
  if (/[{}]/.test(endpoint.origin)) return [at(field, "An argument cannot choose the host.")];
  if (home && pathUnder(home.base_url, endpoint) === null) {
    return [at(field, `It must lie within the connection's base URL, ${home.base_url}.`)];
  }
  const path = endpoint.path.replaceAll(PLACEHOLDER, "x");
  if (/[{}]/.test(path)) return [at(["endpoint"], "Write a placeholder as {name}, with letters, digits, _, . or -.")];
  return refusalOf(["endpoint"], () => buildUrl(new URL("https://example.com"), path, ""));
}

function parameterFault(parameter: Parameter, config: HttpConfig): string | undefined {
  const { from, value, in: place, style } = parameter;
  const name = wireNameOf(parameter);
  const styles: readonly string[] = place === "body" && config.body_type === "json" ? ["json"] : STYLES_BY_PLACE[place];
  if ((from === undefined) === (value === undefined))
    return 'Give either "from", an argument, or "value", a fixed value.';
  if (name === "" && place !== "whole_body") return 'A fixed value needs a "name".';
  if (style && !styles.includes(style)) return `The styles here are: ${styles.join(", ") || "none"}.`;
  if (place === "path" && !placeholdersIn(endpointOf(config).path).includes(name))
    return `The endpoint has no {${name}}.`;
  if (place.endsWith("body") && (config.method === "GET" || config.method === "GRAPHQL")) {
    return `A ${config.method} tool has no body of its own.`;
  }
  return place === "header"
    ? refusalOf([], () => checkHeaders({ [name]: "" }, [], CUSTOM_API.policy))[0]?.message
    : undefined;
}

function clashes(config: HttpConfig, declared: string[]): SchemaFault[] {
  const placed = placedArguments(config);
  const slotOf = (place: string, name: string): string =>
    place === "whole_body"
      ? "the whole body"
      : `the ${place} as "${place === "header" ? name.toLowerCase() : name.replace(/^\/(?=[^/]*$)/, "")}"`;
  const taken = new Set([
    ...Object.keys(config.headers).map((name) => slotOf("header", name)),
    ...endpointOf(config).query.map(([name]) => slotOf("query", name)),
  ]);
  const claims = [
    ...config.parameters.map((parameter, index) => ({
      slot: slotOf(parameter.in, wireNameOf(parameter)),
      path: ["config", "parameters", `${index}`],
    })),
    ...declared
      .filter((name) => !placed.has(name))
      .map((name) => ({ slot: slotOf(placeOfOthers(config), name), path: ["input_schema", "properties", name] })),
  ];
  return claims.flatMap(({ slot, path }) => {
    const isTaken = taken.has(slot);
    taken.add(slot);
    return isTaken ? { path, message: `Another value already goes to ${slot}. Rename or remove one.` } : [];
  });
}

function refusalOf(path: string[], check: () => unknown): SchemaFault[] {
  const rule = refusalIn(check);
  return rule === undefined ? [] : [at(path, `Every call would be refused: ${rule}`)];
}
