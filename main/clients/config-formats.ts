import { getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { TRANSPORT_KEYS } from "./clients.ts";
import { isBlank, lineEndOf, splice, withoutProperty, withProperty } from "./json-edits.ts";

/** Edits the text of a client's file in place, so that its comments and layout stay. */
export interface ConfigFormat {
  /** Refuses text that it cannot parse. */
  read(text: string): unknown;
  withEntry(text: string, path: [root: string, name: string], entry: JsonObject): string;
}

export const JSON_FORMAT: ConfigFormat = {
  read(text) {
    // A file with nothing but comments has no value yet.
    const { value, fault } = readTypedJson(isBlank(text) ? "{}" : text);
    if (fault) throw new Refusal("invalid", `Line ${fault.line}: ${fault.message}`);
    return value;
  },

  withEntry(text, path, entry) {
    const [[root, name], eol] = [path, lineEndOf(text)];
    const whole = isBlank(text) ? `${text}${text.trim() && eol}{}${eol}` : text;
    const servers = valueAt(this.read(whole), [root]);
    if (!isJsonObject(servers)) return withProperty(whole, [], root, { [name]: entry });
    if (!isJsonObject(servers[name])) return withProperty(whole, [root], name, entry);
    const stale = TRANSPORT_KEYS.filter((key) => !(key in entry));
    return Object.entries(entry).reduceRight(
      (edited, [key, value]) => withProperty(edited, path, key, value),
      stale.reduce((edited, key) => withoutProperty(edited, path, key), whole),
    );
  },
};

export const TOML_FORMAT: ConfigFormat = {
  read(text) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      throw error instanceof ParseError ? new Refusal("invalid", `Line ${error.lineNumber}: ${error.message}.`) : error;
    }
  },

  withEntry(text, path, entry) {
    const eol = lineEndOf(text);
    const lines = Object.entries(entry)
      .map(([key, value]) => `${eol}${key} = ${inlineToml(value)}`)
      .join("");
    const tables = parseTOML(text).body[0].body.filter((node) => node.type === "TOMLTable");
    const ours = tables.filter(({ resolvedKey }) => path.every((key, index) => resolvedKey[index] === key));
    const own = ours.find(({ resolvedKey }) => resolvedKey.length === path.length);
    const isTransport = (key: unknown): boolean => TRANSPORT_KEYS.includes(String(key));
    const stale = [
      ...ours.filter(({ resolvedKey }) => isTransport(resolvedKey[path.length])),
      ...(own?.body.filter(({ key }) => isTransport(getStaticTOMLValue(key)[0])) ?? []),
    ];
    const endOfLine = (offset: number): number => offset + text.slice(offset).search(/\r?\n|$/);
    const edits = stale.map(({ range: [start, end] }) => {
      const lineStart = text.slice(0, start).search(/\r?\n[ \t]*$|$/);
      return { start: endOfLine(end) === end ? lineStart : start, end, content: "" };
    });
    const at = own ? endOfLine(own.key.range[1]) : text.trimEnd().length;
    const heading = own ? "" : `${at === 0 ? "" : eol + eol}[${path.join(".")}]`;
    edits.push({ start: at, end: at, content: heading + lines });
    const edited = edits
      .sort((a, b) => b.start - a.start || b.end - a.end)
      .reduce((result, { start, end, content }) => splice(result, start, end, content), text);
    return edited.endsWith("\n") ? edited : edited + eol;
  },
};

export function valueAt(value: unknown, path: string[]): unknown {
  return path.reduce((holder, key) => (isJsonObject(holder) ? holder[key] : undefined), value);
}

/** JSON's strings are also TOML's. */
function inlineToml(value: unknown): string {
  if (!isJsonObject(value)) return JSON.stringify(value);
  return `{ ${Object.entries(value)
    .map(([key, child]) => `${key} = ${inlineToml(child)}`)
    .join(", ")} }`;
}
