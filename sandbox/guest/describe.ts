import { SANDBOX_LIMITS } from "../limits.ts";

// Taken before a tool's code can replace it.
const { stringify } = JSON;

/** V8 does not say why these fail here, where they would work elsewhere. */
const HINTS: [RegExp, string][] = [
  [
    /^Cannot (?:add|define) property .* not extensible|^Cannot assign to read only/,
    " (built-in prototypes are frozen)",
  ],
  [/^Array buffer allocation failed/, ` (a handler has ${SANDBOX_LIMITS.memoryMiB} MiB of memory)`],
];

/** Any value as a short line of text. */
export function describe(value: unknown): string {
  try {
    if (value instanceof Error) return shorten(`${value.name}: ${value.message}`);
    const isData = typeof value === "object" && value !== null;
    return shorten(isData ? stringify(value instanceof Map || value instanceof Set ? [...value] : value) : value);
  } catch {
    return "[a value that cannot be shown]";
  }
}

/** What a handler threw, as the agent reads it and with the stack that locates it. */
export function describeThrown(thrown: unknown): { message: string; stack: string } {
  try {
    if (!(thrown instanceof Error)) return { message: describe(thrown), stack: "" };
    const message = shorten(thrown.message || thrown.name);
    const hint = HINTS.find(([pattern]) => pattern.test(message))?.[1] ?? "";
    return { message: shorten(message + hint), stack: `${thrown.stack}`.slice(-SANDBOX_LIMITS.textLength) };
  } catch {
    return { message: "The handler threw a value that cannot be shown.", stack: "" };
  }
}

export function shorten(value: unknown): string {
  // A template, since a tool can replace the global `String`.
  const text = typeof value === "symbol" ? value.toString() : `${value as string}`;
  return text.length > SANDBOX_LIMITS.textLength ? `${text.slice(0, SANDBOX_LIMITS.textLength - 1)}…` : text;
}
