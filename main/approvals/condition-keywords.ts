import type { FuncKeywordDefinition } from "ajv";
import { parseAddressDomains } from "./address-list.ts";

/** The keywords that conditions have besides those of JSON Schema. Each takes a list of strings. The names are stored. */
const VALIDATORS = { addressDomains: hasOnlyAddressesIn, noneOf: isNoneOf };

export const CUSTOM_KEYWORD_NAMES = Object.keys(VALIDATORS);

export const CUSTOM_KEYWORDS: FuncKeywordDefinition[] = Object.entries(VALIDATORS).map(([keyword, validate]) => ({
  keyword,
  validate,
  errors: false,
}));

/** `value` is an address list, or an array of them. */
function hasOnlyAddressesIn(domains: string[], value: unknown): boolean {
  const allowedDomains = new Set(domains.map((domain) => domain.toLowerCase()));
  const isAllowed = (list: unknown): boolean =>
    typeof list === "string" && (parseAddressDomains(list)?.every((domain) => allowedDomains.has(domain)) ?? false);
  const lists = [value].flat();
  return lists.length > 0 && lists.every(isAllowed);
}

/** Providers commonly ignore case and padding, and split a list, so an excluded value is found in those forms too. */
function isNoneOf(excludedValues: string[], value: unknown): boolean {
  if (typeof value !== "string") return false;
  const excluded = new Set(excludedValues.map(normalizeText));
  return ![value, ...value.split(/[,;<>\n]/)].some((item) => excluded.has(normalizeText(item)));
}

function normalizeText(text: string): string {
  return text.normalize("NFKC").trim().toLowerCase();
}
