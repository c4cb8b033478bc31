import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { json, SECRET } from "../fakes/api.ts";
import { startUpstream, upstreamTool } from "../fakes/upstream.ts";
import {
  ANY_REQUEST_TOOL,
  BODY_LINE,
  CLOSE_TICKET_TOOL,
  httpTool,
  REFUND_TOOL,
  toolSource,
} from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const ui = app.windowApi();

function run(connection, source, input, mode, replies = []) {
  const kind = source.startsWith("{") ? "http" : "code";
  const typed = replies.map((reply) => (typeof reply === "string" ? { status: "200", body: reply } : reply));
  const place = { toolId: randomUUID(), connectionId: connection.id };
  return ui.tools.run({ ...place, kind, source, argumentsJson: JSON.stringify(input), mode, replies: typed });
}

/** Saves a tool with these cases, and gives the function that replays them on a text. */
async function withCases(connection, source, cases) {
  const { id } = await app.save(connection, source);
  await ui.cases.put({ id, version: 0, cases: cases.map((each) => ({ ...each, name: each.name || "A case" })) });
  return (changed = source) => ui.cases.replay({ id, source: changed });
}

const sent = ({ api }) => api.requests.map(({ method, url }) => `${method} ${url}`);

describe("a dry run", () => {
  test("sends the reads, and stops at the first write, which it shows", async () => {
    const connection = await app.addConnection();
    const report = await run(connection, CLOSE_TICKET_TOOL, { id: 7 }, "dry");
    expect(sent(connection)).toEqual(["GET /tickets/7"]);
    expect(report.heldBack).toMatchObject([
      { method: "POST", url: `${connection.api.url}/notes?notify=false`, body: '{"ticket":7,"read":"1"}' },
    ]);
    expect(report.exchanges.map(({ fate }) => fate)).toEqual(["succeeded", "not-sent"]);
    expect(report.asCase).toContain("did not run to its end");
  });

  test("goes on with typed replies, and the log says that no write was sent", async () => {
    const connection = await app.addConnection();
    const failing = CLOSE_TICKET_TOOL.replace('return "closed"', 'throw new Error("late")');
    const { result } = await run(connection, failing, { id: 7 }, "dry", ["{}", ""]);
    expect([result.text, sent(connection)]).toEqual(["late", ["GET /tickets/7"]]);
    const [entry] = app.core.log.list({ connectionId: connection.id, callsOnly: true, limit: 1 });
    expect(app.core.log.get(entry.id).details.exchanges.map(({ isSimulated }) => isSimulated)).toEqual([
      undefined,
      true,
      true,
    ]);
  });

  test.each([
    [
      "a handler that catches the stop",
      toolSource("t", 'for (let i = 0; i < 3; i++) await http.request({ method: "PUT", path: "/a" }).catch(() => 0);'),
    ],
    [
      "writes side by side",
      toolSource("t", 'await Promise.all(["/a", "/b"].map((path) => http.request({ method: "DELETE", path })));'),
    ],
    ["a write that nothing awaits", toolSource("t", 'http.request({ method: "POST", path: "/a" });')],
    ["an HTTP tool", httpTool({ endpoint: "/a", method: "PATCH" })],
    ["a GraphQL mutation", httpTool({ endpoint: "/a", method: "GRAPHQL", query: "mutation { close }" })],
  ])("sends no write of %s", async (_, source) => {
    const connection = await app.addConnection();
    const { heldBack } = await run(connection, source, {}, "dry");
    expect([heldBack.length, sent(connection)]).toEqual([1, []]);
  });

  test("sends a POST that only reads", async () => {
    const connection = await app.addConnection({ policy: { reads: ["/search"] } });
    await run(connection, ANY_REQUEST_TOOL, { options: { method: "POST", path: "/search" } }, "dry");
    await run(connection, httpTool({ endpoint: "/graphql", method: "GRAPHQL", query: "{ id }" }), {}, "dry");
    expect(sent(connection)).toEqual(["POST /search", "POST /graphql"]);
  });

  test("of an MCP server's tool is sent only if the server marks it read-only", async () => {
    const upstream = await startUpstream([
      upstreamTool("write"),
      upstreamTool("read", undefined, { annotations: { readOnlyHint: true } }),
    ]);
    onTestFinished(upstream.close);
    const { connection, toolNamed } = await app.setUpServer({ base_url: upstream.url });
    const runTool = (name, mode) => {
      const { id: toolId, published } = toolNamed(name);
      const place = { toolId, connectionId: connection.id, kind: "upstream", source: published.program.source };
      return ui.tools.run({ ...place, argumentsJson: '{ "id": 7 }', mode, replies: [] });
    };
    expect(await runTool("write", "dry")).toMatchObject({
      result: { text: "Stopped at CALL write, which was not sent." },
      heldBack: [{ method: "CALL", url: "mcp:write", body: '{"id":7}' }],
      exchanges: [{ fate: "not-sent" }],
    });
    await expect(runTool("write", "offline")).rejects.toThrow("cannot run offline");
    expect(upstream.calls).toEqual([]);
    await runTool("read", "dry");
    await runTool("write", "real");
    expect(upstream.calls.map(({ name }) => name)).toEqual(["read", "write"]);
  });
});

test("Pause all refuses the runs that would send, on record, and leaves offline runs and cases alone", async () => {
  const connection = await app.addConnection();
  const { asCase } = await run(connection, REFUND_TOOL, { amount: 5 }, "offline", ['{"id":"1"}']);
  const replay = await withCases(connection, REFUND_TOOL, [asCase]);
  const unpaused = await replay();
  app.core.pause.setPaused(true);
  onTestFinished(() => app.core.pause.setPaused(false));
  for (const mode of ["real", "dry"])
    await expect(run(connection, CLOSE_TICKET_TOOL, { id: 7 }, mode)).rejects.toThrow("All calls are paused");
  expect((await run(connection, REFUND_TOOL, { amount: 5 }, "offline", ['{"id":"1"}'])).result.isError).toBe(false);
  await expect(run(connection, REFUND_TOOL, {}, "offline")).rejects.toThrow('"amount" is required');
  expect(await replay()).toEqual(unpaused);
  expect(sent(connection)).toEqual([]);
  const logged = app.core.log.list({ connectionId: connection.id, callsOnly: true, limit: 9 });
  expect(logged.map(({ status }) => status)).toEqual(["refused", "refused"]);
});

describe("an offline run", () => {
  test("sends nothing, and keeps to the policy", async () => {
    const connection = await app.addConnection({ policy: { refuse: ["/admin/**"] }, token_input: { key: SECRET } });
    const send = async (options, ...replies) =>
      (await run(connection, ANY_REQUEST_TOOL, { options }, "offline", replies)).result.text;
    expect(JSON.parse(await send({ path: "/a" }, '{ "id": 1, /* typed */ }')).data).toEqual({ id: 1 });
    expect(JSON.parse(await send({ path: "/a" }, "plain words")).data).toBe("plain words");
    expect(await send({ path: "/a" }, { status: "429", body: '{"why":"busy"}' })).toContain("HTTP 429");
    expect(await send({ path: "/admin/x" }, "{}")).toContain("refused");
    expect(await send({ path: "/a", headers: { "x-api-key": "mine" } }, "{}")).toContain("carries credentials");
    expect(sent(connection)).toEqual([]);
  });

  test.each([
    [{ status: "200", body: '{\n"id": }' }, "Line 2"],
    [{ status: "ok", body: "" }, "status from 200 to 599"],
    [{ status: "200", body: '{ "id": 12345678901234567890 }' }, "in quotes"],
  ])("refuses the reply %j", async (reply, message) => {
    await expect(run(await app.addConnection(), REFUND_TOOL, { amount: 1 }, "offline", [reply])).rejects.toThrow(
      message,
    );
  });
});

describe("a case", () => {
  test.each([
    [
      "JSON with a long id",
      {},
      (response) =>
        response
          .writeHead(200, { "content-type": "application/json", link: "<x>" })
          .end('{ "id": 12345678901234567890, "f": 1e300 }'),
    ],
    [
      "JSON read as text",
      { responseType: "text" },
      (response) => response.writeHead(200, { "content-type": "application/json" }).end('{ "a":  1 }'),
    ],
    [
      "Latin-1 text",
      {},
      (response) =>
        response.writeHead(200, { "content-type": "text/plain; charset=latin1" }).end(Buffer.from("café", "latin1")),
    ],
    ["an empty reply", { method: "DELETE" }, (response) => response.writeHead(204).end()],
    ["an error", { method: "POST", data: { a: [1] } }, (response) => json(response, { message: "No" }, 422)],
    [
      "an error with white space",
      {},
      (response) => response.writeHead(400, { "content-type": "application/json" }).end('{ "message": "No" }'),
    ],
    ["an echoed secret", {}, (response) => json(response, { token: SECRET })],
    [
      "a form",
      {
        method: "POST",
        headers: { "content-type": "application/x-www-form-urlencoded", "x-a": "1" },
        data: { a: [1, 2] },
      },
      (response) => json(response, null),
    ],
  ])("recorded from %s passes with no network, from a run and from the log", async (_, options, answer) => {
    const source = ANY_REQUEST_TOOL.replace(
      "return http.request(input.options as any)",
      "const { status, data, headers } = await http.request(input.options as any); return [status, data, headers.link]",
    );
    const { connection, call, agent, tool } = await app.setUp(source);
    connection.api.answer = (_request, response) => answer(response);
    const input = { options: { path: "/a b/%2F", params: { q: ["x y", "&"] }, ...options } };
    await call(input);
    const cases = [
      (await run(connection, source, input, "real")).asCase,
      await ui.cases.fromLog({ entryId: app.callsOf(agent)[0].id }),
    ];
    await ui.cases.put({ id: tool.id, version: 0, cases: cases.map((each) => ({ ...each, name: "Recorded" })) });

    expect((await ui.cases.replay({ id: tool.id })).map(({ differences }) => differences)).toEqual([[], []]);
    expect(connection.api.requests).toHaveLength(2);
    expect(JSON.stringify(cases)).not.toMatch(/canary|127\.0\.0\.1/);
  });

  test("recorded with a file replays its name, type and size", async () => {
    const connection = await app.addConnection({ policy: { files: true } });
    const headers = {
      "content-type": "image/png",
      "content-disposition": "attachment; filename*=UTF-8''%E2%82%AC.png",
    };
    connection.api.answer = ({ method }, response) =>
      method === "GET" ? response.writeHead(200, headers).end("bytes") : json(response, {});
    const source = toolSource(
      "t",
      `const { data } = await http.request({ path: "/f", responseType: "file" });
      await http.request({ method: "POST", path: "/u", data }); return [data.filename, data.mimeType, data.sizeBytes];`,
    );
    const { asCase } = await run(connection, source, {}, "real");
    expect(asCase.result).toEqual(["€.png", "image/png", 5]);
    expect(await (await withCases(connection, source, [asCase]))()).toMatchObject([{ differences: [] }]);
  });

  test("passes for any reply that it was recorded from", async () => {
    const connection = await app.addConnection();
    const source = httpTool({ endpoint: "/items/{id}", method: "PUT" }, { id: "string", value: {} });
    await fc.assert(
      fc.asyncProperty(fc.jsonValue({ maxDepth: 3 }), fc.stringMatching(/^[a-z %/é]{1,8}$/), async (reply, id) => {
        connection.api.answer = (_request, response) => json(response, reply);
        const { asCase } = await run(connection, source, { id, value: [id] }, "real");
        expect(await (await withCases(connection, source, [asCase]))()).toMatchObject([{ differences: [] }]);
      }),
      { numRuns: 40 },
    );
  });

  test.each([
    [
      '"/notes"',
      '"/comments"',
      [
        "It sent POST /comments, which the case does not expect.",
        "It did not send POST /notes.",
        "It did not send PUT /tickets/7.",
      ],
    ],
    ["notify: false", "notify: true", ['POST /notes: query.notify is "true", but should be "false".']],
    [
      'status: "closed"',
      'status: "closed", public: true',
      ["PUT /tickets/7: body.public is true, but should be absent."],
    ],
    ['return "closed"', 'return "done"', ['result is "done", but should be "closed".']],
    ['return "closed"', 'throw new Error("No")', ["It failed: No"]],
    [
      '"integer"',
      '"string"',
      [
        "It did not send GET /tickets/7.",
        "It did not send POST /notes.",
        "It did not send PUT /tickets/7.",
        'It failed: Invalid arguments: "id" must be string (type).',
      ],
    ],
  ])("names what differs once %s becomes %s", async (from, to, differences) => {
    const connection = await app.addConnection();
    const replay = await withCases(connection, CLOSE_TICKET_TOOL, [
      (await run(connection, CLOSE_TICKET_TOOL, { id: 7 }, "real")).asCase,
    ]);
    expect(await replay(CLOSE_TICKET_TOOL.replace(from, to))).toMatchObject([{ differences }]);
  });

  test("lets reads come in any order, but not writes", async () => {
    const connection = await app.addConnection();
    const source = (method, paths) =>
      toolSource(
        "t",
        `for (const path of ${JSON.stringify(paths)}) await http.request({ method: "${method}", path });`,
      );
    const differencesFor = async (method) => {
      const replay = await withCases(connection, source(method, ["/a", "/b"]), [
        { requests: ["/a", "/b"].map((path) => ({ method, path })) },
      ]);
      return (await replay(source(method, ["/b", "/a"])))[0].differences;
    };
    expect(await differencesFor("get")).toEqual([]);
    expect(await differencesFor("post")).toEqual(["POST /a came after a write that it should precede."]);
  });

  test("checks only what it states, gives the line of a throw, and can be brought up to date", async () => {
    const connection = await app.addConnection();
    const cases = [
      { input: { amount: 1 }, requests: [{ method: "POST", path: "/refunds", reply: { body: { id: 9 } } }] },
      { input: { amount: 1 }, requests: [{ method: "POST", path: "/refunds", body: {} }], result: 1 },
      { input: {}, error: '"amount" is required' },
    ];
    const [loose, wrong, refused] = await (await withCases(connection, REFUND_TOOL, cases))();
    expect([loose.differences, refused.differences, wrong.line]).toEqual([[], [], BODY_LINE + 1]);
    expect(await (await withCases(connection, REFUND_TOOL, [wrong.actual]))()).toMatchObject([{ differences: [] }]);
  });

  test.each([
    ["only 64 KiB", {}, (response) => json(response, "x".repeat(70_000))],
    ["kept no bodies", { log_bodies: false }, (response) => json(response, {})],
    ["got no usable reply", {}, (response) => response.destroy()],
  ])("is not made from a call of which the log has too little: %s", async (why, fields, answer) => {
    const { api, call, agent } = await app.setUp(REFUND_TOOL, { connection: fields });
    api.answer = (_request, response) => answer(response);
    await call({ amount: 1 });
    await expect(ui.cases.fromLog({ entryId: app.callsOf(agent)[0].id })).rejects.toThrow(why);
  });

  test("is typed with errors by line, is not saved over a newer list, and goes with its tool", async () => {
    const { id, version } = await app.save(await app.addConnection(), REFUND_TOOL);
    await expect(ui.cases.read('{ "name": "a",\n "requests": [{ "path": "a?b" }] }')).rejects.toThrow(
      "Line 2: requests.0.path",
    );
    await ui.cases.put({ id, version: 0, cases: [await ui.cases.read('{ "name": "a", }')] });
    await expect(ui.cases.put({ id, version: 0, cases: [] })).rejects.toThrow("changed elsewhere");
    await ui.tools.delete({ id, version });
    expect((await ui.cases.list({ id })).cases).toEqual([]);
  });
});

test("a copy is a draft with the cases; a second one is a new revision, and leaves what is published", async () => {
  const { tool, connection } = await app.setUp(REFUND_TOOL);
  const production = await app.setUp(toolSource("other", "return 1;"));
  const connectionId = production.connection.id;
  await ui.cases.put({ id: tool.id, version: 0, cases: [{ name: "Brought" }] });

  const copy = await ui.tools.copy({ id: tool.id, connectionId });
  expect(copy).toMatchObject({ connectionId, status: "draft", permission: "ask" });
  await app.publishSaved(copy, "deny");
  await ui.cases.put({ id: copy.id, version: 1, cases: [{ name: "Own" }, { name: "Brought" }] });
  await app.save(connection, `${REFUND_TOOL}// newer`, tool.id);

  expect(await ui.tools.copy({ id: tool.id, connectionId })).toMatchObject({
    id: copy.id,
    latestRevision: 2,
    publishedRevision: 1,
    permission: "deny",
  });
  expect((await ui.cases.list(copy)).cases.map(({ name }) => name)).toEqual(["Own", "Brought"]);
  app.core.store.database.prepare("UPDATE revisions SET source = source || ' ' WHERE tool_id = ?").run(tool.id);
  await expect(ui.tools.copy({ id: tool.id, connectionId })).rejects.toThrow("could not be verified");
});
