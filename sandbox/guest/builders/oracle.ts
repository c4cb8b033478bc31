import { build, type Place, sqlValue, textOf } from "./template.ts";

export function oracleQ(text: TemplateStringsArray, ...values: unknown[]): string {
  const write = (value: unknown, place: Place): string => sqlValue(value, place, escapeText);
  return build({ name: "oracleQ", quote: "'", quoted: /'(?:[^']|'')*'(?!')/g, write }, text, values);
}

export function oracleFinder(text: TemplateStringsArray, ...values: unknown[]): string {
  return build({ name: "oracleFinder", quote: "'", quoted: /'[^']*'/g, write: finderValue }, text, values);
}

function escapeText(text: string, isPattern: boolean): string {
  // Fusion has no known escape for them.
  if (isPattern && /[%*?]/.test(text)) throw new TypeError("holds a wildcard (%, * or ?)");
  return text.replaceAll("'", "''");
}

function finderValue(value: unknown): string {
  const text = textOf(value);
  if (text === "" || /[;,=]/.test(text))
    throw new TypeError('is empty or holds ";", "," or "=", which a finder cannot escape');
  return text;
}
