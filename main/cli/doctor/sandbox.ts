import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Answer } from "../../../sandbox/messages.ts";
import { confinementFlags } from "../../isolation/launch.ts";
import { SandboxProcess } from "../../isolation/sandbox-process.ts";
import { getNodePath, installationRoot, sandboxAddOnDir } from "../../support/installation.ts";
import { closeServer, listenOnLoopback } from "../../support/loopback.ts";
import { failed, passed, REINSTALL, type Verdict } from "./verdict.ts";

const TIMEOUT_MS = 15_000;
const PREBUILT_TARGETS = "Node 26 on linux-x64, linux-arm64, darwin-arm64 and win32-x64";

/** Returns the reply to its request, and then a word for each way out of the isolate that it finds. */
const HANDLER = `const tool = defineConnectionTool({
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({ path: "/" });
    const found = ["process", "require", "fetch", "setTimeout", "eval", "WebAssembly"].filter((name) => name in globalThis);
    try { (() => {}).constructor("")(); found.push("Function"); } catch {}
    return [data, ...found];
  },
});`;

/** Prints what it was not denied. The file to write lies in a folder that does not exist, so none is ever made. */
const ATTEMPTS = `
  const [readable, writable, port] = process.argv.slice(1);
  const attempts = {
    "read files": () => require("fs").readFileSync(readable),
    "write files": () => require("fs").writeFileSync(writable, ""),
    "start programs": () => require("child_process").execFileSync(process.execPath, ["-v"]),
    "use the network": () => require("events").once(require("net").connect(Number(port), "127.0.0.1").end(), "connect"),
  };
  for (const [name, attempt] of Object.entries(attempts)) {
    Promise.try(attempt).then(() => ({}), (error) => error).then(({ code }) => console.log(code === "ERR_ACCESS_DENIED" ? "denied" : name));
  }`;

export async function checkSandbox(): Promise<Verdict> {
  const token = randomUUID();
  const [echo, ...globals] = await runHandler(token);
  if (echo !== token) {
    const hint = `Its add-on is prebuilt for ${PREBUILT_TARGETS}. If that is what you have: ${REINSTALL}`;
    return failed("A handler did not run in the sandbox, so code tools will not either.", hint);
  }
  const escapes = [...globals.map((name) => `use ${name}`), ...(await attemptsNotDenied())];
  if (escapes.length === 0) return passed("A handler ran. Files, programs and the network are denied to its process.");
  return failed(`The sandbox can ${escapes.join(", ")}.`, `Run no code tool that you do not trust. ${REINSTALL}`);
}

async function runHandler(token: string): Promise<string[]> {
  const sandbox = new SandboxProcess();
  try {
    const outcome = await sandbox.run({
      code: HANDLER,
      input: "{}",
      signal: AbortSignal.timeout(TIMEOUT_MS),
      onRequest: () => Promise.resolve(JSON.stringify({ head: {}, data: token } satisfies Answer)),
      onLog: () => undefined,
    });
    return outcome.type === "returned" ? (JSON.parse(outcome.json) as string[]) : [];
  } finally {
    sandbox.stop();
  }
}

/** Tries, with the sandbox's own Node and flags, what code could if it broke out of the isolate. */
async function attemptsNotDenied(): Promise<string[]> {
  const flags = confinementFlags(sandboxAddOnDir());
  const server = createServer();
  try {
    const port = await listenOnLoopback(server, 0);
    const targets = [join(installationRoot, "package.json"), join(tmpdir(), randomUUID(), "probe"), String(port)];
    const options = { env: {}, timeout: TIMEOUT_MS, windowsHide: true };
    const { stdout } = await promisify(execFile)(getNodePath(), [...flags, "-e", ATTEMPTS, ...targets], options);
    return stdout
      .trim()
      .split("\n")
      .filter((line) => line !== "denied");
  } finally {
    await closeServer(server);
  }
}
