import type { RequestPolicy } from "./policy.ts";

type Placeholders = RequestPolicy["placeholders"];

const compiled = new WeakMap<readonly string[], RegExp>();

/**
 * Whether a decoded path matches one of the patterns. In a pattern, `*` or `{name}` is one segment, `**` is any
 * number of them, and `a|b` is either word. A list is compiled once, so it must always be asked in the same way.
 */
export function matchesAny(
  patterns: readonly string[],
  path: string,
  placeholders: Placeholders,
  { ignoreCase = false } = {},
): boolean {
  let expression = compiled.get(patterns);
  if (!expression) {
    const sources = patterns.map((pattern) => sourceOf(pattern, placeholders));
    expression = new RegExp(`^(?:${sources.join("|")})$`, ignoreCase ? "iu" : "u");
    compiled.set(patterns, expression);
  }
  return expression.test(path);
}

function sourceOf(pattern: string, placeholders: Placeholders): string {
  const sourceOfSegment = (segment: string): string => {
    if (segment === "**") return "(?:/[^/]+)*";
    const name = /^\{(\w+)\}$/.exec(segment)?.[1];
    if (name !== undefined && Object.hasOwn(placeholders, name)) return `(?:${placeholders[name]?.source})`;
    if (name !== undefined || segment === "*") return "/[^/]+";
    const words = segment.split("|").map((word) => RegExp.escape(word));
    return `/(?:${words.join("|")})`;
  };
  return pattern.split("/").filter(Boolean).map(sourceOfSegment).join("");
}
