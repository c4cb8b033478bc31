import {
  type ClassifiedValue,
  classifyPathSegments,
  replacePathSegments,
  type SecretOverride,
} from "../../tools/http/request-values.ts";

interface PathTemplate {
  /** With a `{name}` in place of each id and secret. */
  path: string;
  /** By argument name, the ids that a tool may keep. */
  ids: Map<string, string>;
  values: ClassifiedValue[];
}

/** Turns the concrete ids of a path into arguments. `path` is what follows the base path and any credential. */
export function parameterizePath(path: string, override: SecretOverride): PathTemplate {
  const values = classifyPathSegments(path, override).map((value): ClassifiedValue =>
    value.role === "secret" ? { ...value, role: "masked" } : value,
  );
  const ids = new Map<string, string>();
  const names = new Set(Array.from(path.matchAll(/\{([^{}]+)\}/g), ([, name]) => name));
  const replaced = values.filter(({ role, parameterName }) => role !== "plain" || parameterName);
  const template = replacePathSegments(path, replaced, ({ role, value, parameterName: stem = "secret" }) => {
    let name = stem;
    for (let number = 2; names.has(name); number += 1) name = `${stem}_${number}`;
    names.add(name);
    if (role === "plain") ids.set(name, value);
    return `{${name}}`;
  });
  return { path: template, ids, values };
}
