import type { Credential } from "./policy.ts";

export const MASK = "[redacted]";

/** Shorter values would match ordinary text. */
const MIN_SECRET_LENGTH = 8;

interface Secret {
  /** For each character, every way in which it may be written. */
  spellings: string[][];
  /** Finds where the secret may start. A pattern for all of a long token would overflow the regex compiler. */
  opening: RegExp;
}

/** Hides secrets in what a provider sends back, in any mix of raw, percent-encoded and JSON-escaped characters. */
export class Masker {
  readonly #secrets: Secret[];

  constructor(secrets: string[]) {
    this.#secrets = secrets
      .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
      .toSorted((a, b) => b.length - a.length)
      .map((secret) => {
        const spellings = Array.from(secret, spellingsOf);
        const groups = spellings
          .slice(0, MIN_SECRET_LENGTH)
          .map((choices) => `(?:${choices.map((choice) => RegExp.escape(choice)).join("|")})`);
        return { spellings, opening: new RegExp(groups.join(""), "g") };
      });
  }

  mask(text: string): string {
    return this.#secrets.reduce(maskOne, text);
  }
}

const credentialMaskers = new WeakMap<Credential, Masker>();

export function getCredentialMasker(credential: Credential): Masker {
  const masker = credentialMaskers.get(credential) ?? new Masker(credential.secrets);
  credentialMaskers.set(credential, masker);
  return masker;
}

function maskOne(text: string, { spellings, opening }: Secret): string {
  let masked = "";
  let copiedUpTo = 0;
  opening.lastIndex = 0;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = endOfSecret(text, found.index, spellings);
    if (end !== undefined) {
      masked += text.slice(copiedUpTo, found.index) + MASK;
      copiedUpTo = end;
    }
    opening.lastIndex = end ?? found.index + 1;
  }
  return masked + text.slice(copiedUpTo);
}

function endOfSecret(text: string, start: number, spellings: string[][]): number | undefined {
  // One spelling can begin another ("%" and "%25"), so several readings may be alive at once.
  let ends = new Set([start]);
  for (const choices of spellings) {
    const next = new Set<number>();
    for (const end of ends) {
      for (const choice of choices) if (text.startsWith(choice, end)) next.add(end + choice.length);
    }
    if (next.size === 0) return undefined;
    ends = next;
  }
  return Math.max(...ends);
}

function spellingsOf(character: string): string[] {
  const inBothCases = (hex: string, group: RegExp, prefix: string): string[] =>
    [hex, hex.toUpperCase()].map((digits) => digits.replaceAll(group, `${prefix}$&`));
  const utf8 = Buffer.from(character).toString("hex");
  const utf16 = Buffer.from(character, "utf16le").swap16().toString("hex");
  const once = [
    character,
    escapeAsJson(character),
    ...inBothCases(utf8, /../g, "%"),
    ...inBothCases(utf16, /..../g, "\\u"),
    ...(character === "/" ? ["\\/"] : []),
    ...(character === " " ? ["+"] : []),
  ];
  // An echoed URL or JSON body is often escaped once more on its way back.
  const twice = once.flatMap((spelling) => [
    escapeAsJson(spelling),
    escapeAsJson(spelling).replaceAll("/", "\\/"),
    spelling.replaceAll("%", "%25"),
    encodeURIComponent(spelling.toWellFormed()),
  ]);
  return [...new Set([...once, ...twice])];
}

function escapeAsJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
