// The form edits valid JSON, but a field can hold incomplete JSON. The document has that text verbatim, between two
// comments that mark its extent. The form's source has a tagged string in its place.
import { parse } from "jsonc-parser";
import { getIndentAt, withValue } from "./json-fields.ts";

const INCOMPLETE_TAG = "\0incomplete:";
const TAGGED_STRING = /(\w":\s*)("\\u0000incomplete:(?:[^"\\]|\\.)*")/g;
const MARKED_TEXT = /(\w":\s*)\/\* incomplete \*\/ (.*?) \/\* end incomplete \*\//gs;

const QUERY_COMMENT_PREFIX = "\n// Unused unless the method is GRAPHQL: ";
const QUERY_COMMENT = new RegExp(`${QUERY_COMMENT_PREFIX}("[^\\n]*")`);

/** The value that stands for `text` in the form's source. */
export function createIncompleteValue(text: string): string {
  return INCOMPLETE_TAG + text;
}

export function getIncompleteText(value: unknown): string | undefined {
  return typeof value === "string" && value.startsWith(INCOMPLETE_TAG) ? value.slice(INCOMPLETE_TAG.length) : undefined;
}

export function toFormSource(documentText: string): string {
  return documentText.replaceAll(MARKED_TEXT, (_match, key: string, text: string, offset: number) => {
    const unindented = text.replaceAll(`\n${getIndentAt(documentText, offset)}`, "\n");
    return key + JSON.stringify(createIncompleteValue(unindented));
  });
}

export function toDocumentText(formSource: string): string {
  return formSource.replaceAll(TAGGED_STRING, (_match, key: string, literal: string, offset: number) => {
    const text = getIncompleteText(JSON.parse(literal))?.replaceAll("\n", `\n${getIndentAt(formSource, offset)}`);
    return `${key}/* incomplete */ ${text} /* end incomplete */`;
  });
}

/** Only a GRAPHQL tool may have `config.query`, so under any other method `query` is kept in a final comment. */
export function setMethod(source: string, method: string, query: unknown): string {
  const [comment = "", commentedQuery = ""] = QUERY_COMMENT.exec(source) ?? [];
  const keptQuery: unknown = query ?? parse(commentedQuery);
  const changed = withValue(source.replace(comment, ""), ["config", "method"], method);
  if (method === "GRAPHQL") return withValue(changed, ["config", "query"], keptQuery);
  if (typeof keptQuery !== "string") return changed;
  const withoutQuery = withValue(changed, ["config", "query"], undefined).trimEnd();
  return `${withoutQuery}${QUERY_COMMENT_PREFIX}${JSON.stringify(keptQuery)}\n`;
}
