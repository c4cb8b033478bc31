/** Inside double quotes nothing separates. An unclosed quote runs to the end, so that such a value can be typed. */
const TEXT_TOKENS = /"[^"]*"?|([,;\n])/g;
/** A comma before a digit may be a thousands or decimal separator, so it stays and the number is refused. */
const NUMBER_TOKENS = /(,?\s|;)/g;

/** Splits typed or pasted text into its finished items, and the rest after the last separator. */
export function splitList(text: string, isNumeric: boolean): { items: string[]; rest: string } {
  const items: string[] = [];
  let start = 0;
  for (const { 1: separator, index } of text.matchAll(isNumeric ? NUMBER_TOKENS : TEXT_TOKENS)) {
    if (separator === undefined) continue;
    items.push(text.slice(start, index));
    start = index + separator.length;
  }
  return { items: normalizeItems(items), rest: text.slice(start).trimStart() };
}

/** As `splitList`, for text that is complete. */
export function listItems(text: string, isNumeric: boolean): string[] {
  const { items, rest } = splitList(text, isNumeric);
  return [...items, ...normalizeItems([rest])];
}

function normalizeItems(items: string[]): string[] {
  return items.map((item) => item.trim().replace(/^"([^"]*)"$/, "$1")).filter((item) => item !== "");
}
