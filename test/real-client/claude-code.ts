// Has the real Claude Code make one approved write, through the entry that Connect wrote. docs/clients.md has the command.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { json, SECRET, startFakeApi } from "../fakes/api.ts";
import { PASSPHRASE, runCommand, startServe } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { signInAt } from "../support/window-api.ts";
import { startScriptedModel } from "./scripted-model.ts";

const TOOL = "mcp__toolbooth__refund";
const INPUT = { amount: 12.5, note: "Zürich #4812" };

assert.ok(process.argv[2], "Give the path of Claude Code's executable.");
// Unlike Node's own list, this has interfaces that are down or have no address.
const links = JSON.parse(execFileSync("ip", ["-json", "link"], { encoding: "utf8" }));
const outward = links.filter(({ link_type }) => link_type !== "loopback").map(({ ifname }) => ifname);
assert.deepEqual(outward, [], "This runs only where loopback is the one interface. Use npm run test:real-client.");

await using running = new AsyncDisposableStack();
const root = running.adopt(makeTempDir(), removeDir);
const [home, project] = [join(root, "home"), join(root, "project")];
for (const folder of [home, project]) mkdirSync(folder);
const homeEnv = {
  HOME: home,
  XDG_CONFIG_HOME: join(home, ".config"),
  CLAUDE_CONFIG_DIR: "",
  CODEX_HOME: "",
  GEMINI_CLI_HOME: "",
};
const env = { ...homeEnv, TOOLBOOTH_DATA_DIR: join(root, "data"), TOOLBOOTH_PASSPHRASE: PASSPHRASE };
const close = (opened) => opened.close();

const api = running.adopt(await startFakeApi((_, response) => json(response, { id: "refund-77" })), close);
const model = running.adopt(await startScriptedModel(TOOL, INPUT), close);
writeFiles(root, {
  "tools/billing/connection.json": {
    base_url: api.url,
    token_input: { token: SECRET },
    tools: { refund: { permission: "ask" } },
  },
  "tools/billing/refund.tool.ts": REFUND_TOOL,
});
for (const command of [
  ["apply", join(root, "tools"), "--publish"],
  ["agent", "add", "Claude", "--connection", "billing"],
]) {
  const { code, stderr } = await runCommand(command, env);
  assert.equal(code, 0, stderr);
}
const { uiUrl } = running.adopt(await startServe(env), (server) => server.stop());
const tab = running.adopt(await signInAt(uiUrl), close);
const [agent] = await tab.query("agents.list");
const { path } = await tab.mutate("clients.connect", { id: agent.id, client: "claude-code" });
assert.equal(path, join(home, ".claude.json"));

const run = promisify(execFile)(resolve(process.argv[2]), ["-p", "Refund the order.", "--allowedTools", TOOL], {
  cwd: project,
  timeout: 90_000,
  env: {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: root,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  },
});
running.adopt(run.child, (child) => child.kill()).stdin.end();

let prompt;
while (!([prompt] = await tab.query("approvals.list"))[0]) {
  const ended = await Promise.race([run, sleep(50)]);
  assert.ok(!ended, `The client ended before a prompt appeared: ${JSON.stringify(ended)}`);
}
assert.equal(api.requests.length, 0, "A request was sent before the approval.");
await tab.mutate("approvals.approve", { id: prompt.id });
const { stdout } = await run;

assert.deepEqual(
  api.requests.map(({ method, url, body }) => [method, url, JSON.parse(body)]),
  [["POST", "/refunds", INPUT]],
);
assert.deepEqual(model.results[0].content, [{ type: "text", text: '{"refundId":"refund-77"}' }]);
assert.match(stdout, /refund-77/);
const calls = await tab.query("activity.list", { text: "4812", limit: 10 });
assert.deepEqual(
  calls.map(({ actor, status }) => [actor, status]),
  [["Claude", "succeeded"]],
);
console.log(`Claude Code asked, waited for the approval, wrote once, and printed: ${stdout.trim()}`);
