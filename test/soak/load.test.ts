import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { closeServer, listenOnLoopback } from "../../main/support/loopback.ts";
import { json, SECRET } from "../fakes/api.ts";
import { startUpstream, textResult, upstreamTool } from "../fakes/upstream.ts";
import { PASSPHRASE, runCommand, startServe } from "../support/command.ts";
import { prepareDataDirectory } from "../support/data-directory.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { runCommandInProcess } from "../support/in-process-command.ts";
import { connectClient } from "../support/mcp-client.ts";
import { plainClient } from "../support/plain-client.ts";
import { footprintOf } from "../support/processes.ts";
import { httpTool, toolSource } from "../support/sources.ts";
import { IS_FULL, seededRandom, TIME_LIMIT_MS } from "./scale.ts";

const CALLS = IS_FULL ? 100_000 : 3000;
const CALLERS = 64;
const SAMPLES = 200;

const code = (name, body) => toolSource(name, body, { properties: { id: { type: "string" } }, required: ["id"] });
const http = (name, config) => httpTool(config, { id: "string" }, { name });

/** Each gives back the id that it was called with, by way of the provider. */
const SOUND = {
  "read.tool.ts": code(
    "read",
    'return [(await http.request({ path: "/" + input.id })).data.id, globalThis["left"]][0];',
  ),
  "write.tool.ts": code("write", 'return (await http.request({ method: "POST", path: "/w", data: input })).data.id;'),
  "fresh.tool.ts": code(
    "fresh",
    'const before = globalThis["left"]; globalThis["left"] = input.id; return before ?? input.id;',
  ),
  "get.tool.json": http("get", { method: "GET", endpoint: "/{id}", result: "id" }),
  "post.tool.json": http("post", { endpoint: "/w", result: "id" }),
};

/** These share a process with the sound ones. */
const UNRULY = {
  pollutes: 'Object.prototype["id"] = "wrong"; return 1;',
  never_ends: "await new Promise(() => undefined);",
  floods: 'for (let i = 0; i < 1000; i++) console.log("x".repeat(5000)); for (;;) await http.request({ path: "/x" });',
  overflows: 'return "x".repeat(2 ** 21);',
  recurses: "const deeper = () => deeper() + 1; return deeper();",
};

/** These have a connection of their own, with a limit of 1 s. The last ends its whole process. */
const HOSTILE = {
  spins: "for (;;);",
  hoards: "const all = []; for (;;) all.push(new Array(1e6).fill(input.id));",
  aborts: "return new Array(1e9).fill(1).length;",
};

async function startApi() {
  const writes = new Map();
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const id = body ? JSON.parse(body).id : request.url.slice(1);
    if (body) writes.set(id, (writes.get(id) ?? 0) + 1);
    json(response, { id });
  });
  onTestFinished(() => closeServer(server));
  return { url: `http://127.0.0.1:${await listenOnLoopback(server, 0)}`, writes };
}

async function startApp(apiUrl, upstreamUrl) {
  const root = makeTempDir();
  onTestFinished(() => removeDir(root));
  const env = { TOOLBOOTH_DATA_DIR: prepareDataDirectory(join(root, "data")), TOOLBOOTH_PASSPHRASE: PASSPHRASE };
  const filesOf = (bodies) =>
    Object.fromEntries(Object.entries(bodies).map(([name, body]) => [`${name}.tool.ts`, code(name, body)]));
  const folderOf = (key, fields, files, names = Object.keys(files).map((name) => name.split(".")[0])) => {
    const tools = Object.fromEntries(names.map((name) => [name, { permission: "allow" }]));
    writeFiles(join(root, "tools", key), {
      ...files,
      "connection.json": { token_input: { token: SECRET }, ...fields, tools },
    });
  };
  folderOf("sound", { base_url: apiUrl }, { ...SOUND, ...filesOf(UNRULY) });
  folderOf("hostile", { base_url: apiUrl, policy: { limits: { seconds: 1 } } }, filesOf(HOSTILE));
  folderOf("upstream", { provider: "mcp", base_url: upstreamUrl }, {}, ["echo"]);
  expect(await runCommandInProcess(["apply", join(root, "tools"), "--publish"], env)).toMatchObject({ code: 0 });

  const tokens = [];
  for (const name of ["a", "b", "c", "d"]) {
    tokens.push(
      (await runCommand(["agent", "add", name, "--connection", "sound", "hostile", "upstream"], env)).stdout.trim(),
    );
  }
  const app = await startServe(env);
  onTestFinished(() => app.stop());
  return { ...app, tokens, databasePath: join(env.TOOLBOOTH_DATA_DIR, "toolbooth.db") };
}

test(
  `${CALLS} mixed calls from ${CALLERS} callers, 1% of them hostile: each gets its own result, and is on record`,
  async () => {
    const api = await startApi();
    const upstream = await startUpstream([upstreamTool("echo", ({ id }) => textResult(JSON.stringify(id)))]);
    onTestFinished(upstream.close);
    const app = await startApp(api.url, upstream.url);
    const random = seededRandom();
    const pick = (list) => list[Math.floor(random() * list.length)];
    const [sound, bad] = [
      ["read", "read", "write", "fresh", "get", "post", "echo"],
      Object.keys({ ...UNRULY, ...HOSTILE }),
    ];
    const plan = Array.from({ length: CALLS }, () => (random() < 0.01 ? pick(bad) : pick(sound)));

    const [wrong, footprints] = [[], []];
    let next = 0;
    const keepCalling = async (_, caller) => {
      const token = app.tokens[caller % app.tokens.length];
      const client = caller % 8 === 0 ? await connectClient(app.mcpUrl, token, "v1") : plainClient(app.mcpUrl, token);
      while (next < CALLS) {
        const [id, name] = [`call-${next}`, plan[next++]];
        if (next % (CALLS / SAMPLES) === 0 && IS_FULL) footprints.push(footprintOf(app.child.pid));
        const result = await client.call(name, { id });
        const isRight = bad.includes(name) ? result.isError : result.text === JSON.stringify(id);
        if (!isRight) wrong.push({ id, name, ...result });
      }
      await client.close();
    };
    const startedAt = performance.now();
    await Promise.all(Array.from({ length: CALLERS }, keepCalling));
    const seconds = (performance.now() - startedAt) / 1000;

    expect(wrong.slice(0, 5)).toEqual([]);
    expect([...api.writes.values()]).toEqual(plan.filter((name) => name === "write" || name === "post").map(() => 1));
    const database = new Sqlite(app.databasePath);
    const onRecord = "SELECT count(DISTINCT arguments) FROM activity WHERE status IN ('succeeded', 'failed')";
    expect(database.prepare(onRecord).pluck().get()).toBe(CALLS);
    database.close();
    expect(app.output.stderr).toBe("");
    if (IS_FULL) requireFlat(footprints, seconds);
  },
  TIME_LIMIT_MS,
);

/** Hostile handlers make peaks of 500 MB. A leak raises the floor, so a level is the lowest over 10,000 calls. */
function requireFlat(footprints, seconds) {
  const levelAt = (share, figure) => {
    const window = footprints.slice((share - 0.1) * SAMPLES, share * SAMPLES).map((each) => each[figure]);
    return Math.round(Math.min(...window));
  };
  console.log(`${Math.round(CALLS / seconds)} calls/s`);
  for (const figure of ["megabytes", "handles"]) {
    console.log(
      `${figure} by 10,000 calls: ${Array.from({ length: 10 }, (_, tenth) => levelAt((tenth + 1) / 10, figure)).join(" ")}`,
    );
  }
  for (const figure of ["megabytes", "handles"])
    expect(levelAt(1, figure) / levelAt(0.2, figure), figure).toBeLessThan(1.1);
}
