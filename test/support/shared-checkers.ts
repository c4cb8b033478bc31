// A setup file. Starting a checker thread takes a second, so all the apps of a vitest worker use one per tool kind.
import { ToolValidators } from "../../main/tools/validators.ts";

/** Caches the calls that pass only `kind` and `source`, since hundreds of tests publish the same few tools. */
function memoizeBySource(validate) {
  const validations = new Map();
  return async (kind, source, ...otherArguments) => {
    if (otherArguments.some((value) => value !== undefined)) return validate(kind, source, ...otherArguments);
    const key = `${kind} ${source}`;
    if (!validations.has(key)) validations.set(key, await validate(kind, source));
    return structuredClone(validations.get(key));
  };
}

// vitest runs a setup file again for each test file.
if (!globalThis.hasSharedCheckers) {
  globalThis.hasSharedCheckers = true;
  const sharedValidators = new ToolValidators();
  ToolValidators.prototype.validate = memoizeBySource(sharedValidators.validate.bind(sharedValidators));
}
