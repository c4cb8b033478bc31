import type { JsonObject } from "../../support/json.ts";
import { Refusal } from "../../support/refusal.ts";
import { checkOwnArguments, fingerprintOf, ownArguments } from "../../tools/schema/check-value.ts";
import type { CallOptions } from "../pipeline/context.ts";

type CallIdentity = Pick<CallOptions, "principal" | "tool" | "arguments">;

const cachedKeys = new WeakMap<CallIdentity, string[]>();

/**
 * Two calls are duplicates if they share a key. One key is for the arguments with defaults filled in, so that spelling
 * out a default makes no new call. The other is for the arguments as given, since a new revision may have other
 * defaults, or reject them.
 */
export function getDeduplicationKeys(call: CallIdentity): string[] {
  const keys = cachedKeys.get(call) ?? [...new Set(listArgumentForms(call).map((form) => createKey(call, form)))];
  cachedKeys.set(call, keys);
  return keys;
}

function listArgumentForms({ tool, arguments: given }: CallIdentity): JsonObject[] {
  const { inputSchema } = tool.definition;
  const forms: JsonObject[] = [];
  try {
    const own = ownArguments(inputSchema, given);
    forms.push(own);
    forms.push(checkOwnArguments(inputSchema, own));
  } catch (error) {
    // The `validateInput` stage reports invalid arguments.
    if (!(error instanceof Refusal)) throw error;
  }
  return forms;
}

/** The format is stored, in `unheard_writes.repeat_key`. */
function createKey({ principal, tool }: CallIdentity, input: JsonObject): string {
  return `${principal.id} ${tool.toolId ?? tool.name} ${fingerprintOf(input)}`;
}
