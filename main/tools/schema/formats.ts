import type { Options } from "ajv";
import type { FormatName } from "ajv-formats";
import { fullFormats } from "ajv-formats/dist/formats.js";

/** Format checks are backtracking patterns, and no address or date is longer than this. */
const MAX_FORMATTED_LENGTH = 8192;

function bounded(name: FormatName): (text: string) => boolean {
  const format = fullFormats[name];
  const check: unknown = typeof format === "object" && "validate" in format ? format.validate : format;
  return (text) =>
    text.length <= MAX_FORMATTED_LENGTH &&
    (check instanceof RegExp ? check.test(text) : (check as (value: string) => boolean)(text));
}

export const FORMATS: Options["formats"] = {
  ...fullFormats,
  ...Object.fromEntries(
    (["uri", "uri-reference", "uri-template", "email", "regex"] as const).map((name) => [name, bounded(name)]),
  ),
  // ajv's pattern for this one backtracks badly.
  url: (text) => /^(?:https?|ftp):$/.test(URL.parse(text)?.protocol ?? ""),
};
