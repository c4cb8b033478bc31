import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { SECRET } from "../fakes/api.ts";
import { PASSPHRASE, runCommand, startServe } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { httpTool, toolSource } from "../support/sources.ts";

const GET = 'await http.request({ path: "/invoices/" + encodeURIComponent(input.id) })';
const code = (name, body) => toolSource(name, body, { properties: { id: { type: "string" } }, required: ["id"] });
const http = (name) =>
  httpTool(
    { method: "GET", endpoint: "/invoices/{id}", result: "{id: id, status: status}" },
    { id: "string" },
    { name },
  );

const TOOLS = {
  "get_one.tool.ts": code("get_one", `const { data } = ${GET};\nreturn { id: data.id, status: data.status };`),
  "get_ten.tool.ts": code(
    "get_ten",
    `let data;\nfor (let i = 0; i < 10; i++) ({ data } = ${GET});\nreturn { id: data.id, status: data.status };`,
  ),
  "fetch_one.tool.json": http("fetch_one"),
  "ask_first.tool.json": http("ask_first"),
};

export const envFor = (dataDir) => ({ TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE });

/** Everything that a benchmark starts, and that ends with it. */
export class Rig extends AsyncDisposableStack {
  static async start() {
    const rig = new Rig();
    rig.apiUrl = (await rig.startScript("loopback-api.ts")).url;
    rig.baseline = await rig.startBaseline();
    return rig;
  }

  async startScript(name, ...args) {
    const child = this.adopt(fork(join(import.meta.dirname, name), args), (started) => started.kill());
    const [url] = await once(child, "message");
    return { url, child };
  }

  async startBaseline(fetches = 1) {
    const { url, child } = await this.startScript("baseline-server.ts", this.apiUrl, fetches);
    return { mcpUrl: url, token: "unused", child };
  }

  tempDir() {
    return this.adopt(makeTempDir(), removeDir);
  }

  /** Publishes the tools, and `moreTools` others, and adds an agent. */
  async prepare({ dataDir = this.tempDir(), moreTools = 0, withUpstream = false } = {}) {
    const allow = { permission: "allow" };
    const token_input = { token: SECRET };
    // As one word, so that a search of the log for a number finds none of these.
    const others = Array.from({ length: moreTools }, (_, index) => [`other${index}.tool.json`, http(`other${index}`)]);
    const folder = this.tempDir();
    writeFiles(join(folder, "bench"), {
      "connection.json": {
        base_url: this.apiUrl,
        token_input,
        tools: { get_one: allow, get_ten: allow, fetch_one: allow },
      },
      ...TOOLS,
      ...Object.fromEntries(others),
    });
    const server = {
      provider: "mcp",
      base_url: this.baseline.mcpUrl,
      token_input,
      tool_prefix: "up_",
      tools: { get: allow },
    };
    if (withUpstream) writeFiles(folder, { "upstream/connection.json": server });

    const keys = withUpstream ? ["bench", "upstream"] : ["bench"];
    let output;
    for (const command of [
      ["apply", folder, "--publish"],
      ["agent", "add", `bench ${Date.now()}`, "--connection", ...keys],
    ]) {
      output = await runCommand(command, envFor(dataDir));
      assert.equal(output.code, 0, output.stderr);
    }
    return { dataDir, token: output.stdout.trim() };
  }

  async serve(prepared) {
    return { ...prepared, ...this.adopt(await startServe(envFor(prepared.dataDir)), (server) => server.stop()) };
  }
}
