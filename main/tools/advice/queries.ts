import type { Argument } from "./arguments.ts";
import { admitsAnyOf } from "./guards.ts";

export interface Language {
  /** Completes "…goes into". */
  title: string;
  builder?: "soql" | "sosl" | "oracleQ" | "oracleFinder" | "zendeskSearch";
}

/** A field of a request. `path` and `text` are what the author wrote, without the values. */
interface Sighting {
  provider: string | undefined;
  path: string;
  key: string;
  text: string;
}

const ALWAYS_A_QUERY = /^(?:\$filter|sql|soql|jql|cql|sysparm_query|filterByFormula)$/i;
/** These are as often plain words to search for, so it takes the author's own syntax to tell. */
const OFTEN_A_QUERY = /^(?:q|query|filter|where|search|statement)$/i;
const QUERY_SYNTAX = /[=<>:{]|\b(?:eq|like|where)\b/i;

/** The query language in which a field is written, if it is in one. */
export function languageOf({ provider, path, key, text }: Sighting): Language | undefined {
  if (key === "q" && (provider === "salesforce" || path.includes("services/data/"))) {
    if (/^\s*FIND\b/i.test(text) || /\/search\/?$/.test(path)) return { title: "a SOSL search", builder: "sosl" };
    if (!path.includes("parameterizedSearch")) return { title: "a SOQL query", builder: "soql" };
  }
  if (provider === "oracle-fusion" || path.includes("RestApi/resources/")) {
    if (key === "q") return { title: "an Oracle query", builder: "oracleQ" };
    if (key === "finder") return { title: "an Oracle finder", builder: "oracleFinder" };
  }
  const isZendeskSearch = provider === "zendesk" ? /v2\/(?:users\/)?search\b/ : /^\/api\/v2\/search\b/;
  if (key === "query" && isZendeskSearch.test(path)) return { title: "a Zendesk search", builder: "zendeskSearch" };
  if (key === "query" && /graphql/i.test(path)) return { title: "a GraphQL document" };
  return ALWAYS_A_QUERY.test(key) || (OFTEN_A_QUERY.test(key) && QUERY_SYNTAX.test(text))
    ? { title: "a query" }
    : undefined;
}

export function endsInQuotes(text: string): boolean {
  return /["']/.test(text.replaceAll(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gs, ""));
}

/** The risk in writing the argument into a query after the text `before`, if there is one. */
export function adviseOnQuery({ name, schema }: Argument, language: Language, before: string): string | undefined {
  const syntax = endsInQuotes(before) ? `'"\\` : `'"\\ ;=*{}()<>`;
  if (!admitsAnyOf(schema, syntax)) return undefined;
  return `"${name}" goes into ${language.title} unescaped, so an agent can change what it asks for.`;
}
