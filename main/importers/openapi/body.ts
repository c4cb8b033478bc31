import type { JsonObject } from "../../support/json.ts";
import { FORM_TYPE, isJsonMediaType, JSON_TYPE, mediaTypeOf } from "../../support/media-types.ts";
import { type Input, leaveOut, listIn, objectIn, orLeftOut, type Request, textIn } from "../description.ts";
import type { SchemaReader } from "../schema/schema-reader.ts";
import { GET_SENDS_NO_BODY, isPlainJson, spreadBody, unsendableBody } from "../body.ts";
import { inputOf } from "./parameters.ts";

interface Body {
  type: Request["bodyType"];
  inputs: Input[];
}

const NO_BODY: Body = { type: "none", inputs: [] };

export function bodyOf(
  method: string,
  operation: JsonObject,
  parameters: JsonObject[],
  reader: SchemaReader,
  notes: string[],
): Body {
  const consumes = listIn(operation.consumes).map(textIn);
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  if (fields.length > 0) return formOf(method, fields, consumes, reader, notes);

  const parameter = parameters.find((each) => each.in === "body");
  const body = parameter ?? reader.references.require(operation.requestBody);
  const offers = parameter
    ? (consumes.length > 0 ? consumes : [JSON_TYPE]).map((type): [string, unknown] => [type, parameter])
    : Object.entries(objectIn(body.content));
  if (offers.length === 0) return NO_BODY;
  if (method === "GET") {
    if (offers.every(([, each]) => spreadBody({ schema: objectIn(each).schema }, reader).length === 0)) return NO_BODY;
    if (body.required === true) leaveOut("It is a GET that needs a body, which a tool cannot send.");
    notes.push(GET_SENDS_NO_BODY);
    return NO_BODY;
  }

  const [mediaType, offer] =
    offers.find(([type]) => isPlainJson(type)) ??
    offers.find(([type]) => mediaTypeOf(type) === JSON_TYPE) ??
    offers.find(([type]) => isJsonMediaType(type)) ??
    offers.find(([type]) => mediaTypeOf(type) === FORM_TYPE) ??
    offers.find(([type]) => /^(?:\*|application)\/\*/.test(type)) ??
    unsendableBody(offers[0]?.[0] ?? "");
  const { schema, encoding } = objectIn(offer);
  const { keywords, types } = reader.read(schema);
  if (keywords.format === "binary") unsendableBody("a file");
  const inputs = spreadBody(
    { schema, description: textIn(body.description), isRequired: body.required === true },
    reader,
    notes,
  );
  if (mediaTypeOf(mediaType) === FORM_TYPE) {
    if (types.length > 0 && !types.includes("object")) unsendableBody("a form without named fields");
    return { type: "form", inputs: inputs.map((input) => encoded(input, objectIn(encoding), reader, notes)) };
  }
  const isUsual = isPlainJson(mediaType) || mediaType.includes("*");
  return {
    type: "json",
    inputs: isUsual ? inputs : [...inputs, { in: "header", name: "Content-Type", value: mediaType }],
  };
}

/** The form of OpenAPI 2.0, whose fields are parameters. */
function formOf(method: string, fields: JsonObject[], consumes: string[], reader: SchemaReader, notes: string[]): Body {
  const types = consumes.map(mediaTypeOf);
  if (types.includes("multipart/form-data") && !types.includes(FORM_TYPE)) unsendableBody("multipart/form-data");
  for (const { name, required } of fields.filter(({ type }) => type === "file")) {
    if (required === true) unsendableBody("a file");
    notes.push(`The field "${textIn(name)}" is left out: it is a file.`);
  }
  if (method === "GET") notes.push("Its form's fields go to the query: a GET sends no body.");
  const inputs = fields
    .filter(({ type }) => type !== "file")
    .map((field) => inputOf(field, method === "GET" ? "query" : "body", reader, notes));
  return { type: method === "GET" ? "none" : "form", inputs };
}

/** Unless a field is given a style, OpenAPI sends an object in a form as JSON text. */
function encoded(input: Input, encodings: JsonObject, reader: SchemaReader, notes: string[]): Input {
  if (input.in !== "body") return input;
  const { style, explode, allowReserved, contentType } = objectIn(encodings[input.name]);
  const isJson = contentType
    ? textIn(contentType).includes("json")
    : reader.read(input.schema).types.includes("object");
  if (style === undefined && explode === undefined && isJson) return { ...input, style: "json" };
  const styled = inputOf(
    { name: input.name, schema: input.schema, style, explode, allowReserved },
    "body",
    reader,
    notes,
  );
  return { ...input, style: styled.style, explode: styled.explode };
}

/** Tools ask for plain JSON, so an operation that never answers with that needs another `Accept`. */
export function acceptHeaderOf({ responses, produces }: JsonObject, reader: SchemaReader, notes: string[]): Input[] {
  const offered = Object.entries(objectIn(responses))
    .filter(([status]) => status.startsWith("2"))
    .flatMap(([, response]) => {
      const types = orLeftOut(() => Object.keys(objectIn(reader.references.require(response).content)));
      return "reason" in types ? [] : types;
    })
    .concat(listIn(produces).map(textIn));
  if (offered.length === 0 || offered.some((type) => isPlainJson(type) || type.startsWith("*"))) return [];
  const readable = offered.find(isJsonMediaType) ?? offered.find((type) => /^text\/|xml|yaml|json|jwt/.test(type));
  if (!readable) notes.push(`It answers with ${offered[0]}, which an agent gets as text.`);
  return [{ in: "header", name: "Accept", value: readable ?? offered[0] }];
}
