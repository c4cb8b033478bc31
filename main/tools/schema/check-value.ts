import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import { isJsonObject, type JsonObject, nestsDeeperThan, pathOfInexactNumber } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { Refusal } from "../../support/refusal.ts";
import { clip, formatBytes } from "../../support/text.ts";
import { compileSchema, type SchemaCheck, type SchemaError } from "./compile.ts";

/** Gemini CLI adds this argument to every call, whatever the schema says. */
const CLIENT_ADDED_ARGUMENT = "wait_for_previous";

const checks = new WeakMap<JsonObject, SchemaCheck>();

/** The arguments as the tool will get them, with defaults filled in. Refuses by naming the field and the rule. */
export function checkArguments(schema: JsonObject, given: JsonObject): JsonObject {
  return checkOwnArguments(schema, ownArguments(schema, given));
}

/** The second half of `checkArguments`, for a caller that needs `ownArguments` first. */
export function checkOwnArguments(schema: JsonObject, own: JsonObject): JsonObject {
  const input = JSON.parse(JSON.stringify(own)) as JsonObject;
  const inexact = pathOfInexactNumber(own);
  if (inexact) refuseArguments(`"${inexact.join(".")}" is too large to be exact as a number. Long ids must be strings`);
  const fault = faultIn(input, schema, true);
  if (fault) refuseArguments(fault);
  return input;
}

/** The same for the same arguments, in any order, and whatever defaults or rules the schema has. */
export function fingerprintOf(own: JsonObject): string {
  return hash("sha256", stringify(own));
}

/** The arguments without what a client adds. Refuses any that are too large or deep to be worked on at all. */
export function ownArguments({ properties }: JsonObject, given: JsonObject): JsonObject {
  if (nestsDeeperThan(given, LIMITS.argumentLevels))
    refuseArguments(`they nest more than ${LIMITS.argumentLevels} levels deep`);
  if (Buffer.byteLength(JSON.stringify(given)) > LIMITS.argumentBytes)
    refuseArguments(`they are larger than ${formatBytes(LIMITS.argumentBytes)}`);
  const isDeclared = isJsonObject(properties) && CLIENT_ADDED_ARGUMENT in properties;
  return isDeclared ? given : { ...given, [CLIENT_ADDED_ARGUMENT]: undefined };
}

/** What the log can keep of arguments that have not passed any check. */
export function readableArguments(given: JsonObject): JsonObject {
  return nestsDeeperThan(given, LIMITS.argumentLevels) ? {} : given;
}

export function faultInValue(schema: JsonObject, value: unknown): string | null {
  return faultIn(value, schema, false);
}

export function pointerToPath(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function faultIn(value: unknown, schema: JsonObject, fillDefaults: boolean): string | null {
  const check = checks.get(schema) ?? compileSchema(schema, { fillDefaults });
  checks.set(schema, check);
  const error = check(value);
  return error && clip(describeError(error), LIMITS.errorMessageBytes);
}

function describeError({ instancePath, keyword, params, message }: SchemaError): string {
  const field = (...more: unknown[]): string => {
    const path = [...pointerToPath(instancePath), ...more];
    return path.length === 0 ? "the value" : `"${path.join(".")}"`;
  };
  switch (keyword) {
    case "required":
      return `${field(params.missingProperty)} is required`;
    case "additionalProperties":
      return `${field(params.additionalProperty)} is not a known field (additionalProperties)`;
    case "enum":
      return `${field()} must be one of ${JSON.stringify(params.allowedValues)} (enum)`;
    case "const":
      return `${field()} must be ${JSON.stringify(params.allowedValue)} (const)`;
    default:
      return `${field()} ${message} (${keyword})`;
  }
}

function refuseArguments(fault: string): never {
  throw new Refusal("invalid", `Invalid arguments: ${fault}.`);
}
