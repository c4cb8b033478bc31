import type Sqlite from "better-sqlite3";
import type { Database } from "../store/database.ts";
import { searchable } from "./search-text.ts";

const MAX_COMPLETIONS = 24;

/** Turns what a person typed into conditions for the index. Each word is quoted, so none can be an operator. */
export class SearchQuery {
  readonly #firstWordFrom: Sqlite.Statement<[string], string>;

  constructor(database: Database) {
    database.exec("CREATE VIRTUAL TABLE temp.activity_words USING fts5vocab (main, activity_search, instance)");
    this.#firstWordFrom = database
      .prepare<[string], string>("SELECT term FROM activity_words WHERE term >= ? LIMIT 1")
      .pluck();
  }

  conditionsFor(text: string): string[] {
    return (text.match(/"[^"]+"|[^\s"]+/g) ?? [])
      .filter((typed) => /[\p{L}\p{N}]/u.test(searchable(typed)))
      .map((typed) => `words:(${this.#formsOf(typed).join(" OR ")})`);
  }

  #formsOf(typed: string): string[] {
    if (/^[a-z\d]+\*$/i.test(typed))
      return this.#completionsOf(typed.slice(0, -1).toLowerCase())?.map(quoted) ?? [`${quoted(typed)}*`];
    if (typed.endsWith("*")) return [`${quoted(typed)}*`];
    // People say "ticket 4812" of /tickets/4812.
    const singular = /^([a-z]{3,}?)s?$/i.exec(typed)?.[1];
    return (singular ? [singular, `${singular}s`] : [typed]).map(quoted);
  }

  /** For a beginning, the index reads every entry that fits; for whole words, only a page. Null if there are many. */
  #completionsOf(beginning: string): string[] | null {
    const words = new Set([beginning]);
    let word = this.#firstWordFrom.get(beginning);
    for (; word?.startsWith(beginning); word = this.#firstWordFrom.get(`${word} `)) {
      if (words.add(word).size > MAX_COMPLETIONS) return null;
    }
    return [...words];
  }
}

function quoted(phrase: string): string {
  return `"${searchable(phrase).replaceAll('"', " ")}"`;
}
