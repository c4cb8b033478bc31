import type { TokenInput } from "../connections/token-input.ts";
import { refuseField } from "../support/refusal.ts";
import { slug } from "../support/text.ts";

const SECRET_REFERENCE = /^\$\{(TOOLBOOTH_SECRET_\w+)\}$/;

/** Stands for a secret where none may be read. */
export const UNREAD = "(not read)";

/** Gives the value of a `TOOLBOOTH_SECRET_…` variable, if it is set. Null where no secret may be read. */
export type SecretSource = ((variable: string) => string | undefined) | null;

/** The variable that a value refers to, if any. */
export function variableIn(value: string, field: string): string | undefined {
  if (!/\$\{\w+\}/.test(value)) return undefined;
  const rule = 'A reference must be the whole value, in the form "${TOOLBOOTH_SECRET_NAME}".';
  return SECRET_REFERENCE.exec(value.trim())?.[1] ?? refuseField(field, rule);
}

/** No other variable is ever read, so a folder from someone else cannot send this computer's secrets anywhere. */
export function resolveReferences(within: string, values: TokenInput, secrets: SecretSource): TokenInput {
  const resolve = (field: string, value: string): string => {
    const variable = variableIn(value, field);
    if (variable === undefined) return value;
    return secrets ? (secrets(variable) ?? refuseField(field, `Set the environment variable ${variable}.`)) : UNREAD;
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, resolve(`${within}.${name}`, value)]));
}

export function variableFor(key: string, name: string): string {
  return `TOOLBOOTH_SECRET_${slug(`${key} ${name}`, "_").toUpperCase() || "VALUE"}`;
}

export function referenceTo(variable: string): string {
  return `\${${variable}}`;
}
