import type { Pairs } from "../../connections/sign-in-for.ts";
import { isJsonObject } from "../../support/json.ts";
import { FORM_TYPE, isJsonMediaType, mediaTypeOf } from "../../support/media-types.ts";
import { clip } from "../../support/text.ts";
import { isPlainJson, spreadBody, unsendableBody } from "../body.ts";
import { type Input, leaveOut, objectIn, type Request, textIn } from "../description.ts";
import { readDocument, type RecordedDocument } from "../graphql/recorded-document.ts";
import { holdsSecret } from "../prose.ts";
import { SchemaReader } from "../schema/schema-reader.ts";
import { isStandIn, parseExample, schemaLike } from "./examples.ts";
import type { Recorded } from "./recorded.ts";

interface Body {
  type: Request["bodyType"];
  inputs: Input[];
  document?: RecordedDocument;
}

const SENT_AS_JSON_POST = "It is sent as a POST of JSON, as every GraphQL tool is.";

/**
 * The fields of a query or a form. A read keeps its values as defaults. A write requires them all, so that it neither
 * writes a sample nor omits a filter by accident. Only the fields of a collection's form are optional.
 */
export function fieldInputsOf(
  place: "query" | "body",
  fields: Pairs,
  { isLiteral, method, descriptions, disabledQueryNames }: Recorded,
): Input[] {
  return Array.from(
    Map.groupBy(
      fields.filter(([name]) => name !== ""),
      ([name]) => name,
    ),
    ([name, pairs]) => {
      const values = pairs.map(([, value]) => value);
      const example = values.length > 1 || name.endsWith("[]") ? values : values[0];
      const isKnown = !values.some((value) => isStandIn(value) || holdsSecret(value, name));
      const isKept = isKnown && (method === "GET" || (place === "query" && /^(?:api[-_]?)?version$/i.test(name)));
      // Generated collections enable every optional parameter, with a type such as `<string>` as its value.
      const isOptionalFilter = method === "GET" && values.every((value) => /^<[^<>]*>$/.test(value));
      const isSavedQuery = place === "query" && !disabledQueryNames?.has(name) && !isOptionalFilter;
      const isRequired = (isLiteral || isSavedQuery) && !isKept;
      const description = descriptions?.get(name);
      return {
        in: place,
        name,
        // An empty list would omit the field.
        schema: { ...schemaLike(example), ...(isRequired && Array.isArray(example) && { minItems: 1 }) },
        description,
        isRequired,
        fallback: isKept ? example : undefined,
      };
    },
  );
}

/** The strings in a body, each with the name of its field. */
export function listBodyFields({ body }: Recorded): Pairs {
  if (!body) return [];
  if ("fields" in body) return body.fields;
  const text = "text" in body ? body.text : body.variables;
  if (!/^\s*[{[]/.test(text)) return [...new URLSearchParams(text)];
  const listStrings = (name: string, value: unknown): Pairs => {
    if (typeof value === "string") return [[name, value]];
    if (Array.isArray(value)) return value.flatMap((item) => listStrings(name, item));
    return Object.entries(objectIn(value)).flatMap(([key, child]) => listStrings(key, child));
  };
  const json = parseExample(text);
  const { query, variables } = objectIn(json);
  const isGraphQl = typeof query === "string" && query.includes("{");
  return listStrings("body", isGraphQl ? variables : json);
}

export function bodyInputsOf(recorded: Recorded, notes: string[]): Body {
  const { body, headers, method } = recorded;
  if (!body || ("text" in body && body.text.trim() === "")) return { type: "none", inputs: [] };
  if ("graphql" in body) {
    if (method !== "POST") notes.push(SENT_AS_JSON_POST);
    return (
      graphQlBody(body.graphql, "", parseExample(body.variables), notes) ??
      leaveOut("Its GraphQL document cannot be read.")
    );
  }
  if (method === "GET") leaveOut("It is a GET with a body, which a tool cannot send.");
  if ("fields" in body) return formBody(body.fields, recorded, notes);

  const stated = headers.findLast(([name]) => name.toLowerCase() === "content-type")?.[1];
  const type = mediaTypeOf(stated ?? FORM_TYPE) ?? FORM_TYPE;
  if (type === "application/graphql") {
    notes.push(SENT_AS_JSON_POST);
    return graphQlBody(body.text, "", {}, notes) ?? unsendableBody(type);
  }
  const isJsonType = isJsonMediaType(type);
  const mayBeJson = isJsonType || ((type === FORM_TYPE || type === "text/plain") && /^\s*[{[]/.test(body.text));
  const example = mayBeJson ? parseExample(body.text) : undefined;
  if (example === undefined) {
    if (mayBeJson) leaveOut("Its body is not valid JSON.");
    const isForm = type === FORM_TYPE && /^[^<=]+=/.test(body.text);
    return isForm
      ? formBody([...new URLSearchParams(body.text)], recorded, notes)
      : unsendableBody(type === FORM_TYPE ? "plain text" : type);
  }
  const { query, operationName, variables, ...beside } = objectIn(example);
  const graphql = typeof query === "string" && graphQlBody(query, textIn(operationName), variables, notes);
  if (graphql) {
    const others = clip(Object.keys(beside).join(", "), 300);
    if (method !== "POST") notes.push(SENT_AS_JSON_POST);
    if (others) notes.push(`Fields beside its GraphQL document are left out: ${others}.`);
    return graphql;
  }

  if (!isJsonType) notes.push("Its body is sent as application/json, which the source does not say.");
  noteSecretsIn(example, "", notes);
  const required =
    recorded.isLiteral && isJsonObject(example) ? Object.keys(example).filter((name) => example[name] !== null) : [];
  const inputs = spreadBody({ schema: { ...schemaLike(example), required }, isRequired: true }, new SchemaReader());
  const ownType: Input[] =
    isJsonType && !isPlainJson(stated ?? "") ? [{ in: "header", name: "Content-Type", value: stated }] : [];
  return { type: "json", inputs: [...inputs, ...ownType] };
}

function formBody(fields: Pairs, recorded: Recorded, notes: string[]): Body {
  noteSecretsIn(Object.fromEntries(fields), "", notes);
  return { type: "form", inputs: fieldInputsOf("body", fields, recorded) };
}

function graphQlBody(query: string, operationName: string, variables: unknown, notes: string[]): Body | null {
  const document = readDocument(query, operationName, objectIn(variables));
  if (!document) return null;
  notes.push(...document.secretNames.map(secretNote));
  noteSecretsIn(variables, "", notes);
  return { type: "none", inputs: document.inputs, document };
}

function secretNote(name: string): string {
  return `The value of "${name}" looks like a secret, and is not kept. A connection cannot put one in a body.`;
}

function noteSecretsIn(value: unknown, name: string, notes: string[]): void {
  if (typeof value === "string" && holdsSecret(value, name)) notes.push(secretNote(name));
  if (typeof value !== "object" || value === null) return;
  for (const [key, child] of Object.entries(value)) noteSecretsIn(child, Array.isArray(value) ? name : key, notes);
}
