import { build, type Place, textOf } from "./template.ts";

export function zendeskSearch(text: TemplateStringsArray, ...values: unknown[]): string {
  return build({ name: "zendeskSearch", quote: '"', quoted: /"[^"]*"/g, write: searchValue }, text, values);
}

function searchValue(value: unknown, { before, isQuoted }: Place): string {
  // A phrase has no escapes, and the search ignores punctuation in any case.
  const words = textOf(value)
    .replace(/["“”„‟＂\\*\s]+/g, " ")
    .trim();
  if (words === "") throw new TypeError("is empty, which would match everything");
  // Dates, statuses and addresses go bare after their operator. `me` and `none` have meanings of their own there.
  const isPlain = /[:<>=]$/.test(before) && /^\w[\w@.+-]*$/.test(words) && !/^(?:me|none)$/i.test(words);
  return isQuoted || isPlain ? words : `"${words}"`;
}
