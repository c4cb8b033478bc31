import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "fast-check";
import { generate } from "selfsigned";
import { afterAll, expect, test } from "vitest";
import { connectionInputSchema } from "../../main/connections/connection.ts";
import { createCore } from "../../main/core.ts";
import { REQUEST_STAGES } from "../../main/execution/pipeline/pipeline.ts";
import { json, startFakeApi } from "../fakes/api.ts";
import { startUpstream, textResult, upstreamTool } from "../fakes/upstream.ts";
import { until } from "../support/clock.ts";
import { PASSPHRASE } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { Gate } from "../support/gate.ts";
import { plainClient } from "../support/plain-client.ts";
import { httpTool, toolSource } from "../support/sources.ts";
import { LENIENT_STOPS, STRICT_STOPS } from "../support/stop-controls.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const SANDBOX_SLOTS = 32;
const STOPS = { ...STRICT_STOPS, ...LENIENT_STOPS };

/** Every call ends with a write to `/last`. With `hasWritten` it has made another write before it waits. */
const WAITS = [
  { wait: "sandbox queue", connection: "busy" },
  { wait: "response", connection: "plain", read: "/slow" },
  { wait: "response", connection: "plain", read: "/slow", hasWritten: true },
  { wait: "back-off", connection: "plain", read: "/busy" },
  { wait: "back-off", connection: "plain", read: "/busy", hasWritten: true },
  { wait: "token", connection: "oauth", hasWritten: true },
  { wait: "token", connection: "oauth" },
  { wait: "token", connection: "oauth", kind: "http" },
  { wait: "token", connection: "mcpWithOauth", kind: "upstream" },
  { wait: "socket", connection: "tls", hasWritten: true },
  { wait: "socket", connection: "tls" },
  { wait: "socket", connection: "tls", kind: "http" },
  { wait: "server", connection: "mcp", kind: "upstream" },
  { wait: "approval", connection: "plain" },
  { wait: "approval", connection: "plain", kind: "http" },
  { wait: "approval", connection: "plain", askAt: "write" },
  { wait: "approval", connection: "plain", askAt: "write", hasWritten: true },
].map((spec, index) => ({ kind: "code", hasWritten: false, id: `w${index}`, ...spec }));

const ARGUMENTS = { id: { type: "string" }, hasWritten: { type: "boolean" }, read: { type: "string" } };
const SOURCES = {
  code: toolSource(
    "t",
    `const write = (path: string) => http.request({ method: "POST", path, data: { id: input.id } });
     if (input.hasWritten) await write("/first").then(() => http.request({ path: "/checkpoint" }));
     if (input.read) await http.request({ path: input.read });
     await write("/last").catch(() => write("/last"));`,
    { properties: ARGUMENTS },
  ),
  http: httpTool({ method: "POST", endpoint: "/last", timeout_ms: 30_000 }, ARGUMENTS),
};

const gates = Object.fromEntries(
  ["checkpoint", "slow", "busy", "token", "socket", "server"].map((name) => [name, new Gate()]),
);
let lastWriteIds = [];
let [busyCount, tokenGeneration] = [0, 0];
const isTokenStale = ({ authorization = "" }) =>
  authorization.startsWith("Bearer") && authorization !== `Bearer token-${tokenGeneration}`;

function answer({ url, headers, body }, response) {
  // Each request then needs a socket of its own.
  if (response.socket.encrypted) response.setHeader("connection", "close");
  const gate = gates[url.slice(1)];
  if (url === "/token")
    return gate.pass(() => json(response, { access_token: `token-${tokenGeneration}`, token_type: "Bearer" }));
  if (isTokenStale(headers)) return json(response, {}, 401);
  if (url === "/busy" && gate.isClosed) return json(response, (busyCount += 1), 429);
  if (url === "/last") lastWriteIds.push(JSON.parse(body).id);
  return gate ? gate.pass(() => json(response, {})) : json(response, {});
}

const altNames = [{ type: 7, ip: "127.0.0.1" }];
const { cert, private: key } = await generate([{ name: "commonName", value: "127.0.0.1" }], {
  keyType: "ec",
  algorithm: "sha256",
  extensions: [
    { name: "basicConstraints", cA: true },
    { name: "subjectAltName", altNames },
  ],
});
const [api, tlsApi] = await Promise.all([startFakeApi(answer), startFakeApi(answer, { cert, key })]);
/** Delays the TLS handshake while `gates.socket` is closed. */
const relay = createServer((socket) => {
  socket.on("error", () => undefined);
  gates.socket.pass(() => {
    if (socket.destroyed) return;
    const target = connect(Number(new URL(tlsApi.url).port), "127.0.0.1").on("error", () => socket.destroy());
    socket
      .on("close", () => target.destroy())
      .pipe(target)
      .pipe(socket);
  });
});
await once(relay.listen(0, "127.0.0.1"), "listening");
const upstream = await startUpstream([upstreamTool("write", ({ id }) => textResult(`${lastWriteIds.push(id)}`))]);
upstream.intercept = ({ headers }, response) => {
  if (isTokenStale(headers)) return response.writeHead(401).end();
  const isGated = headers["mcp-method"] === "tools/list" && !headers.authorization;
  return isGated && new Promise((resolve) => gates.server.pass(resolve));
};

const app = await Toolbooth.shared();
/** Commits as a command does: on a database connection of its own. */
const commandCore = createCore(app.dataDir);
await commandCore.vault.unlock(PASSPHRASE);
afterAll(() => Promise.all([api.close(), tlsApi.close(), upstream.close(), commandCore.close(), relay.close()]));

const oauth = {
  auth_options: { token_url: `${api.url}/token` },
  token_input: { client_id: "id", client_secret: "secret" },
};
const CONNECTION_FIELDS = {
  busy: { base_url: api.url },
  plain: { base_url: api.url },
  oauth: { base_url: api.url, ...oauth },
  tls: {
    base_url: `https://127.0.0.1:${relay.address().port}`,
    ca_file: join(writeFiles(app.dataDir, { "ca.pem": cert }), "ca.pem"),
  },
  mcp: { provider: "mcp", base_url: upstream.url },
  mcpWithOauth: { provider: "mcp", base_url: upstream.url, ...oauth },
};
const builds = {
  code: await app.core.authoring.build("code", SOURCES.code),
  http: await app.core.authoring.build("http", SOURCES.http),
};

/** The ids of the calls whose last write has entered the request stages. */
const startedWriteIds = new Set();
REQUEST_STAGES.unshift((request, call, next) => {
  if (!/\/(?:first|checkpoint|slow|busy)$/.test(request.description.url)) startedWriteIds.add(call.input.id);
  return next();
});
afterAll(() => void REQUEST_STAGES.shift());

/** Connections outlive a run where they can, so that their sandbox processes do. */
async function createTarget() {
  const { connections, tools, upstreams, store } = app.core;
  const getConnection = (name) =>
    connections.findByKey(name) ??
    connections.create(
      connectionInputSchema.parse({ account_alias: name, tool_prefix: `${name}_`, ...CONNECTION_FIELDS[name] }),
      name,
    );
  const publishedTools = [];
  for (const { id, connection: connectionName, kind, wait, askAt } of WAITS) {
    const connection = getConnection(connectionName);
    const settings = { permission: wait === "approval" ? "ask" : "allow", askAt };
    if (kind === "upstream") {
      await upstreams.of(connection).check();
      publishedTools.push(await app.publishSaved(tools.ofConnection(connection.id)[0], "allow"));
      continue;
    }
    store.write(() => {
      const definition = { ...builds[kind].definition, name: id };
      const draft = { toolId: randomUUID(), connectionId: connection.id, kind, baseRevision: 0, source: SOURCES[kind] };
      const { version } = tools.addRevision(draft, definition);
      const tool = tools.publish(draft.toolId, version, { ...builds[kind], definition, revision: 1 }, { enable: true });
      app.configure(tool, settings);
      publishedTools.push(tool);
    });
  }
  const agent = app.addAgent({ connectionIds: connections.all().map(({ id }) => id) });
  return { agent, tools: publishedTools, connections: connections.all() };
}

/** Resolves, once every call is in its wait, to the promises of their results. */
async function startCalls({ agent }, client) {
  const results = new Map();
  const call = ({ id, connection, kind, hasWritten, read }, toolName = kind === "upstream" ? "write" : id) =>
    client.call(`${connection}_${toolName}`, { id, hasWritten, read });
  const startAll = (isIncluded) => WAITS.filter(isIncluded).forEach((spec) => results.set(spec, call(spec)));
  const countWaits = (isIncluded) => WAITS.filter(isIncluded).length;

  gates.checkpoint.close();
  startAll(({ hasWritten }) => hasWritten);
  await until(() => app.promptsOf(agent).length === 1);
  app.core.approvals.approve(app.promptsOf(agent)[0].id);
  await until(() => gates.checkpoint.heldCount === countWaits(({ hasWritten }) => hasWritten));

  for (const gate of Object.values(gates)) gate.close();
  tokenGeneration += 1;
  gates.checkpoint.open();
  await until(() => gates.token.heldCount === 1);
  const fillers = Array.from({ length: SANDBOX_SLOTS }, () => call({ ...WAITS[0], id: "filler", read: "/slow" }, "w0"));
  await until(() => gates.slow.heldCount === SANDBOX_SLOTS + 1);
  app.core.upstreams.of(app.core.connections.getByKey("mcp")).doubt();
  startAll(({ hasWritten }) => !hasWritten);

  const waitingAtWrite = WAITS.filter(({ wait }) => ["token", "socket", "server"].includes(wait));
  await until(
    () =>
      waitingAtWrite.every(({ id }) => startedWriteIds.has(id)) &&
      [gates.slow, gates.token, gates.socket, gates.server].map(({ heldCount }) => heldCount).join() ===
        `${SANDBOX_SLOTS + 2},2,3,1` &&
      busyCount >= 2 &&
      app.promptsOf(agent).length === countWaits(({ wait }) => wait === "approval") &&
      app.core.log.list({ agentId: agent.id, status: "open", limit: 100 }).length === WAITS.length + SANDBOX_SLOTS,
  );
  return { results, fillers };
}

function isAllowedToFinish({ wait, hasWritten }, stop) {
  if (stop === "Publish") return hasWritten || wait !== "approval";
  if (stop in LENIENT_STOPS) return hasWritten;
  // A pending approval is kept through a pause, and is a person's answer to Ask.
  return wait === "approval" && (stop === "Pause all" || stop === "a change to Ask");
}

async function checkStops(stopNames, isFromCommand, firstWait) {
  const target = await createTarget();
  const client = plainClient(app.mcpUrl, target.agent.token);
  [lastWriteIds, busyCount] = [[], 0];
  startedWriteIds.clear();
  const { results, fillers } = await startCalls(target, client);
  expect(lastWriteIds).toEqual([]);

  // Nothing runs between a command's commit and the end of the first wait, so only reauthorization can notice it.
  const core = isFromCommand && stopNames.length === 1 && stopNames[0] !== "Pause all" ? commandCore : app.core;
  commandCore.store.catchUp();
  const appliedStops = [];
  for (const name of stopNames) {
    await nextTurn();
    try {
      STOPS[name](core, target);
      appliedStops.push(name);
    } catch (error) {
      // An earlier stop has removed what this one acts on.
      if (appliedStops.length === 0) throw error;
    }
  }
  gates[firstWait].open();
  await Promise.all(WAITS.filter(({ wait }) => wait === firstWait).map((spec) => results.get(spec)));
  for (const gate of Object.values(gates)) gate.open();
  for (const { id } of app.promptsOf(target.agent)) app.core.approvals.approve(id);
  if (app.core.pause.isPaused) {
    await Promise.all(WAITS.filter(({ wait }) => wait !== "approval").map((spec) => results.get(spec)));
    assert.deepEqual(lastWriteIds, []);
    app.core.pause.setPaused(false);
  }
  await Promise.all([...fillers, ...results.values()]);

  const finishing = WAITS.filter((spec) => appliedStops.every((stop) => isAllowedToFinish(spec, stop)));
  const fillerIds = finishing.includes(WAITS[0]) ? Array(SANDBOX_SLOTS).fill("filler") : [];
  const sortIds = (ids) => ids.toSorted((a, b) => a.localeCompare(b));
  expect(sortIds(lastWriteIds)).toEqual(sortIds([...fillerIds, ...finishing.map(({ id }) => id)]));
  for (const [spec, result] of results) {
    const statement = spec.hasWritten
      ? /already succeeded.*: POST \/first\./
      : /Nothing was sent|No write has taken effect/;
    const { isError, text } = await result;
    const canFinish = finishing.includes(spec);
    expect({ spec, isError, text }).toEqual({
      spec,
      isError: !canFinish,
      text: expect.stringMatching(canFinish ? /./ : statement),
    });
  }
  client.close();
  app.core.store.write(() => app.core.tools.all().forEach(({ id, version }) => app.core.tools.delete(id, version)));
}

test(
  "after any stop control, in any kind of wait, only a call that may finish writes",
  { timeout: 600_000 },
  async () => {
    const names = Object.keys(STOPS);
    const stopSequence = fc.uniqueArray(fc.constantFrom(...names), { minLength: 1, maxLength: 3 });
    const firstWaits = ["token", "socket", "server"];
    // Each control alone first, alternately from the window and from a command, and then random sequences.
    const examples = names.map((name, index) => [[name], index % 2 === 1, firstWaits[index % 3]]);
    await fc.assert(fc.asyncProperty(stopSequence, fc.boolean(), fc.constantFrom(...firstWaits), checkStops), {
      examples,
      numRuns: examples.length + 8,
      endOnFailure: true,
    });
  },
);
