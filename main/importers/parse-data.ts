import { isUtf8 } from "node:buffer";
import { messageOf, Refusal } from "../support/refusal.ts";
import { formatBytes } from "../support/text.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { IMPORT_LIMITS } from "./limits.ts";

/** How many times its own size a YAML document may grow through aliases, once it is past the free allowance. */
const MAX_ALIAS_GROWTH = 20;
const FREE_ALIAS_ALLOWANCE = 10_000_000;

export function tooLarge(): Refusal {
  return new Refusal("invalid", `The source is larger than ${formatBytes(IMPORT_LIMITS.documentBytes)}. Split it.`);
}

export function requireImportableSize(bytes: number): void {
  if (bytes > IMPORT_LIMITS.documentBytes) throw tooLarge();
}

export function decodeSource(bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new Refusal("invalid", "The source is not UTF-8 text. Save it as UTF-8.");
  return bytes.toString();
}

export function startsAsJson(text: string): boolean {
  return /^\s*(?:[{[]|\/[/*])/.test(text);
}

/** Reads JSON or YAML. */
export async function parseData(text: string): Promise<unknown> {
  const unmarked = text.replace(/^\uFEFF/, "");
  return startsAsJson(unmarked) ? parseJson(unmarked) : parseYaml(unmarked);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Many times slower, but it takes comments and trailing commas, and names the line of a fault.
    const { value, fault } = readTypedJson(text);
    if (fault) throw new Refusal("invalid", `Line ${fault.line}: ${fault.message}`);
    return value;
  }
}

async function parseYaml(text: string): Promise<unknown> {
  const { CORE_SCHEMA, load, mergeTag, YAMLException } = await import("js-yaml");
  let value: unknown;
  try {
    value = load(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true, maxTotalMergeKeys: 1_000_000 });
  } catch (error) {
    // The library's own message quotes the text, which may hold a secret.
    const { reason, mark } = error instanceof YAMLException ? error : { reason: messageOf(error), mark: undefined };
    throw new Refusal("invalid", `${mark ? `Line ${mark.line + 1}: ` : ""}This is not valid YAML: ${reason}.`);
  }
  if (expandedSizeOf(value, new Map()) > FREE_ALIAS_ALLOWANCE + MAX_ALIAS_GROWTH * text.length) {
    throw new Refusal("invalid", "The YAML's aliases would expand beyond any real document. Use $ref in their place.");
  }
  return value;
}

/** Visits each shared value once. One that holds itself is endless. */
function expandedSizeOf(value: unknown, sizes: Map<object, number>): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length + 1 : 1;
  let size = sizes.get(value);
  if (size === undefined) {
    sizes.set(value, Infinity);
    size = Object.values(value).reduce<number>((sum, child) => sum + expandedSizeOf(child, sizes), 1);
    sizes.set(value, size);
  }
  return size;
}
