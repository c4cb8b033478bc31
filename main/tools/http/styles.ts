import { refuse } from "../../egress/request-error.ts";
import { Delimited, encodeText, type FieldValues } from "../../egress/url.ts";
import { isJsonObject } from "../../support/json.ts";
import type { Parameter } from "./tool-file.ts";

type Styled = Pick<Parameter, "style" | "explode">;

const DELIMITERS: Partial<Record<string, string>> = {
  commaDelimited: "%2C",
  spaceDelimited: "%20",
  pipeDelimited: "%7C",
};

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A value as the fields of a query or a form. An object's keys stay under its name unless the style says otherwise. */
export function fieldsOf(name: string, value: unknown, { style, explode }: Styled): [string, FieldValues][] {
  if (style === "json") return [[name, JSON.stringify(value)]];
  if (typeof value !== "object" || value === null) return [[name, textOf(value)]];
  const isNested = !Array.isArray(value) || value.some((item) => typeof item === "object" && item !== null);
  if (style === "deepObject" || (style === undefined && explode === undefined && isNested)) {
    return Object.entries(value).flatMap(([key, child]) => {
      if (/[[\]]|^$/.test(key)) refuse(`"${name}" has the key ${JSON.stringify(key)}, which brackets cannot carry.`);
      return fieldsOf(`${name}[${key}]`, child, { style: "deepObject" });
    });
  }
  const delimiter = DELIMITERS[style ?? ""];
  if (explode ?? delimiter === undefined) {
    return Array.isArray(value)
      ? [[name, value.map(textOf)]]
      : Object.entries(value).map(([key, child]) => [key, textOf(child)]);
  }
  const items = partsOf(value, false, (text) => text);
  // Once decoded, the delimiter and the same character within an item would look alike.
  if (delimiter && items.some((item) => item.includes(decodeURIComponent(delimiter)))) {
    refuse(`an item of "${name}" holds the character that separates them.`);
  }
  return items.length === 0 ? [] : [[name, new Delimited(items, delimiter ?? ",")]];
}

/** A value as part of one path segment, already encoded. */
export function pathTextOf(name: string, value: unknown, { style, explode = false }: Styled): string {
  const parts =
    value === null || value === undefined
      ? []
      : partsOf(style === "json" ? JSON.stringify(value) : value, explode, encodeText);
  if (parts.join("") === "") refuse(`"${name}" is part of the path, so it cannot be empty.`);
  if (style === "label") return `.${parts.join(explode ? "." : ",")}`;
  if (style !== "matrix") return parts.join(",");
  const start = `;${encodeText(name)}=`;
  if (!explode) return start + parts.join(",");
  return parts.map((part) => (isJsonObject(value) ? `;${part}` : start + part)).join("");
}

export function headerTextOf(value: unknown, { style, explode = false }: Styled): string {
  return style === "json" ? JSON.stringify(value) : partsOf(value, explode, (text) => text).join(",");
}

function partsOf(value: unknown, explode: boolean, encode: (text: string) => string): string[] {
  if (!isJsonObject(value)) return [value].flat().map((item) => encode(textOf(item)));
  const pairs = Object.entries(value).map(([key, child]) => [encode(key), encode(textOf(child))]);
  return explode ? pairs.map((pair) => pair.join("=")) : pairs.flat();
}
