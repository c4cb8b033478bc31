import { Refusal } from "../../support/refusal.ts";
import { COMPUTED, isCurl, type ShellCommand, variable } from "./shell-command.ts";

/** Stands for a line break within an argument. No source holds a NUL. */
const KEPT_BREAK = "\0";

/** Only browsers escape like this, and they mean it so even within quotes, where cmd.exe itself would not. */
const BROWSER_CARETS = /\s\^"|\^\\\^"|\^%|"\^\{|\^\]/;

/** The curl commands of a text for cmd.exe, which takes out carets before the program splits its own arguments. */
export function cmdCommands(text: string): ShellCommand[] {
  const hasBrowserCarets = BROWSER_CARETS.test(text);
  const uncaret = (part: string): string =>
    part.replaceAll(/\^(\n\n?|.)/g, (_, next: string) => (next === "\n\n" ? KEPT_BREAK : next.replace("\n", "")));
  // Two hex digits after the percent sign are a URL's escape.
  const marked = text.replaceAll(/(?<![\^"])%(?![\da-f]{2}(?![a-z_]{2}))([a-z_]\w+)%/gi, (_, name: string) =>
    variable(name),
  );
  const plain = hasBrowserCarets
    ? uncaret(marked)
    : marked.replaceAll(/"[^"\n]*"|(?:\^[^]|[^"])+/g, (part) => (part.startsWith('"') ? part : uncaret(part)));
  // Browsers double every backslash, though the program halves only those before a quote.
  const halvesAll = hasBrowserCarets || /[^\s\\]""/.test(text);

  const words = new Words();
  let isQuoted = false;
  for (const [token] of plain.matchAll(/\\+"?|""?|&&|[^\s"\\&|]+|[^]/g)) {
    if (token.startsWith("\\")) {
      const count = token.replace('"', "").length;
      const isBeforeQuote = token.endsWith('"');
      words.add("\\".repeat(isBeforeQuote ? count >> 1 : halvesAll ? Math.ceil(count / 2) : count));
      if (isBeforeQuote && count % 2 === 1) words.add('"');
      else if (isBeforeQuote) isQuoted = !isQuoted;
    } else if (token === '""') words.add(isQuoted ? '"' : "");
    else if (token === '"') {
      isQuoted = !isQuoted;
      words.add("");
    } else if (!isQuoted && (token === "\n" || token === "&&" || (/^[&|]$/.test(token) && !words.isWithinWord)))
      words.endCommand();
    else if (!isQuoted && /^\s$/.test(token)) words.endWord();
    else words.add(token.replaceAll(KEPT_BREAK, "\n"));
  }
  if (isQuoted) throw unclosedQuote();
  return words.finish();
}

const POWERSHELL_TOKEN =
  /@'\n[^]*?\n'@|@"\n[^]*?\n"@|'[^']*(?:''[^']*)*'|"[^"`]*(?:(?:`[^]|"")[^"`]*)*"|(?<=^|\s)#.*|`\n|&&|(?:`.|\$\([^()]*\)|[^\s'"`;|()])+|[^]/g;
/** As in `$reply = curl.exe …`. */
const ASSIGNMENT_OF_RESULT = /^[ \t]*\$\w+ *= *(?=[(& ]*curl)/gim;
const POWERSHELL_ESCAPES: Partial<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

export function powerShellCommands(text: string): ShellCommand[] {
  const unescaped = (part: string): string =>
    part.replaceAll(/`([^])|""|\$\{?(?:env:)?(\w+)\}?|\$\([^()]*\)/gi, (whole, escaped?: string, name?: string) => {
      if (escaped) return POWERSHELL_ESCAPES[escaped] ?? escaped;
      return name ? variable(name) : whole === '""' ? '"' : COMPUTED;
    });
  const words = new Words();
  let openBrackets = 0;
  for (const [token] of text.replaceAll(ASSIGNMENT_OF_RESULT, "").matchAll(POWERSHELL_TOKEN)) {
    if (token === "'" || token === '"') throw unclosedQuote();
    // Brackets round a whole command are no part of it.
    if (token === "(" && !words.hasCommandBegun) continue;
    if (token === "(" || token === ")") openBrackets += token === "(" ? 1 : -1;
    if (/^(?:[\n;|]|&&)$/.test(token) || openBrackets < 0) {
      words.endCommand();
      openBrackets = 0;
    } else if (token.startsWith("@'")) words.add(token.slice(3, -3));
    else if (token.startsWith('@"')) words.add(token.slice(3, -3).split('""').map(unescaped).join('""'));
    else if (/^(?:\s|`\n|#.*|&|--%)$/.test(token)) words.endWord();
    else if (token.startsWith("'")) words.add(token.slice(1, -1).replaceAll("''", "'"));
    else words.add(unescaped(token.startsWith('"') ? token.slice(1, -1) : token));
  }
  // Before version 7.3, each quote also needed a backslash to reach the program.
  const asReceived = (word: string): string => (/(?<!\\)"/.test(word) ? word : word.replaceAll('\\"', '"'));
  return words.finish().map((command) => ({ words: command.words.map(asReceived) }));
}

function unclosedQuote(): Refusal {
  return new Refusal("invalid", "The command has a quote that is never closed. Copy all of it.");
}

class Words {
  readonly #commands: string[][] = [[]];
  #word: string | null = null;

  get isWithinWord(): boolean {
    return this.#word !== null;
  }

  get hasCommandBegun(): boolean {
    return this.isWithinWord || this.#commands.at(-1)?.length !== 0;
  }

  add(text: string): void {
    this.#word = (this.#word ?? "") + text;
  }

  endWord(): void {
    if (this.#word !== null) this.#commands.at(-1)?.push(this.#word);
    this.#word = null;
  }

  endCommand(): void {
    this.endWord();
    this.#commands.push([]);
  }

  finish(): ShellCommand[] {
    this.endWord();
    return this.#commands.flatMap(([program = "", ...words]) => (isCurl(program) ? { words } : []));
  }
}
