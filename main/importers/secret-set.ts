/** The same minimum as in `Masker`. */
export const MIN_SECRET_LENGTH = 8;

/** Finds any of many secrets in decoded text, in one pass. A short secret matches only a whole string. */
export class SecretSet {
  readonly #spellings: Set<string>;
  /** Longest first. */
  readonly #spellingsByPrefix: Map<string, string[]>;

  constructor(secrets: string[]) {
    this.#spellings = new Set(secrets.flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())]));
    const long = [...this.#spellings].filter(({ length }) => length >= MIN_SECRET_LENGTH);
    this.#spellingsByPrefix = Map.groupBy(
      long.toSorted((a, b) => b.length - a.length),
      (spelling) => spelling.slice(0, MIN_SECRET_LENGTH),
    );
  }

  get isEmpty(): boolean {
    return this.#spellings.size === 0;
  }

  /** Searches the strings and keys of a JSON value. */
  isFoundIn(value: unknown): boolean {
    if (typeof value === "string") return this.replace(value, "") !== value;
    if (typeof value !== "object" || value === null) return false;
    return (Array.isArray(value) ? value : Object.entries(value)).some((child) => this.isFoundIn(child));
  }

  replace(text: string, replacement: string): string {
    if (this.#spellings.has(text)) return replacement;
    let replaced = "";
    let copiedLength = 0;
    for (let index = 0; index <= text.length - MIN_SECRET_LENGTH; index += 1) {
      const candidates = this.#spellingsByPrefix.get(text.slice(index, index + MIN_SECRET_LENGTH));
      const match = candidates?.find((spelling) => text.startsWith(spelling, index));
      if (match === undefined) continue;
      replaced += text.slice(copiedLength, index) + replacement;
      copiedLength = index + match.length;
      index = copiedLength - 1;
    }
    return replaced + text.slice(copiedLength);
  }
}
