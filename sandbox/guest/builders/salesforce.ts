import { build, type Place, sqlList, sqlValue, textOf } from "./template.ts";

/** Checked text that goes into a query as it is. A class, so that no JSON from an agent can pose as one. */
class Term {
  constructor(readonly text: string) {}
}

export function soql(text: TemplateStringsArray, ...values: unknown[]): string {
  return build({ name: "soql", quote: "'", quoted: /'(?:[^'\\]|\\.)*'/gs, write: soqlValue }, text, values);
}

soql.date = (text: string): Term =>
  term(text, /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,3})?(?:Z|[+-]\d\d:?\d\d))?$/, "a date such as 2027-01-31");

soql.field = (name: string): Term => term(name, /^[a-z]\w*(?:\.[a-z]\w*)*$/i, "the name of a field or an object");

export function sosl(text: TemplateStringsArray, ...values: unknown[]): string {
  // A quote between the braces opens no text, so they count as quoted themselves.
  const quoted = /\{(?:[^}\\]|\\.)*\}|'(?:[^'\\]|\\.)*'/gs;
  return build({ name: "sosl", quote: "'", quoted, write: soslValue }, text, values);
}

function term(text: unknown, form: RegExp, what: string): Term {
  if (typeof text === "string" && form.test(text)) return new Term(text);
  throw new TypeError(`${JSON.stringify(text)} is not ${what}.`);
}

function soqlValue(value: unknown, place: Place): string {
  if (Array.isArray(value) && !place.isQuoted) return sqlList(value, place, soqlValue);
  if (value instanceof Term) return value.text;
  if (value instanceof Date) return value.toISOString().replace(/\.\d+Z$/, "Z");
  return sqlValue(value, place, escapeText);
}

/** `\%` and `\_` are errors anywhere but after LIKE. */
function escapeText(text: string, isPattern: boolean): string {
  const letters: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f" };
  const special = isPattern ? /[\\'\n\r\t\b\f%_]/g : /[\\'\n\r\t\b\f]/g;
  return text.replace(special, (character) => `\\${letters[character] ?? character}`);
}

function soslValue(value: unknown, place: Place): string {
  const inBraces = /^\s*FIND\s*\{((?:[^}\\]|\\.)*)$/is.exec(place.before)?.[1];
  if (inBraces === undefined && !/^\s*FIND\s*$/i.test(place.before)) return soqlValue(value, place);
  const escaped = textOf(value).replace(/[?&|!{}[\]()^~*:\\"'+-]/g, "\\$&");
  const isInPhrase = (inBraces ?? "").replace(/\\./gs, "").split('"').length % 2 === 0;
  // These words are operators unless they are quoted.
  const words = isInPhrase ? escaped : escaped.replace(/(?<!\S)(?:and|or|not)(?!\S)/gi, '"$&"');
  return inBraces === undefined ? `{${words}}` : words;
}
