import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { conformanceTools, startUpstream } from "../fakes/upstream.ts";
import { ROOT } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const SUITE = join(ROOT, "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js");

const IN_BOTH = `tools-list dns-rebinding-protection server-sse-multiple-streams tools-call-simple-text tools-call-image
  tools-call-audio tools-call-embedded-resource tools-call-mixed-content tools-call-error tools-call-with-progress`;
const SCENARIOS = {
  "2025-11-25": `${IN_BOTH} server-initialize ping server-session-lifecycle`,
  "2026-07-28": `${IN_BOTH} http-header-validation server-stateless caching`,
};

/** They need sampling, prompts or resources, which a server of tools does not have. */
const EXPECTED_FAILURES = `server:
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints
`;

/** The suite cannot send a token, so this adds one. It rewrites only its own address. */
async function startRelay(token) {
  const relay = createServer((incoming, outgoing) => {
    const own = `127.0.0.1:${relay.address().port}`;
    const target = new URL(app.mcpUrl);
    const rewritten = Object.entries(incoming.headers).map(([name, value]) => [name, value.replace(own, target.host)]);
    const headers = { ...Object.fromEntries(rewritten), authorization: `Bearer ${token}` };
    const onward = request(target, { method: incoming.method, headers }, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(outgoing);
    });
    outgoing.on("close", () => onward.destroy());
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => relay.close().closeAllConnections());
  await once(relay, "listening");
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}

test.each(Object.keys(SCENARIOS))(
  "the official conformance suite passes on %s",
  { timeout: 180_000 },
  async (revision) => {
    const upstream = await startUpstream(
      conformanceTools(() =>
        app.configure(toolNamed("comes_and_goes"), { enabled: !toolNamed("comes_and_goes").enabled }),
      ),
    );
    const cwd = writeFiles(makeTempDir(), { "baseline.yml": EXPECTED_FAILURES });
    onTestFinished(() => upstream.close().then(() => removeDir(cwd)));
    const { agent, toolNamed } = await app.setUpServer({ base_url: upstream.url }, { prefix: "" });
    const url = await startRelay(agent.token);

    for (const scenario of SCENARIOS[revision].split(/\s+/)) {
      const args = [
        "server",
        "--url",
        url,
        "--spec-version",
        revision,
        "--scenario",
        scenario,
        "--expected-failures",
        "baseline.yml",
      ];
      const { code = 0, stdout } = await promisify(execFile)(process.execPath, [SUITE, ...args], { cwd }).catch(
        (error) => error,
      );
      expect({ scenario, code, stdout }).toEqual({ scenario, code: 0, stdout: expect.stringMatching(/Passed: [1-9]/) });
    }
  },
);
