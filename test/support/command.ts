import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..", "..");
export const TOOLBOOTH = join(ROOT, "scripts", "toolbooth.js");
export const PASSPHRASE = "correct horse battery";

/** Starts the built `toolbooth` command, with no display unless `env` gives one. */
export function startCommand(args, env = {}, node = process.execPath) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^TOOLBOOTH_|DISPLAY$/.test(name));
  const child = spawn(node, [TOOLBOOTH, ...args], {
    env: { ...Object.fromEntries(inherited), ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (chunk) => (output.stdout += chunk));
  child.stderr.setEncoding("utf8").on("data", (chunk) => (output.stderr += chunk));
  const finished = once(child, "close").then(([code]) => ({ code, ...output }));
  return {
    child,
    output,
    finished,
    /** Resolves to the match, once the command has printed something that fits. */
    async printed(pattern) {
      while (!pattern.test(output.stdout)) {
        const ended = await Promise.race([once(child.stdout, "data").then(() => null), finished]);
        if (ended && !pattern.test(output.stdout)) throw new Error(`The command ended: ${JSON.stringify(ended)}`);
      }
      return pattern.exec(output.stdout);
    },
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return finished;
    },
  };
}

export function runCommand(args, env) {
  return startCommand(args, env).finished;
}

export async function startServe(env, port = 0) {
  const command = startCommand(["serve", "--port", String(port), "--json"], env);
  const [line] = await command.printed(/^.*\n/);
  return { ...command, ...JSON.parse(line) };
}
