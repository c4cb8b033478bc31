import type { Pairs } from "../../connections/sign-in-for.ts";
import type { JsonObject } from "../../support/json.ts";
import { JSON_TYPE } from "../../support/media-types.ts";
import { looksSecret } from "../../support/secret-spotting.ts";
import type { SecretOverride } from "../../tools/http/request-values.ts";
import { GET_SENDS_NO_BODY, reasonAgainstBody } from "../body.ts";
import { type Description, listIn, objectIn, type Operation, textIn } from "../description.ts";
import { SchemaReader } from "../schema/schema-reader.ts";
import { isSecretName } from "./credentials.ts";
import { VARIABLE } from "./examples.ts";
import { credentialsOf, listAuthSecrets } from "./postman-auth.ts";
import { scriptNotesOf, settingNotesOf } from "./postman-settings.ts";
import { operationOf, type Recorded } from "./recorded.ts";

/** A variable's value may name other variables. */
const MAX_VARIABLE_ROUNDS = 4;
const MAX_FILLED_GROWTH = 256 * 1024;
/** Any other variable in a path is an argument, whatever sample value the collection has for it. */
const PART_OF_ADDRESS = /\{\{[^{}]*(?:version|path|prefix)\}\}/gi;

/** What a folder hands down. */
interface Scope {
  folders: string[];
  auth: JsonObject;
  variables: Map<string, { value: string; isSecret: boolean }>;
  behavior: JsonObject;
  scriptNotes: string[];
}

/** Reads a collection of version 2.0 or 2.1. Its scripts are never run. */
export function readPostman(collection: JsonObject, secretOverride?: SecretOverride): Description {
  const credentials: string[][] = [];
  const operationsIn = (item: JsonObject, outer: Scope): Operation[] => {
    const scope = scopeOf(item, outer);
    credentials.push(listDeclaredSecrets(item, scope));
    if (!Array.isArray(item.item)) {
      if (!item.request) return [];
      const request = typeof item.request === "string" ? { url: item.request } : objectIn(item.request);
      const name = textIn(item.name);
      const description = descriptionOf(request) || descriptionOf(item);
      // An unnamed request is called by its URL, which may hold a secret.
      const title = /:\/\/|\?.*=/.test(name) ? "" : name;
      return [
        operationOf(
          recordedOf(request, scope),
          {
            id: title,
            summary: title,
            description,
            group: scope.folders.join(" / "),
          },
          secretOverride,
        ),
      ];
    }
    const folders = item === collection ? [] : [...scope.folders, textIn(item.name)];
    return item.item.flatMap((child) => operationsIn(objectIn(child), { ...scope, folders }));
  };
  return {
    format: "Postman",
    title: textIn(objectIn(collection.info).name),
    operations: operationsIn(collection, {
      folders: [],
      auth: {},
      variables: new Map(),
      behavior: {},
      scriptNotes: [],
    }),
    schemas: new SchemaReader(),
    credentials: credentials.flat(),
    notes: [],
  };
}

function scopeOf({ auth, variable, event, request, protocolProfileBehavior }: JsonObject, outer: Scope): Scope {
  const own = enabledIn(variable).flatMap(({ key, id, value, type }) => {
    const [name, text] = [textIn(key ?? id), textIn(value)];
    return text === ""
      ? []
      : [[name, { value: text, isSecret: type === "secret" || looksSecret(name, text) }] as const];
  });
  const stated = objectIn(objectIn(request).auth ?? auth);
  return {
    ...outer,
    auth: stated.type && stated.type !== "inherit" ? stated : outer.auth,
    variables: own.length > 0 ? new Map([...outer.variables, ...own]) : outer.variables,
    behavior: { ...outer.behavior, ...objectIn(protocolProfileBehavior) },
    scriptNotes: [...new Set([...outer.scriptNotes, ...scriptNotesOf(enabledIn(event))])],
  };
}

function fillVariables(value: unknown, { variables }: Scope, includesSecrets: boolean): string {
  let text = textIn(value);
  let remainingGrowth = MAX_FILLED_GROWTH;
  for (let round = 0; round < MAX_VARIABLE_ROUNDS; round += 1) {
    text = text.replaceAll(VARIABLE, (whole, name: string) => {
      const variable = variables.get(name);
      if (!variable || (variable.isSecret && !includesSecrets)) return whole;
      remainingGrowth -= variable.value.length;
      return remainingGrowth < 0 ? whole : variable.value;
    });
  }
  return text;
}

/** The secrets of the `auth` and the variables that `item` itself declares. */
function listDeclaredSecrets({ auth, request, variable }: JsonObject, scope: Scope): string[] {
  const variables = enabledIn(variable).flatMap(({ key, id }) => scope.variables.get(textIn(key ?? id)) ?? []);
  return [
    ...listAuthSecrets(objectIn(objectIn(request).auth ?? auth), (value) => fillVariables(value, scope, true)),
    ...variables.filter(({ isSecret }) => isSecret).map(({ value }) => value),
  ];
}

function recordedOf(request: JsonObject, scope: Scope): Recorded {
  const fill = (value: unknown): string => fillVariables(value, scope, false);
  const reveal = (value: unknown): string => fillVariables(value, scope, true);
  const pairsOf = (entries: JsonObject[]): Pairs => entries.map(({ key, value }) => [fill(key), fill(value)]);
  // A field that is switched off is still one that the API takes.
  const fieldsOf = (entries: unknown): Pairs => {
    const enabled = enabledIn(entries);
    const keys = new Set(enabled.map(({ key }) => key));
    const others = listIn(entries)
      .map(objectIn)
      .filter((entry) => !keys.has(entry.key));
    const optional = pairsOf(others).filter(([name]) => !isSecretName(name));
    return [...pairsOf(enabled), ...new Map(optional.map(([name]) => [name, "<string>"]))];
  };

  const url = typeof request.url === "string" ? { raw: request.url } : objectIn(request.url);
  const { start, rest } = addressOf(url);
  const base = fill(start);
  const notes = [...scope.scriptNotes, ...settingNotesOf(request, scope.behavior)];
  const body = objectIn(request.body);
  const described = [url.variable, url.query, body.urlencoded].flatMap(listIn).map(objectIn);
  const headers: Pairs =
    typeof request.header === "string"
      ? Array.from(fill(request.header).matchAll(/^([^:\n]+):(.*)$/gm), ([, name = "", value = ""]) => [
          name.trim(),
          value.trim(),
        ])
      : pairsOf(enabledIn(request.header)).filter(([name]) => name !== "");
  const method = textIn(request.method).toUpperCase() || "GET";
  const recorded: Recorded = {
    method,
    url:
      base.replace(/\/$/, "") +
      rest
        .replace(/\?.*/s, (search) => (Array.isArray(url.query) ? "" : fill(search)))
        .replaceAll(PART_OF_ADDRESS, fill),
    base,
    headers,
    query: fieldsOf(url.query),
    disabledQueryNames: new Set(fieldsOf(url.query).map(([name]) => name)).difference(
      new Set(pairsOf(enabledIn(url.query)).map(([name]) => name)),
    ),
    credentials: credentialsOf(scope.auth, reveal, notes),
    reveal,
    isLiteral: false,
    descriptions: new Map(described.map((entry) => [textIn(entry.key), descriptionOf(entry)])),
    notes,
  };

  if (body.disabled === true) return recorded;
  // Postman keeps a body when the method is changed, so a GET's is often a leftover, and the tool is of use without it.
  if (method === "GET" && body.mode !== "graphql") {
    const content = body[textIn(body.mode)];
    const hasContent = textIn(objectIn(content).src ?? content).trim() !== "" || enabledIn(content).length > 0;
    return hasContent ? { ...recorded, notes: [...notes, GET_SENDS_NO_BODY] } : recorded;
  }
  if (body.mode === "urlencoded") return { ...recorded, body: { fields: fieldsOf(body.urlencoded) } };
  if (body.mode === "file") return { ...recorded, whyNot: reasonAgainstBody("a file") };
  if (body.mode === "formdata" && enabledIn(body.formdata).length > 0)
    return { ...recorded, whyNot: reasonAgainstBody("multipart/form-data") };
  if (body.mode === "graphql") {
    const { query, variables } = objectIn(body.graphql);
    return {
      ...recorded,
      body: {
        graphql: fill(query),
        variables: typeof variables === "string" ? fill(variables) : JSON.stringify(variables ?? {}),
      },
    };
  }
  const language = objectIn(objectIn(body.options).raw).language;
  const implied: Pairs = language === "json" ? [["Content-Type", JSON_TYPE]] : [];
  const hasType = headers.some(([name]) => name.toLowerCase() === "content-type");
  return {
    ...recorded,
    headers: hasType ? headers : [...headers, ...implied],
    body: { text: body.mode === "raw" ? fill(body.raw) : "" },
  };
}

/** `start` is the scheme and the host, either of which may be a variable that also holds a base path. */
function addressOf({ raw, protocol, host, port, path }: JsonObject): { start: string; rest: string } {
  const joined = (parts: unknown, joint: string): string =>
    [parts]
      .flat()
      .map((part) => textIn(objectIn(part).value ?? part))
      .join(joint);
  const whole =
    textIn(raw).trim() ||
    `${protocol ? `${textIn(protocol)}://` : ""}${joined(host, ".")}${port ? `:${textIn(port)}` : ""}/${joined(path, "/").replace(/^\//, "")}`;
  const [, start = "", rest = ""] = /^(\{\{[^{}]*\}\}(?=\w)|(?:[^/?#]*:\/\/)?[^/?#]*)(.*)$/s.exec(whole) ?? [];
  return { start, rest: rest.replace(/^(?=\w)/, "/") };
}

function enabledIn(entries: unknown): JsonObject[] {
  return listIn(entries)
    .map(objectIn)
    .filter(({ disabled }) => disabled !== true);
}

function descriptionOf({ description }: JsonObject): string {
  return textIn(objectIn(description).content ?? description);
}
