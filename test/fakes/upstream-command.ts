// A local MCP server. With "stubborn", it and a child of its own ignore every polite request to stop.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { exactTool, serverFor, textResult, upstreamTool } from "./upstream.ts";

const { START_LOG, SECRET_TOKEN, RELEASE_FILE } = process.env;
const [mode] = process.argv.slice(2);
const pids = [process.pid];

if (START_LOG) appendFileSync(START_LOG, `${Date.now()}\n`);
if (mode === "broken") {
  console.error(`Cannot sign in with ${SECRET_TOKEN}`);
  process.exit(1);
}
if (mode === "stubborn") {
  process.on("SIGTERM", () => undefined);
  setInterval(() => undefined, 1000);
  pids.push(
    spawn(process.execPath, ["-e", 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)'], { stdio: "ignore" })
      .pid,
  );
}

const tools = [
  upstreamTool("pids", () => textResult(JSON.stringify(pids))),
  upstreamTool("env", () => textResult(JSON.stringify(process.env))),
  upstreamTool("crash", () => process.exit(1)),
];
if (mode === "database") {
  const inputSchema = { type: "object", properties: { stage: { enum: ["production"] } } };
  tools.push(upstreamTool("postgres_query", () => textResult("Ran."), { inputSchema }));
}
if (mode === "exact") {
  const leave = () => {
    setTimeout(() => process.stdout.write("", () => process.exit(0)), 20);
    return textResult("ü".repeat(400_000));
  };
  const flood = () => new Promise(() => process.stdout.write("x".repeat(9 * 2 ** 20)));
  tools.push(exactTool("exact"), upstreamTool("leave", leave), upstreamTool("flood", flood));
}
if (mode === "unlistable") {
  // Spoils this process's list, and then runs until the test lets it go.
  const write = async (_, { step }) => {
    tools.slice = () => JSON.parse("{");
    await step(1, 2);
    while (!existsSync(RELEASE_FILE)) await sleep(5);
    return textResult(`${process.pid}`);
  };
  tools.push(upstreamTool("write", write));
}
console.log("A banner, which is not JSON.");
serveStdio(() => serverFor({ tools }), { legacy: mode === "modern" ? "reject" : "serve" });
