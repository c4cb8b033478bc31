import { parseArgs } from "node:util";
import { vi } from "vitest";
import { apply } from "../../main/cli/apply.ts";
import { exportTo } from "../../main/cli/export.ts";
import { test } from "../../main/cli/test.ts";
import { validate } from "../../main/cli/validate.ts";
import { Refusal } from "../../main/support/refusal.ts";

const ACTIONS = {
  apply: ([directory], options) => apply(directory, options),
  export: ([directory], options) => exportTo(directory, options),
  test,
  validate,
};
const OPTIONS = { publish: { type: "boolean" }, force: { type: "boolean" } };

/**
 * As `runCommand`, but calls the command's action in this process, whose checker thread is already running. It is for
 * setup and for tests of what a command does with files. Calls must not overlap, since they share `process.env`.
 */
export async function runCommandInProcess([name, ...args], env = {}) {
  const { positionals, values } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const output = { stdout: "", stderr: "" };
  using restore = new DisposableStack();
  for (const [variable, value] of Object.entries(env)) {
    restore.adopt(process.env[variable], (previous) => vi.stubEnv(variable, previous));
    vi.stubEnv(variable, value);
  }
  restore.adopt(process.exitCode, (previous) => (process.exitCode = previous));
  restore.use(vi.spyOn(console, "log").mockImplementation((line) => (output.stdout += `${line}\n`)));
  restore.use(vi.spyOn(console, "error").mockImplementation((line) => (output.stderr += `${line}\n`)));
  try {
    await ACTIONS[name](positionals, values);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { code: 1, stdout: output.stdout, stderr: `${output.stderr}${error.message}\n` };
  }
  return { code: process.exitCode ?? 0, ...output };
}
