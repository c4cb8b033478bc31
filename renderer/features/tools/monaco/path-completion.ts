import { asObject, readObject } from "../http/json-fields.ts";
import { type AllowedPath, allowedPaths } from "./allowed-paths.ts";
import type { Subject } from "./checks.ts";
import { monaco } from "./setup.ts";

/** The text up to the cursor, when that is inside a path's string. */
const IN_PATH = { code: /\bpath["']?\s*:\s*(["'`])([^"'`\n]*)$/, http: /"endpoint"\s*:\s*(")([^"\n]*)$/ };
const MAX_LABEL_LENGTH = 24;
const WRITTEN_PATH = /(?<=\bpath: ["`])[^"`]+/g;
const WILDCARD = /(?<=\/)(?:\*\*?|\{(\w+)\})(?=\/|$)/g;

/** Offers the paths that the connection allows, inside `path` of a code tool and `endpoint` of a JSON tool. */
export function completePath(
  model: monaco.editor.ITextModel,
  cursor: monaco.Position,
  { kind, connection, starters }: Subject,
): monaco.languages.CompletionItem[] {
  if (kind === "upstream") return [];
  const { lineNumber, column } = cursor;
  const before = model.getValueInRange(new monaco.Range(Math.max(1, lineNumber - 1), 1, lineNumber, column));
  const [, quote, typed = ""] = IN_PATH[kind].exec(before) ?? [];
  if (!quote || /\$\{[^}]*$/.test(typed)) return [];

  const start = column - typed.length;
  const columns = (from: number, to: number): monaco.Range => new monaco.Range(lineNumber, from, lineNumber, to);
  const next = model.getValueInRange(columns(column, column + 1));
  const isAtEnd = next === quote || next === "";
  const base = kind === "http" ? ownBaseOf(model.getValue(), connection.settings.base_url) : "";
  const examples = starters.flatMap(({ source }) => source.match(WRITTEN_PATH) ?? []);
  return allowedPaths(connection.policy, examples)
    .filter(({ path }) => path.startsWith(`${base}/`))
    .map((allowed) => {
      const path = allowed.path.slice(base.length);
      // Only a template can take a value.
      const becomesTemplate = kind === "code" && quote !== "`" && isAtEnd && path.search(WILDCARD) >= 0;
      return {
        label: { label: labelOf(path), description: allowed.methods.join(" ") },
        filterText: path,
        sortText: path,
        kind: monaco.languages.CompletionItemKind.Folder,
        detail: detailOf(allowed),
        insertText:
          snippetOf(path, kind === "code" && (quote === "`" || becomesTemplate)) + (becomesTemplate ? "`" : ""),
        insertTextRules: monaco.languages.CompletionItemInsertTextRule.InsertAsSnippet,
        range: columns(start, column + (becomesTemplate ? next.length : 0)),
        additionalTextEdits: becomesTemplate ? [{ range: columns(start - 1, start), text: "`" }] : [],
      };
    });
}

/** The part of each path that the file's own `base_url` already has. */
function ownBaseOf(source: string, connectionUrl: string): string {
  const own = asObject(readObject(source)?.config)?.base_url;
  return typeof own === "string" ? own.slice(connectionUrl.length).replace(/\/$/, "") : "";
}

/** The list is narrow, and it is the end of a long path that tells it from the others. */
function labelOf(path: string): string {
  return path.length > MAX_LABEL_LENGTH ? path.replace(/^(?:\/[^/]+){1,3}(?=\/)/, "…") : path;
}

function detailOf({ methods, isOpenEnded }: AllowedPath): string {
  return `This connection allows ${methods.join(", ")} here.${isOpenEnded ? " The path may go on." : ""}`;
}

function snippetOf(path: string, isTemplate: boolean): string {
  let stops = 0;
  return path.replaceAll("$", "\\$").replaceAll(WILDCARD, (_, name: string = "id") => {
    const stop = `\${${(stops += 1)}:${name}}`;
    return isTemplate ? `\\\${encodeURIComponent(input.${stop})}` : `{${stop}}`;
  });
}
