/** Where in a query a value stands. */
export interface Place {
  /** The author's own text so far, with a NUL for each earlier value. */
  before: string;
  /** Whether the author has put the value between quotes. Quoting it again would turn the quotes inside out. */
  isQuoted: boolean;
  /** `before` up to the value's opening quote, with a NUL for each quoted text, whose words are no keywords. */
  syntaxBefore: string;
}

export interface Syntax {
  name: string;
  /** Matches one whole quoted text. */
  quoted: RegExp;
  quote: string;
  write: (value: unknown, place: Place) => string;
}

export function build({ name, quoted, quote, write }: Syntax, text: TemplateStringsArray, values: unknown[]): string {
  if (!Array.isArray(text) || !("raw" in text)) {
    throw new TypeError(`Write ${name}\`…\` with no brackets, so that it can tell your text from the values.`);
  }
  let query = text[0] ?? "";
  let before = query;
  for (const [index, value] of values.entries()) {
    try {
      if (/(?<!\\)(?:\\\\)*\\$/.test(before)) throw new TypeError("follows a backslash");
      const [syntaxBefore = "", opened] = before.replace(quoted, "\0").split(quote);
      query += write(value, { before, isQuoted: opened !== undefined, syntaxBefore });
    } catch (error) {
      throw new TypeError(`Value ${index + 1} of ${name}\`…\` ${(error as Error).message}.`, { cause: error });
    }
    query += text[index + 1];
    before += `\0${text[index + 1]}`;
  }
  return query;
}

/** Text as it is, or a number in plain digits. */
export function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value === "number" && /^-?[\d.]+$/.test(`${value}`)) return `${value}`;
  throw new TypeError(
    `is ${typeof value === "object" && value !== null ? "an object" : String(value)}, which cannot stand there`,
  );
}

/** A value of an SQL-like language. `escape` makes text safe between single quotes. */
export function sqlValue(value: unknown, place: Place, escape: (text: string, isPattern: boolean) => string): string {
  const isPattern = /\bLIKE\s*(?:\w+\s*\(\s*)?$/i.test(place.syntaxBefore);
  if (place.isQuoted) return escape(textOf(value), isPattern);
  if (typeof value === "string") return `'${escape(value, isPattern)}'`;
  if (typeof value === "boolean" || value === null) return `${value}`;
  return Array.isArray(value) ? sqlList(value, place, (item) => sqlValue(item, place, escape)) : textOf(value);
}

export function sqlList(values: unknown[], place: Place, write: Syntax["write"]): string {
  if (values.length === 0) throw new TypeError("is an empty list");
  const items = values.map((item) => write(Array.isArray(item) ? {} : item, place)).join(", ");
  return /\(\s*$/.test(place.before) ? items : `(${items})`;
}
