import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { launchSandbox } from "../../main/isolation/launch.ts";
import { logError } from "../../main/platform/logger.ts";
import { freePort, json, startFakeApi } from "../fakes/api.ts";
import { startUpstream, textResult, upstreamTool } from "../fakes/upstream.ts";
import { PRIVATE_KEY } from "../fakes/vendors/authorization-server.ts";
import { captureLog } from "../integration/platform/helpers.ts";
import { ROOT } from "../support/command.ts";
import { filesContaining, makeTempDir, removeDir } from "../support/files.ts";
import { setUpModel } from "../support/models.ts";
import { httpTool, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";
import { TIME_LIMIT_MS } from "./scale.ts";

// It is given the real function below, so that what goes to each sandbox process can be read.
vi.mock("../../main/isolation/launch.ts");

const MARK = "Zq7xCanary";
/** Has characters that each encoding writes differently. */
const canary = (name) => `${MARK}-${name}/9f+"3a=`;
const ACCESS_TOKEN = `${MARK}-access-token.9f3a`;

const signInsAt = (url) => ({
  bearer: { token_input: { token: canary("bearer") } },
  key_in_header: { token_input: { key: canary("header") } },
  key_in_query: { token_input: { key: canary("query") }, auth_options: { in: "query", name: "key" } },
  basic: { token_input: { username: "someone", password: canary("password") } },
  custom: {
    auth_options: { headers: { "X-Sig": "v1 {secret}" }, params: { s: "{secret}" } },
    token_input: { secret: canary("custom") },
  },
  in_path: { auth_options: { path: "/bot{token}" }, token_input: { token: canary("path").replaceAll(/\W/g, "-") } },
  oauth: {
    auth_options: { token_url: `${url}/token` },
    token_input: { client_id: "id", client_secret: canary("client") },
  },
  oauth_refused: {
    auth_options: { token_url: `${url}/refuses` },
    token_input: { client_id: "id", client_secret: canary("refused") },
  },
  jwt: {
    auth_options: { token_url: `${url}/token`, subject: "someone" },
    token_input: { client_id: "id", private_key: PRIVATE_KEY },
  },
});

/** Ways for a provider to answer, each of which repeats all that it was sent. */
const ANSWERS = {
  ok: (response, echo) =>
    json(response, { data: echo, errors: [{ message: echo }] }, 200, { etag: encodeURIComponent(echo) }),
  text: (response, echo) => response.writeHead(200, { "content-type": "text/html" }).end(echo),
  malformed: (response, echo) => response.writeHead(200, { "content-type": "application/json" }).end(`{${echo}`),
  unauthorized: (response, echo) => json(response, { message: echo }, 401),
  broken: (response, echo) => response.writeHead(500).end(echo),
  redirect: (response, echo) => response.writeHead(302, { location: `/?${encodeURIComponent(echo)}` }).end(echo),
  cut: (response, echo) => response.writeHead(200, { "content-length": 9999 }).write(echo, () => response.destroy()),
  huge: (response, echo) => json(response, echo.repeat(2 ** 20 / echo.length + 1)),
  reset: (response) => response.destroy(),
};

const TOOLS = {
  code: toolSource(
    "code",
    `try { const reply = await http.request({ method: "POST", path: "/" + input.how }); console.log(reply); return reply; }
     catch (error) { console.error(error, error.stack); throw error; }`,
    { properties: { how: { type: "string" } } },
  ),
  http: httpTool({ method: "GET", endpoint: "/{how}" }, { how: "string" }, { name: "http" }),
  graphql: httpTool({ method: "GRAPHQL", endpoint: "/{how}", query: "{ id }" }, { how: "string" }, { name: "graphql" }),
};

function echoingApi() {
  return startFakeApi(({ url, headers, body }, response) => {
    const echo = JSON.stringify({ url, headers, body });
    if (url === "/token") return json(response, { access_token: ACCESS_TOKEN, token_type: "Bearer" });
    if (url === "/refuses") return json(response, { error: "invalid_client", error_description: echo }, 400);
    return ANSWERS[/(\w+)(?:\?|$)/.exec(url)[1]](response, echo);
  });
}

test(
  "a secret that is used with every sign-in, tool kind and failure is then found nowhere",
  async () => {
    const seen = { results: [], window: [], sandbox: [], console: [] };
    const actual = await vi.importActual("../../main/isolation/launch.ts");
    vi.mocked(launchSandbox).mockImplementation(() => {
      const child = actual.launchSandbox();
      const write = child.stdin.write.bind(child.stdin);
      child.stdin.write = (text) => seen.sandbox.push(text) && write(text);
      return child;
    });
    for (const level of ["log", "warn", "error"])
      vi.spyOn(console, level).mockImplementation((...values) => seen.console.push(values.map(String)));
    const [app, api, outDir] = [await Toolbooth.start(), await echoingApi(), makeTempDir()];
    onTestFinished(() => Promise.all([app.dispose(), api.close(), removeDir(outDir)]));
    const readLog = captureLog(app.dataDir);
    const ui = app.windowApi();
    const ask = async (request) => seen.window.push(await request.catch((error) => error.message));

    const proxy_url = `http://someone:${encodeURIComponent(canary("proxy"))}@127.0.0.1:${await freePort()}`;
    const unreachable = {
      base_url: api.url.replace("http", "https"),
      proxy_url,
      token_input: { token: canary("unsent") },
    };
    for (const [key, fields] of Object.entries({ ...signInsAt(api.url), unreachable })) {
      const connection = await app.addConnection({ base_url: api.url, tool_prefix: `${key}_`, ...fields });
      const agent = app.addAgent({ connectionIds: [connection.id] });
      const client = await app.connect(agent);
      for (const [name, source] of Object.entries(TOOLS)) {
        const tool = await app.publish(connection, source);
        // Not one of the later calls' arguments, since a duplicate write would ask again.
        const asking = client.call(`${key}_${name}`, { how: "first-ok" });
        const { id } = await app.promptOf(agent);
        await Promise.all([ask(ui.approvals.list()), ask(ui.approvals.detailsOf({ id }))]);
        await ui.approvals.approve({ id, minutes: 15, widenedPaths: [["how"]] });
        seen.results.push(await asking);
        for (const how of Object.keys(ANSWERS)) seen.results.push(await client.call(`${key}_${name}`, { how }));

        const trial = {
          toolId: tool.id,
          connectionId: connection.id,
          kind: tool.kind,
          source,
          mode: "real",
          replies: [],
        };
        const report = await ui.tools.run({ ...trial, argumentsJson: '{ "how": "ok" }' });
        seen.window.push(report);
        if (report.asCase.input)
          await ui.cases.put({ id: tool.id, version: 0, cases: [{ ...report.asCase, name: "Echo" }] });
        app.configure(tool, { permission: "allow" });
      }
      for (const how of Object.keys(ANSWERS))
        await ask(ui.connections.test({ ...connection.settings, id: connection.id, path: `/${how}` }));
    }

    const echoHeaders = () => JSON.stringify(upstream.headers.at(-1));
    const upstream = await startUpstream([
      upstreamTool("echo", () => textResult(echoHeaders())),
      upstreamTool("fails", () => Promise.reject(new Error(echoHeaders()))),
    ]);
    onTestFinished(upstream.close);
    const command = { command: process.execPath, env: { SECRET_TOKEN: canary("env") } };
    const script = join(ROOT, "test/fakes/upstream-command.ts");
    const remote = await app.setUpServer({ base_url: upstream.url, token_input: { token: canary("upstream") } });
    const local = await app.setUpServer({ ...command, args: [script] });
    await (
      await app.setUpServer({ ...command, args: [script, "broken"] }, { connect: false })
    )
      .check()
      .catch(() => undefined);
    seen.results.push(
      await remote.call("echo"),
      await remote.call("fails"),
      await local.call("env"),
      await local.call("crash"),
    );

    const calls = ["bearer_code", "key_in_query_http", "oauth_graphql"].map((name) => [name, { how: "ok" }]);
    const model = await setUpModel(app, "compatible", { text: "", calls }, "Done.");
    const connectionIds = app.core.connections.all().map(({ id }) => id);
    await ui.playground.setSelection({ connectionIds });
    await ui.playground.send({ host: model.host, text: `My key is ${canary("bearer")}` });
    for await (const change of await ui.playground.watch())
      if (seen.window.push(change) && change.state === "idle") break;

    await Promise.all(
      [
        ui.connections.list(),
        ui.tools.list(),
        ui.agents.list(),
        ui.settings.get(),
        ui.settings.network(),
        ui.model.get(),
      ].map(ask),
    );
    for (const format of ["csv", "jsonl"]) {
      await app
        .windowApi({ chooseFileToSave: (name) => join(outDir, name) })
        .activity.exportToFile({ filter: {}, format });
    }
    await ui.folders.export({ path: join(outDir, "folder"), force: false });
    await ui.backups.create({ path: join(outDir, "backup.db") });

    // The worst case for the application log: errors that quote the credentials exactly as they were sent.
    for (const [index, { url, headers, body }] of api.requests.entries())
      logError(`Request ${index}`, new Error(JSON.stringify({ url, headers, body })));
    logError("Unsent secrets", new Error([proxy_url, canary("env"), canary("upstream"), PRIVATE_KEY].join(" ")));
    expect(readLog().length).toBeGreaterThan(api.requests.length);

    const traces = [
      MARK,
      btoa(`someone:${canary("password")}`).slice(12, -4),
      btoa(`id:${encodeURIComponent(canary("refused"))}`).slice(4, -4),
      PRIVATE_KEY.split("\n")[2],
    ];
    const found = (value) =>
      traces.flatMap((trace) => JSON.stringify(value).match(new RegExp(`.{0,80}${RegExp.escape(trace)}`)) ?? []);
    expect(found(api.requests).length).toBeGreaterThanOrEqual(3);
    expect([model.requests.length, seen.sandbox.length > 100, JSON.stringify(seen.results)]).toEqual([
      2,
      true,
      expect.stringContaining("[redacted]"),
    ]);
    for (const [place, value] of Object.entries({ ...seen, model: model.requests }))
      expect(found(value), place).toEqual([]);
    expect(traces.flatMap((trace) => [app.dataDir, outDir].flatMap((dir) => filesContaining(dir, trace)))).toEqual([]);
  },
  TIME_LIMIT_MS,
);
