export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether arrays and objects nest more than `levels` deep. It never recurses further than that. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}

/** The keys that lead to the first number that is too large to have kept all its digits. */
export function pathOfInexactNumber(value: unknown): string[] | null {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? [] : null;
  if (typeof value !== "object" || value === null) return null;
  for (const [key, child] of Object.entries(value)) {
    const path = pathOfInexactNumber(child);
    if (path) return [key, ...path];
  }
  return null;
}

/** Copies a JSON value with `transform` applied to every string in it, object keys included. */
export function mapStrings<Value>(value: Value, transform: (text: string) => string): Value {
  if (typeof value === "string") return transform(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, transform)) as Value;
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, child]) => [transform(key), mapStrings(child, transform)]);
  return Object.fromEntries(entries) as Value;
}
