import type { ToolRuntimes } from "../execution/runtimes/runtime.ts";
import { createRuntimes } from "../execution/runtimes/runtimes.ts";
import { Sandboxes } from "../isolation/sandboxes.ts";
import { ToolValidators } from "../tools/validators.ts";

interface FileTools extends AsyncDisposable {
  runtimes: ToolRuntimes;
  validate: ToolValidators["validate"];
}

/** What checks and replays tool files, with no data folder and no network. */
export function openFileTools(): FileTools {
  const [sandboxes, validators] = [new Sandboxes(), new ToolValidators()];
  return {
    runtimes: createRuntimes(sandboxes),
    validate: (...parameters) => validators.validate(...parameters),
    [Symbol.asyncDispose]: () => {
      sandboxes.close();
      return validators.close();
    },
  };
}
