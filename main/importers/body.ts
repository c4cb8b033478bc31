import { JSON_TYPE } from "../support/media-types.ts";
import { clip } from "../support/text.ts";
import { type Input, leaveOut } from "./description.ts";
import type { SchemaReader } from "./schema/schema-reader.ts";
import { conditionsIn } from "./schema/value-rules.ts";

export const GET_SENDS_NO_BODY = "Its body is left out: a GET sends none.";

/** Whether a tool says the same unasked. A parameter such as `version=2` or `odata=verbose` changes what an API does. */
export function isPlainJson(mediaType: string): boolean {
  const parts = mediaType.toLowerCase().split(";");
  const [type, ...parameters] = parts.map((part) => part.trim());
  return type === JSON_TYPE && parameters.every((parameter) => parameter === "" || parameter.startsWith("charset"));
}

export function reasonAgainstBody(what: string): string {
  return `Its body is ${clip(what, 100) || "of no stated type"}. A tool sends only JSON or a URL-encoded form.`;
}

export function unsendableBody(what: string): never {
  return leaveOut(reasonAgainstBody(what));
}

/** An object with known fields gives an input for each. Anything else is one input, which is the whole body. */
export function spreadBody(
  body: Pick<Input, "schema" | "description" | "isRequired">,
  reader: SchemaReader,
  notes: string[] = [],
): Input[] {
  const flat = reader.read(body.schema);
  const { additionalProperties: others, patternProperties, minProperties } = flat.keywords;
  const isListed =
    flat.types.join() === "object" &&
    (flat.properties.size > 0 || others === false) &&
    flat.choices.size + flat.gaps.size === 0 &&
    !flat.hasSubtypes &&
    !(others || patternProperties || minProperties) &&
    !flat.properties.has("") &&
    flat.required.values().every((name) => flat.properties.has(name));
  if (!isListed) return [{ ...body, schema: body.schema ?? { type: "object" }, in: "whole_body", name: "body" }];
  const lost = [...conditionsIn(flat), ...("maxProperties" in flat.keywords ? ["maxProperties"] : [])];
  notes.push(...lost.map((rule) => `The "${rule}" rule of its body is not checked.`));
  return reader
    .writableProperties(flat)
    .map(([name, schema]) => ({ in: "body", name, schema, isRequired: flat.required.has(name) }));
}
