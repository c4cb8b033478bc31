import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { meetsConditions } from "./conditions.ts";

/** Which calls a timed grant covers, besides the approved one. */
export interface GrantScope {
  /** The approved call counts as one. */
  maxCalls: number;
  /** The arguments that may differ from the approved call's, each as the keys that lead to it. */
  widenedPaths: string[][];
  /** What the widened arguments must meet. One that it does not test may have any value. */
  conditions: JsonObject | null;
}

export const DEFAULT_GRANT_SCOPE: GrantScope = { maxCalls: 10, widenedPaths: [], conditions: null };

export function isInScope(scope: GrantScope, approvedInput: JsonObject, input: JsonObject): boolean {
  return (
    isDeepStrictEqual(getPinnedArguments(scope, input), getPinnedArguments(scope, approvedInput)) &&
    (!scope.conditions || meetsConditions(scope.conditions, input))
  );
}

export function getPinnedArguments({ widenedPaths }: GrantScope, input: JsonObject): JsonObject {
  return widenedPaths.reduce(omitPath, input);
}

export function describeScope({ maxCalls, widenedPaths, conditions }: GrantScope): string {
  const names = widenedPaths.map((path) => path.join(".")).join(", ");
  const exceptions = `${names && ` except ${names}`}${conditions ? `, if ${JSON.stringify(conditions)}` : ""}`;
  return `at most ${maxCalls} calls with the same arguments${exceptions}`;
}

function omitPath(object: JsonObject, [key = "", ...rest]: string[]): JsonObject {
  const { [key]: child, ...others } = object;
  if (rest.length === 0) return others;
  return Object.hasOwn(object, key) && isJsonObject(child) ? { ...others, [key]: omitPath(child, rest) } : object;
}
