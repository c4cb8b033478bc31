import { isDeepStrictEqual } from "node:util";
import { type PathSecret, splitAfterSecret } from "../../connections/path-secret.ts";
import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { Refusal } from "../../support/refusal.ts";
import { replaceSecretsInPath } from "../../support/secret-spotting.ts";
import { counted } from "../../support/text.ts";
import { splitUrl } from "../addresses.ts";
import {
  type Description,
  lazily,
  listIn,
  objectIn,
  type Operation,
  orLeftOut,
  type Request,
  textIn,
  toolMethodOf,
} from "../description.ts";
import { BOT_TOKEN_VARIABLE } from "../path-sign-in.ts";
import type { References } from "../references.ts";
import { SchemaReader } from "../schema/schema-reader.ts";
import { acceptHeaderOf, bodyOf } from "./body.ts";
import { inputsOf, parametersOf } from "./parameters.ts";
import { Security } from "./security.ts";

const METHODS = new Set(["get", "put", "post", "delete", "patch", "head", "options", "trace", "query"]);

/** Reads OpenAPI 2.0, 3.0 or 3.1. `location` is where it came from, against which a relative server is resolved. */
export function readOpenApi(document: JsonObject, references: References, location?: string): Description {
  const version = textIn(document.openapi ?? document.swagger);
  if (!/^[23](?:\.|$)/.test(version)) {
    throw new Refusal("invalid", `This is version "${version}" of OpenAPI. Toolbooth reads 2.0, 3.0 and 3.1.`);
  }
  const schemas = new SchemaReader(references);
  const security = new Security(document, references);
  const home = location?.startsWith("http") ? location : undefined;

  function operationOf(route: string, item: JsonObject, verb: string, own: JsonObject): Operation {
    const method = verb.toUpperCase();
    const parameters = orLeftOut(() => parametersOf([item, own], references));
    const declared = "reason" in parameters ? [] : parameters;
    const requestOf = (): Request => {
      const toolMethod = toolMethodOf(method);
      const notes: string[] = [];
      const wanted = declared.filter((parameter) => !security.isCredential(parameter, notes));
      const operation = { consumes: document.consumes, produces: document.produces, ...own };
      const body = bodyOf(method, operation, wanted, schemas, notes);
      const inputs = [
        ...inputsOf(route, wanted, schemas, notes),
        ...body.inputs,
        ...acceptHeaderOf(operation, schemas, notes),
      ];
      if (own.callbacks) notes.push("Its callbacks are not imported.");
      return { method: toolMethod, inputs, bodyType: body.type, notes };
    };
    const summary = textIn(own.summary ?? item.summary);
    const servers = serversOf([own, item, document], home).map(withoutPathSecret);
    const pathSecret = servers[0]?.pathSecret;
    return {
      id: textIn(own.operationId),
      method,
      // Another server's secret is not this sign-in's.
      servers: servers.filter((server) => isDeepStrictEqual(server.pathSecret, pathSecret)).map(({ url }) => url),
      // Some documents tell operations on one path apart by a query or a fragment.
      path: route.replace(/[?#].*/s, "").replace(/^(?=[^/])/, "/"),
      summary: own.deprecated === true ? `Deprecated: ${summary || method}` : summary,
      description: textIn(own.description),
      group: textIn(listIn(own.tags)[0]),
      signIn: security.signInOf(own, declared, pathSecret),
      pathSecret,
      request: "reason" in parameters ? () => parameters : lazily(requestOf),
    };
  }

  const paths = Object.entries({ ...objectIn(document.paths), ...objectIn(document["x-ms-paths"]) });
  const operations = paths.flatMap(([route, stated]): Operation[] => {
    if (route.startsWith("x-")) return [];
    const found = orLeftOut(() => ({ item: references.require(stated) }));
    if ("reason" in found) return [{ ...operationOf(route, {}, "any", {}), request: () => found }];
    return Object.entries(found.item).flatMap(([verb, value]) => {
      if (!METHODS.has(verb.toLowerCase()) || !isJsonObject(value)) return [];
      const own = orLeftOut(() => ({ operation: references.require(value) }));
      if ("reason" in own) return { ...operationOf(route, found.item, verb, {}), request: () => own };
      return operationOf(route, found.item, verb, own.operation);
    });
  });

  const webhooks = Object.keys(objectIn(document.webhooks ?? document["x-webhooks"])).length;
  return {
    format: `OpenAPI ${version.padEnd(2, ".").padEnd(3, "0").slice(0, 3)}`,
    title: textIn(objectIn(document.info).title),
    operations,
    schemas,
    notes: [
      ...security.notes,
      ...(webhooks > 0 ? [`${counted(webhooks, "webhook")} left out: the API sends those, and a tool cannot.`] : []),
    ],
  };
}

/** `holders` are the operation, its path and the document. The nearest that names servers decides. */
function serversOf(holders: JsonObject[], home: string | undefined): string[] {
  const stated = holders.map(({ servers }) => listIn(servers)).find((servers) => servers.length > 0);
  const { host, basePath, schemes, swagger } = holders.at(-1) ?? {};
  const scheme = listIn(schemes).includes("http") && !listIn(schemes).includes("https") ? "http" : "https";
  const origin = swagger && textIn(host) ? `${scheme}://${textIn(host).replace(/^\w+:\/\/|\/$/g, "")}` : "";
  const urls = stated?.map((server) => filled(objectIn(server))) ?? [
    origin + textIn(basePath).replace(/^(?=[^/])/, "/"),
  ];
  return urls.map((url) => {
    const whole = url.startsWith("//") ? `https:${url}` : url;
    const isRelative = !/^(?:[^/]+:\/\/|\{\{|[\w-]+[.:]\w)/.test(whole);
    const relative = whole.replace(/^\.?\/?/, "/");
    return (isRelative ? ((home && URL.parse(whole || "/", home)?.href) ?? relative) : whole).replace(/\/$/, "");
  });
}

function withoutPathSecret(url: string): { url: string; pathSecret?: PathSecret } {
  const { origin, path } = splitUrl(url);
  const split = orLeftOut(() =>
    splitAfterSecret(path, (text, replacementFor) =>
      replaceSecretsInPath(text, replacementFor).replace(BOT_TOKEN_VARIABLE, (variable) => replacementFor(variable)),
    ),
  );
  return "reason" in split ? { url } : { url: origin + split.rest, pathSecret: split.start };
}

function filled({ url, variables }: JsonObject): string {
  return textIn(url)
    .trim()
    .replaceAll(/\{\{?([^{}]+)\}\}?/g, (_, name: string) => {
      const variable = objectIn(objectIn(variables)[name]);
      return textIn(variable.default ?? listIn(variable.enum)[0] ?? `{{${name}}}`);
    });
}
