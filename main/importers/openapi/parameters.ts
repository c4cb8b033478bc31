import type { JsonObject } from "../../support/json.ts";
import { STYLES_BY_PLACE } from "../../tools/http/tool-file.ts";
import { isPlainJson } from "../body.ts";
import { type Input, leaveOut, listIn, objectIn, textIn } from "../description.ts";
import { holdsSecret } from "../prose.ts";
import type { References } from "../references.ts";
import type { SchemaReader } from "../schema/schema-reader.ts";
import { isExact, isOfType } from "../schema/value-rules.ts";

/** OpenAPI says that parameters of these names are ignored. */
const DESCRIBED_ELSEWHERE = /^(?:accept|content-type)$/i;

const STYLES_BY_COLLECTION_FORMAT: Partial<Record<string, Pick<Input, "style" | "explode">>> = {
  csv: { style: "form", explode: false },
  ssv: { style: "spaceDelimited", explode: false },
  pipes: { style: "pipeDelimited", explode: false },
  multi: {},
};

/** An operation's parameter takes the place of its path's of the same name. */
export function parametersOf(holders: JsonObject[], references: References): JsonObject[] {
  const all = holders.flatMap(({ parameters }) => listIn(parameters)).map((each) => references.require(each));
  const keyOf = ({ in: place, name }: JsonObject): string =>
    `${textIn(place)} ${place === "header" ? textIn(name).toLowerCase() : textIn(name)}`;
  return [...new Map(all.map((parameter) => [keyOf(parameter), parameter])).values()];
}

/** The inputs in the path, the query and the headers. */
export function inputsOf(route: string, parameters: JsonObject[], reader: SchemaReader, notes: string[]): Input[] {
  const [path = "", search = ""] = route.replace(/#.*/s, "").split("?");
  const inRoute = [...new URLSearchParams(search)];
  const inputs = parameters.flatMap((parameter): Input[] => {
    const [place, name] = [textIn(parameter.in), textIn(parameter.name)];
    if (place === "body" || place === "formData") return [];
    if (place === "header" && DESCRIBED_ELSEWHERE.test(name)) {
      if (!valuesNamedBy(parameter, reader).every(isPlainJson))
        notes.push(`The header parameter "${name}" is left out: the operation's media types set that header.`);
      return [];
    }
    if (place === "path" && !path.includes(`{${name}}`)) {
      const [queryName] = inRoute.find(([, value]) => value === `{${name}}`) ?? [];
      if (queryName) return [inputOf({ ...parameter, name: queryName }, "query", reader, notes)];
    } else if (name !== "" && (place === "path" || place === "query" || place === "header")) {
      return [inputOf(parameter, place, reader, notes)];
    }
    if (place === "cookie" && parameter.required === true)
      leaveOut(`It needs the cookie "${name}", which a tool cannot send.`);
    notes.push(
      `The ${place} parameter "${name}" is left out: ${place === "cookie" ? "a tool sends no cookies" : "the request has no place for it"}.`,
    );
    return [];
  });
  const fixed = inRoute.filter(([name]) => !inputs.some((input) => input.in === "query" && input.name === name));
  return [
    ...inputs,
    ...fixed.map(([name, value]): Input =>
      /^\{.*\}$/.test(value) ? { in: "query", name, schema: { type: "string" } } : { in: "query", name, value },
    ),
  ];
}

function valuesNamedBy(parameter: JsonObject, reader: SchemaReader): string[] {
  const { keywords } = reader.read(parameter.schema ?? parameter);
  const values = [parameter.example, keywords.example, keywords.default, keywords.const, ...listIn(keywords.enum)];
  return values.map(textIn).filter(Boolean);
}

/** `body` is for a field of a form. */
export function inputOf(
  parameter: JsonObject,
  place: "path" | "query" | "header" | "body",
  reader: SchemaReader,
  notes: string[],
): Input {
  const name = textIn(parameter.name);
  const [[mediaType, content] = []] = Object.entries(objectIn(parameter.content));
  // In OpenAPI 2.0 a parameter is its own schema.
  const schema = parameter.schema ?? objectIn(content).schema ?? (parameter.type ? parameter : { type: "string" });
  const { types, keywords, choices, properties } = reader.read(schema);
  const isRequired = place === "path" || parameter.required === true;
  const description = [parameter.deprecated === true ? "Deprecated." : "", textIn(parameter.description)]
    .join(" ")
    .trim();
  const input: Input = { in: place, name, schema, description, isRequired };

  const allowed = "const" in keywords ? [keywords.const] : listIn(keywords.enum);
  const usual = allowed.length === 1 ? allowed[0] : keywords.default;
  const fitsType = isOfType(usual, types) && usual !== "";
  // Such as an API's version. A sample id in the path, or a field of a form, is no value to fall back on.
  const isSetting = allowed.length === 1 || place === "query" || place === "header";
  if (isRequired && isSetting && fitsType && isExact(usual) && !holdsSecret(String(usual), name))
    input.fallback = usual;

  if (parameter.allowReserved === true)
    notes.push(`"${name}" has allowReserved, but a tool percent-encodes every value.`);
  if (mediaType?.includes("json")) return { ...input, style: "json" };
  const isComposite = types.includes("array") || types.includes("object") || choices.size > 0;
  if (isComposite && mediaType) notes.push(`"${name}" is sent as plain values, not as ${mediaType}.`);
  const styled: Input = {
    ...input,
    ...(parameter.type === "array" && !parameter.schema
      ? collectionOf(parameter, input)
      : styleOf(parameter, place, isComposite, notes)),
  };
  if (styled.style !== "form") return styled;
  // A strict server refuses a bare comma in a form.
  if (!styled.explode) return place === "body" ? { ...input, style: "commaDelimited" } : styled;
  // Each key becomes a field of its own, so an unlisted one could set a parameter that was hidden.
  const isListed = properties.size > 0 && keywords.additionalProperties === undefined;
  return isListed ? { ...styled, schema: { allOf: [schema], additionalProperties: false } } : styled;
}

/** Says nothing where a tool would do the same anyway. */
function styleOf(
  { name, style: stated, explode }: JsonObject,
  place: keyof typeof STYLES_BY_PLACE,
  isComposite: boolean,
  notes: string[],
): Partial<Input> {
  const styles: readonly Input["style"][] = STYLES_BY_PLACE[place];
  const style = styles.find((known) => known === stated) ?? styles[0];
  if (isComposite && stated !== undefined && stated !== style)
    notes.push(`"${textIn(name)}" is sent in the style ${style}: a tool has no ${textIn(stated)} there.`);
  const isExploded = typeof explode === "boolean" ? explode : style === "form" || style === "deepObject";
  if (style === "simple") return isComposite && isExploded ? { style, explode: true } : {};
  return isComposite || place === "path" ? { style, explode: isExploded } : {};
}

function collectionOf({ collectionFormat = "csv" }: JsonObject, { in: place, description }: Input): Partial<Input> {
  const format = textIn(collectionFormat);
  const isField = place === "query" || place === "body";
  const style = isField ? STYLES_BY_COLLECTION_FORMAT[format] : format === "csv" ? {} : undefined;
  const separator = { ssv: "spaces", tsv: "tabs", pipes: "|" }[format] ?? "commas";
  return style ?? { schema: { type: "string" }, description: `A list, separated by ${separator}. ${description}` };
}
