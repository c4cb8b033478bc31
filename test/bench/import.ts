// Imports each document that is named into `toolbooth serve`, as a browser tab does, while an agent makes calls.
// docs/importing.md has the figures.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { load } from "js-yaml";
import { startFakeApi } from "../fakes/api.ts";
import { PASSPHRASE, runCommand, startServe } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { connectClient } from "../support/mcp-client.ts";
import { httpTool } from "../support/sources.ts";
import { medianOf } from "./measure.ts";

const ROUNDS = 7;
const PIECE_BYTES = 2 ** 20;

await using running = new AsyncDisposableStack();
const root = running.adopt(makeTempDir(), removeDir);
const api = running.adopt(await startFakeApi(), (started) => started.close());
const env = { TOOLBOOTH_DATA_DIR: join(root, "data"), TOOLBOOTH_PASSPHRASE: PASSPHRASE };
writeFiles(root, {
  "billing/connection.json": { base_url: api.url, tools: { ping: { permission: "allow" } } },
  "billing/ping.tool.json": httpTool({ method: "GET", endpoint: "/ping" }, {}, { name: "ping" }),
});
await runCommand(["apply", join(root, "billing"), "--publish"], env);
const { stdout: token } = await runCommand(["agent", "add", "bench", "--connection", "billing"], env);
const { mcpUrl, uiUrl } = running.adopt(await startServe(env), (server) => server.stop());
const agent = running.adopt(await connectClient(mcpUrl, token.trim()), (client) => client.close());
const socket = running.adopt(new WebSocket(new URL("/api", uiUrl.replace("http", "ws"))), (open) => open.close());
await once(socket, "open");

const underWay = [];
socket.addEventListener("message", (event) => {
  const { id, data, failure } = JSON.parse(event.data);
  if (failure) underWay[id].reject(new Error(failure.message));
  else underWay[id].resolve(data);
});

/** Resolves to the reply, or to a subscription's first. */
function ask(type, path, input) {
  const id = underWay.push(Promise.withResolvers()) - 1;
  socket.send(JSON.stringify({ type, id, path, input }));
  return underWay[id].promise;
}

async function timed(work) {
  const startedAt = performance.now();
  return { result: await work(), ms: performance.now() - startedAt };
}

async function whileCalling(work) {
  const latencies = [];
  const outcome = { isOver: false };
  const working = timed(work).finally(() => (outcome.isOver = true));
  while (!outcome.isOver) {
    const { result, ms } = await timed(() => agent.call("ping"));
    assert.equal(result.text, '{"id":"1"}');
    latencies.push(ms);
  }
  const calls = `${latencies.length} calls, median ${medianOf(latencies).toFixed(1)} ms, slowest ${Math.max(...latencies).toFixed(0)} ms`;
  return { ...(await working), calls };
}

/** The page opens an import before anyone has chosen a file, so starting its thread is not timed. */
async function withImport(work) {
  const subscription = underWay.length;
  const { id } = await ask("subscription", "importers.open");
  await ask("mutation", "importers.append", { id, base64: "" });
  const result = await work(id);
  socket.send(JSON.stringify({ type: "stop", id: subscription }));
  await ask("mutation", "importers.close", { id });
  return result;
}

async function list(id, bytes) {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    await ask("mutation", "importers.append", { id, base64: bytes.toString("base64", start, start + PIECE_BYTES) });
  }
  return ask("mutation", "importers.read", { id });
}

await ask("mutation", "session.unlock", { passphrase: PASSPHRASE });
for (let call = 0; call < 200; call += 1) await agent.call("ping");

for (const path of process.argv.slice(2)) {
  const bytes = readFileSync(path);
  const json = /\.ya?ml$/.test(path) ? JSON.stringify(load(bytes.toString(), { json: true })) : bytes.toString();
  const [parsing, listing] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    parsing.push((await timed(() => json.startsWith("{") && JSON.parse(json))).ms);
    listing.push((await withImport((id) => timed(() => list(id, bytes)))).ms);
  }
  const [parseMs, listMs] = [medianOf(parsing), medianOf(listing)];
  console.log(`\n${basename(path)}, ${(bytes.length / 1e6).toFixed(1)} MB`);
  console.log(
    `  listing  ${listMs.toFixed(0)} ms, ${(listMs / parseMs).toFixed(1)}× JSON.parse (${parseMs.toFixed(0)} ms)`,
  );

  await withImport(async (id) => {
    const { result: read, calls } = await whileCalling(() => list(id, bytes));
    console.log(`  while listing: ${calls}`);
    const picks = read.operations.map((_, index) => ({ index }));
    const connection = { account_alias: basename(path), base_url: read.addresses[0] ?? "https://api.invalid" };
    const save = (chosen) => whileCalling(() => ask("mutation", "importers.save", { id, picks: chosen, connection }));
    let saving = await save(picks);
    const leftOut = saving.result.rejected;
    const rejectedIndexes = new Set(leftOut.map(({ index }) => index));
    if (leftOut.length > 0) saving = await save(picks.filter(({ index }) => !rejectedIndexes.has(index)));
    const { saved } = saving.result;
    const share = ((100 * saved.length) / picks.length).toFixed(1);
    console.log(
      `  ${saved.length} of ${picks.length} operations (${share}%) saved as valid drafts in ${(saving.ms / 1000).toFixed(1)} s`,
    );
    console.log(`  while converting and saving: ${saving.calls}`);
    for (const [reason, each] of Map.groupBy(leftOut, (operation) => operation.reason))
      console.log(`  ${each.length} left out: ${reason}`);
  });
}
