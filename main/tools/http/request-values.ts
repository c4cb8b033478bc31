import type { Pairs } from "../../connections/sign-in-for.ts";
import { isHighEntropy } from "../../support/secret-spotting.ts";
import { snakeCase } from "../../support/text.ts";

/** A literal value of a request that is not a known credential, and that the administrator can mark as one. */
export interface RequestValue {
  in: "path" | "query" | "header" | "body";
  /** For a path segment, its position from 1. */
  name: string;
  value: string;
}

export interface ClassifiedValue extends RequestValue {
  /** `secret` is a credential. `masked` must stay out of a tool too, but is probably an id, or is where no connection can send it. */
  role: "secret" | "masked" | "plain";
  /** The argument that can replace it, if it is a concrete id in the path. */
  parameterName?: string;
}

/** The administrator's decision on whether a value is secret, or undefined to decide by its entropy. */
export type SecretOverride = (value: RequestValue) => boolean | undefined;

/** These match a name in snake case. */
const ID_NAME = /(?<!(?:^|_)(?:app|application|client|api|key|auth|access)_)(?<![a-z])(?:ids?|uuid|guid|sha|hash)$/;
const CURSOR_NAME = /(?:^|_)(?:cursor|after|before|offset|page|next|continuation)(?:_token)?$/;
const PER_REQUEST_HEADER = /idempotency|(?:request|correlation|trace)_?id|^if_(?:none_)?match$/;

/** A plural noun, as before a record's id. The segment after one of the exceptions is often a credential. */
const COLLECTION_SEGMENT = /^(?!.*(?:key|token|secret|hook|acces|statu)s$)[a-z_-]+s$|^id$/i;
/** A number after one of these is a version. */
const BEFORE_VERSION = /^(?:apis?|rest|v|ver|version)$/i;
const SHORT_ID = /^(?:\d+|[A-Z]{2,10}-\d+|[a-z]{2,8}_(?=\w*[A-Z\d])[A-Za-z\d]{8,})$/;
const FILE_EXTENSION = /\.[a-z]{2,5}$/;

/** Classifies each segment of `path` that has no placeholder. */
export function classifyPathSegments(path: string, override: SecretOverride): ClassifiedValue[] {
  const segments = path.split("/");
  // A connection sends one secret in a path, with only literal text before it.
  let canBeCredential = true;
  return segments.flatMap((segment, index): ClassifiedValue[] => {
    if (segment.includes("{")) canBeCredential = false;
    if (segment === "" || segment.includes("{")) return [];
    const previous = segments[index - 1] ?? "";
    const value = { in: "path", name: String(index), value: segment.replace(FILE_EXTENSION, "") } as const;
    const role = getRole(value, COLLECTION_SEGMENT.test(previous), canBeCredential, override);
    if (role === "secret") canBeCredential = false;
    const followsNoun = /^[a-z][a-z_-]+$/i.test(previous) && !BEFORE_VERSION.test(previous);
    const isId = isHighEntropy(value.value) || (followsNoun && SHORT_ID.test(value.value));
    const noun = snakeCase(previous)
      .replace(/ies$/, "y")
      .replace(/(?<!s)s$/, "");
    return [{ ...value, role, parameterName: isId ? (followsNoun && noun !== "id" ? `${noun}_id` : "id") : undefined }];
  });
}

export function classifyFields(
  location: Exclude<RequestValue["in"], "path">,
  fields: Pairs,
  override: SecretOverride,
): ClassifiedValue[] {
  return fields.map(([name, text]) => {
    const value = { in: location, name, value: text };
    const words = snakeCase(name);
    const isId =
      location === "header" ? PER_REQUEST_HEADER.test(words) : ID_NAME.test(words) || CURSOR_NAME.test(words);
    return { ...value, role: getRole(value, isId, location !== "body", override) };
  });
}

/** Replaces each of `values`, which are from `classifyPathSegments(path)`, and keeps any file extension. */
export function replacePathSegments(
  path: string,
  values: ClassifiedValue[],
  getReplacement: (value: ClassifiedValue) => string,
): string {
  const segments = path.split("/");
  for (const value of values) {
    const index = Number(value.name);
    segments[index] = getReplacement(value) + (segments[index] ?? "").slice(value.value.length);
  }
  return segments.join("/");
}

function getRole(
  value: RequestValue,
  isProbablyId: boolean,
  canBeCredential: boolean,
  override: SecretOverride,
): ClassifiedValue["role"] {
  const isSecret = override(value);
  if (!(isSecret ?? isHighEntropy(value.value))) return "plain";
  return canBeCredential && (isSecret ?? !isProbablyId) ? "secret" : "masked";
}
