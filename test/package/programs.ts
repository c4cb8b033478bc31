import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";

/** A user's environment, with nothing of this checkout: `node` is the computer's own, and npm has its own settings. */
const USER_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:npm_|TOOLBOOTH_|NODE_ENV$)/.test(name))),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
};

/** Resolves to what the program printed, and rejects if it fails. */
export async function run(program, args, cwd, env = {}) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: { ...USER_ENV, ...env } });
  return stdout.trim();
}

/** Starts a program that lasts for the test at most. */
export function start(program, args, cwd, env = {}) {
  const child = spawn(program, args, { cwd, env: { ...USER_ENV, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(child, "exit").then(([code]) => code);
  const started = { child, exited, output: "", stop: () => (child.kill(), exited) };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (chunk) => (started.output += chunk));
  onTestFinished(started.stop);
  return started;
}

/** The demo's main job: four code tools are validated and published, one call returns, and one waits for a person. */
export async function expectMainJob(demo) {
  await expect.poll(() => demo.output).toMatch(/refund_order .*waiting for you/s);
  // Chromium may log between a call and its result.
  expect(demo.output).toMatch(/get_ticket [^]*\n {2}→ .*"subject":"Charged twice for the same order"/);
  expect(demo.output).not.toContain("refundId");
}
