import type { SecretMatcher } from "../connections/vault-secrets.ts";
import { positionsIn } from "../support/positions.ts";
import { Refusal } from "../support/refusal.ts";
import type { Problem } from "./tool-kind.ts";

const HINT = "Remove it: a tool is stored unencrypted, and agents can read its definition.";

/** `definition` is checked too, since string concatenation or an escape can hide a secret in `source`. */
export function findSecretProblem(matcher: SecretMatcher, source: string, definition: object | null): Problem | null {
  const inSource = matcher.find(source);
  const match = inSource ?? matcher.find(JSON.stringify(definition));
  if (!match) return null;
  const start = inSource?.index ?? 0;
  const position = positionsIn(source)(start, start + 1);
  const subject = inSource ? `Line ${position.line}` : "The definition";
  return { ...position, message: `${subject} contains ${match.owner}. ${HINT}` };
}

export function requireNoSecretInSource(matcher: SecretMatcher, source: string, definition: object | null): void {
  const problem = findSecretProblem(matcher, source, definition);
  if (problem) throw new Refusal("invalid", problem.message);
}

/** For a tool's other data. `subject` names `value` in the error. */
export function requireNoSecretInValue(matcher: SecretMatcher, subject: string, value: object): void {
  const match = matcher.find(JSON.stringify(value));
  if (match) throw new Refusal("invalid", `${matcher.mask(subject)} contains ${match.owner}. Remove it.`);
}
