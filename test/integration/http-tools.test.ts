import { once } from "node:events";
import { createServer } from "node:http";
import * as fc from "fast-check";
import { createSchema, createYoga } from "graphql-yoga";
import { describe, expect, onTestFinished, test } from "vitest";
import { createQuickTool, withoutSecrets } from "../../main/tools/http/quick-tool.ts";
import { json, SECRET, startFakeApi } from "../fakes/api.ts";
import { filesContaining } from "../support/files.ts";
import { httpTool, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();

const AWKWARD = `a"b'c/d\\e.f?g#h&i=j+k%2F %\n\r\tü日本😀{x}$&`;
const ANY = ["string", "number", "boolean", "null", "array", "object"];

async function sent(config, properties, input, fields) {
  const { call, api } = await app.setUp(httpTool(config, properties, fields));
  const result = await call(input);
  return api.requests[0] ?? result.text;
}

describe("where values go", () => {
  const STATUS = ["new", "on hold, really"];
  const PAGE = { size: 25, after: "a" };

  test.each([
    [{}, STATUS, "?v=new&v=on%20hold%2C%20really"],
    [{ style: "form", explode: false }, ["new", "hold"], "?v=new,hold"],
    [{ style: "form", explode: true }, ["new", "hold"], "?v=new&v=hold"],
    [{ explode: false }, STATUS, "?v=new,on%20hold%2C%20really"],
    [{ style: "pipeDelimited" }, [1, 2], "?v=1%7C2"],
    [{ style: "spaceDelimited" }, [1, 2], "?v=1%202"],
    [{ style: "deepObject", name: "page" }, { size: 25 }, "?page%5Bsize%5D=25"],
    [{}, { a: { b: [false] } }, "?v%5Ba%5D%5Bb%5D%5B0%5D=false"],
    [{ style: "form" }, PAGE, "?size=25&after=a"],
    [{ explode: false }, PAGE, "?v=size,25,after,a"],
    [{ style: "json" }, { a: 0 }, "?v=%7B%22a%22%3A0%7D"],
    [{ name: "Opened<" }, 0, "?Opened%3C=0"],
    [{}, null, "?v=null"],
    [{}, "", "?v="],
    [{}, undefined, ""],
  ])("in the query, %j of %j is %s", async (parameter, v, search) => {
    const config = { method: "GET", endpoint: "/tickets", parameters: [{ from: "v", in: "query", ...parameter }] };
    expect((await sent(config, { v: ANY }, { v })).url).toBe(`/tickets${search}`);
  });

  test.each([
    [{}, [1, "a,b"], "/t/1,a%2Cb"],
    [{ explode: true }, { a: 1, b: 2 }, "/t/a=1,b=2"],
    [{ style: "label", explode: true }, [1, 2], "/t/.1.2"],
    [{ style: "matrix" }, [1, 2], "/t/;id=1,2"],
    [{ style: "matrix", explode: true }, [1, 2], "/t/;id=1;id=2"],
    [{}, false, "/t/false"],
  ])("in the path, %j of %j is %s", async (parameter, v, url) => {
    const config = {
      method: "GET",
      endpoint: "/t/{id}",
      parameters: [{ from: "v", in: "path", name: "id", ...parameter }],
    };
    expect((await sent(config, { v: ANY }, { v })).url).toBe(url);
  });

  test("an id in the path and an id in the body are two inputs, and an array can be the whole body", async () => {
    const team = { method: "put", endpoint: "/teams/{id}", parameters: [{ from: "team_id", in: "path", name: "id" }] };
    expect(await sent(team, { team_id: "string", id: "string" }, { team_id: "1", id: "2" })).toMatchObject({
      method: "PUT",
      url: "/teams/1",
      body: '{"id":"2"}',
    });
    const list = { endpoint: "/tags", parameters: [{ from: "tags", in: "whole_body" }] };
    expect(await sent(list, { tags: "array" }, { tags: ["a", null] })).toMatchObject({
      method: "POST",
      body: '["a",null]',
    });
  });

  test("fixed values nest, and win over whatever the agent sends", async () => {
    const parameters = [
      { value: false, in: "body", name: "/ticket/comment/public" },
      { from: "ticket", in: "body" },
      { from: "region", in: "header", name: "X-Region" },
    ];
    const config = { endpoint: "/t?notify=no&by={region}-agent", headers: { "X-Trace": "r={region}" }, parameters };
    const request = await sent(
      config,
      { ticket: "object", region: "string" },
      { ticket: { comment: { body: "Hi", public: true } }, region: "eu" },
    );
    expect(request).toMatchObject({
      url: "/t?notify=no&by=eu-agent",
      headers: { "x-region": "eu", "x-trace": "r=eu" },
    });
    expect(JSON.parse(request.body)).toEqual({ ticket: { comment: { body: "Hi", public: false } } });
  });

  test("fixed values win in a form, in a query and as the whole body too", async () => {
    const fixed = (place) => ({ value: false, in: place, name: "public" });
    const form = { body_type: "form", parameters: [{ from: "v", in: "whole_body" }, fixed("body")] };
    for (const given of [true, { a: true }])
      expect((await sent(form, { v: "object" }, { v: { public: given, a: 1 } })).body).toBe("a=1&public=false");
    const query = { method: "GET", parameters: [{ from: "v", in: "query", style: "form" }, fixed("query")] };
    expect((await sent(query, { v: "object" }, { v: { public: true } })).url).toBe("/?public=false");
    const whole = { parameters: [{ value: { public: false }, in: "whole_body" }] };
    const open = { input_schema: { additionalProperties: true } };
    expect((await sent(whole, {}, { public: true, a: 1 }, open)).body).toBe('{"public":false,"a":1}');
  });

  test("a body's name nests while the other arguments go to the query", async () => {
    const config = {
      method: "DELETE",
      endpoint: "/a",
      parameters: [{ in: "body", name: "/options/soft", value: true }],
    };
    expect(await sent(config, { id: "string" }, { id: "1" })).toMatchObject({
      url: "/a?id=1",
      body: '{"options":{"soft":true}}',
    });
  });

  test.each([
    ["?tag={v}", ["a", "b"], "?tag=a&tag=b"],
    ["?tag=x&tag={v}", ["a"], "?tag=x&tag=a"],
    ["?page={v}", { size: 25 }, "?page%5Bsize%5D=25"],
    ["?q=in{v}", [1], "?q=in%5B1%5D"],
  ])("the endpoint's own %s with %j is %s", async (query, v, search) => {
    expect((await sent({ method: "GET", endpoint: `/a${query}` }, { v: ANY }, { v })).url).toBe(`/a${search}`);
  });

  test("a form body is encoded like a query, and no endpoint means the base URL itself", async () => {
    const { call, api, connection } = await app.setUp(httpTool({ body_type: "form" }, { q: "string", tags: "array" }));
    app.amend(connection, { base_url: `${api.url}/hook`, token_input: { token: SECRET } });
    await call({ q: "late & unpaid", tags: [1, 2] });
    expect(api.requests).toMatchObject([
      {
        url: "/hook",
        body: "q=late%20%26%20unpaid&tags=1&tags=2",
        headers: { "content-type": "application/x-www-form-urlencoded" },
      },
    ]);
  });

  test("any text arrives unchanged in the path, the query and the body, or the call is refused with nothing sent", async () => {
    const config = { endpoint: "/a/{p}/z", parameters: [{ from: "q", in: "query" }] };
    const { call, api } = await app.setUp(httpTool(config, { p: "string", q: "string", b: ANY }));
    const texts = fc.oneof(fc.string({ unit: "grapheme" }), fc.string({ unit: fc.constantFrom(...AWKWARD) }));
    const arrives = async (text, b) => {
      api.requests.length = 0;
      const result = await call({ p: text, q: text, b });
      if (result.text.includes("nothing was sent") && api.requests.length === 0) return false;
      const { pathname, searchParams } = new URL(api.requests[0].url, api.url);
      const got = [pathname.split("/").map(decodeURIComponent), [...searchParams], JSON.parse(api.requests[0].body)];
      expect(got).toEqual([["", "a", text, "z"], [["q", text]], { b }]);
      return true;
    };
    for (const b of [AWKWARD, false, 0, null, "", { "/a": [null] }]) expect(await arrives(AWKWARD, b)).toBe(true);
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        await arrives(text, text);
      }),
    );
  });

  test.each([
    [{ endpoint: "/a/{v}" }, "", "cannot be empty"],
    [{ endpoint: "/a/{v}" }, null, "cannot be empty"],
    [{ endpoint: "/a/{v}" }, undefined, "cannot be empty"],
    [{ endpoint: "/a/{v}/b" }, "..", '".." segments'],
    [{ endpoint: "/a/{v}" }, "x/../../admin", '".." segments'],
    [{ endpoint: "/a", headers: { "X-V": "{v}" } }, "a\r\nHost: b", "no line break"],
    [
      { endpoint: "/a?limit=5", parameters: [{ from: "v", in: "query", style: "form" }] },
      { limit: 999 },
      'two values would be sent as "limit"',
    ],
    [
      { endpoint: "/a", parameters: [{ from: "v", in: "query", style: "form" }] },
      { _method: "DELETE" },
      "could replace",
    ],
    [{ method: "GET", endpoint: "/a" }, { "x][admin": 1 }, "brackets cannot carry"],
  ])("%j refuses %j", async (config, v, why) => {
    expect(await sent(config, { v: ANY }, { v })).toEqual(expect.stringContaining(why));
  });

  test("a tool whose connection has moved away from its base_url sends nothing", async () => {
    const connection = await app.addConnection({ tool_prefix: "moved_" });
    await app.publish(connection, httpTool({ base_url: `${connection.api.url}/v1/`, endpoint: "/a" }), {
      permission: "allow",
    });
    const client = await app.connect(app.addAgent({ connectionIds: [connection.id] }));
    await client.call("moved_send");
    app.amend(connection, { base_url: `${connection.api.url}/v2`, token_input: { token: SECRET } });
    expect((await client.call("moved_send")).text).toContain("outside the connection's base URL");
    expect(connection.api.requests.map(({ url }) => url)).toEqual(["/v1/a"]);
  });
});

describe("results", () => {
  const typed =
    (type, body, status = 200) =>
    (_, response) =>
      response.writeHead(status, { "content-type": type }).end(body);

  test.each([
    ["empty", (_, response) => response.writeHead(204).end(), false, /^null\n.*HTTP 204, with no content/],
    ["plain text", typed("text/plain", 'He said "ok"'), false, /^He said "ok"\n.*text\/plain, not JSON/],
    ["HTML", typed("text/html", "<h1>Sign in</h1>"), false, /^<h1>Sign in<\/h1>\n.*text\/html, not JSON/],
    ["false", typed("application/json", "false"), false, /^false$/],
    ["a long id", typed("application/json", '{"id":9007199254740993}'), false, /^\{"id":"9007199254740993"\}$/],
    ["malformed", typed("application/json", '{"id":'), true, /^The write succeeded \(HTTP 200\).*claims to be JSON/],
    ["an error", typed("text/plain", "No such order", 404), true, /^HTTP 404 Not Found: No such order$/m],
    ["slow", () => undefined, true, /^The call was stopped at its limit of 1 s.\nOutcome unknown for POST \/a/],
    [
      "cut off",
      (_, response) => response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy()),
      true,
      /^The write succeeded .* could not be used/,
    ],
  ])("a reply that is %s is told truthfully", async (_, answer, isError, text) => {
    const { call, api } = await app.setUp(httpTool({ endpoint: "/a", timeout_ms: 1000 }));
    api.answer = answer;
    expect(await call()).toMatchObject({ isError, text: expect.stringMatching(text) });
    expect(api.requests).toHaveLength(1);
  });

  test("fields are picked from a 400 KB list, and checked against the output schema", async () => {
    const output_schema = { type: "object", properties: { ids: { type: "array", items: { type: "integer" } } } };
    const { call, api, client } = await app.setUp(
      httpTool({ method: "GET", endpoint: "/c", result: "{ids: comments[:2].id}" }, {}, { output_schema }),
    );
    api.answer = (_, response) =>
      json(response, { comments: Array.from({ length: 400 }, (_item, id) => ({ id, body: "x".repeat(1000) })) });
    expect((await client.sdk.listTools()).tools).toMatchObject([
      { outputSchema: output_schema, annotations: { readOnlyHint: true } },
    ]);
    expect((await call()).structuredContent).toEqual({ ids: [0, 1] });
    api.answer = (_, response) => json(response, { comments: [{ id: "a" }] });
    expect((await call()).text).toMatch(/does not match.*\nThe result was: \{"ids":\["a"\]\}/);
    api.answer = typed("text/html", "<h1>Sign in</h1>");
    expect(await call()).toMatchObject({ isError: true, text: expect.stringContaining("no fields could be picked") });
  });
});

describe("GraphQL", () => {
  async function setUp(query, variables, fields) {
    const [bodies, runs] = [[], []];
    const schema = createSchema({
      typeDefs: `scalar Any
        type Invoice { id: ID!, total: Int, owner: String }
        type Query { invoice(id: ID!): Invoice, echo(value: Any = "unset"): Any }
        type Mutation { pay(id: ID!): Invoice }`,
      resolvers: {
        Query: { invoice: (_, { id }) => ({ id, total: 5 }), echo: (_, { value }) => value },
        Mutation: { pay: (_, { id }) => runs.push(id) && { id } },
        Invoice: { owner: () => new Error("Hidden") },
      },
    });
    const plugins = [{ onParams: ({ params }) => void bodies.push(params) }];
    const server = createServer(createYoga({ schema, plugins, logging: false, maskedErrors: false })).listen(
      0,
      "127.0.0.1",
    );
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    const source = httpTool(
      { method: "graphql", endpoint: "/graphql", query },
      { variables: { type: "object", properties: variables } },
      fields,
    );
    return {
      bodies,
      runs,
      ...(await app.setUp(source, { connection: { base_url: `http://127.0.0.1:${server.address().port}` } })),
    };
  }
  const ID = { id: { type: "string" } };

  test("declared variables travel beside the document, which is sent as it was written", async () => {
    const query = "query ($id: ID!) { invoice(id: $id) { id total } }";
    const { call, bodies, agent, client } = await setUp(query, ID);
    expect(JSON.parse((await call({ variables: { id: AWKWARD } })).text)).toEqual({
      data: { invoice: { id: AWKWARD, total: 5 } },
    });
    expect(bodies).toEqual([{ query, variables: { id: AWKWARD } }]);
    expect(app.callsOf(agent)[0].details.exchanges[0].request.effect).toBe("read");
    expect((await client.sdk.listTools()).tools[0].annotations.readOnlyHint).toBe(true);
    expect((await call({ variables: { id: "1", other: 1 } })).text).toContain('"variables.other" is not a known field');
  });

  test("an undeclared variable becomes a literal, whatever its value", async () => {
    const { call, bodies } = await setUp("{ echo(value: $v) }", { v: { type: ANY } });
    const echo = async (v) => JSON.parse((await call({ variables: { v } })).text).data.echo;
    for (const v of [AWKWARD, '") { id } x: echo(value: "', '"""', "$v", false, 0, -1.5e-7, null, [1, { a: "b" }]])
      expect(await echo(v)).toEqual(v);
    expect([await echo(undefined), bodies[5]]).toEqual(["unset", { query: "{\n  echo(value: 0)\n}" }]);
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
        expect(await echo(text)).toBe(text);
      }),
      { numRuns: 40 },
    );
    expect((await call({ variables: { v: { "a: 1}) x: echo(value: {b": 1 } } })).text).toContain("nothing was sent");
  });

  test("errors make an error result that keeps the partial data, and a mutation is a write", async () => {
    const { call, runs, agent } = await setUp("mutation { pay(id: $id) { id owner } }", ID);
    const { isError, text } = await call({ variables: { id: "7" } });
    expect([isError, runs]).toEqual([true, ["7"]]);
    expect(text).toMatch(/may have taken effect.*\n.*"message":"Hidden".*"data":\{"pay":\{"id":"7","owner":null\}\}/);
    expect(app.callsOf(agent)[0].details.exchanges[0].request.effect).toBe("write");
  });

  test("a query is retried on 429, and a page that is no GraphQL result is an error", async () => {
    const { call, api } = await app.setUp(httpTool({ method: "GRAPHQL", endpoint: "/", query: "{ me }" }));
    api.answer = (_, response) =>
      api.requests.length === 1 ? json(response, {}, 429, { "retry-after": "0" }) : response.end("<html>");
    expect(await call()).toMatchObject({ isError: true, text: expect.stringContaining("not with a GraphQL result") });
    expect(api.requests).toHaveLength(2);
  });
});

test.each([
  ["GET", 403, "Do not repeat it."],
  ["GET", 404, "Check the arguments"],
  ["GET", 500, "Try again later."],
  ["POST", 429, "Try again later."],
  ["POST", 500, "Check whether it took effect before trying again."],
])("a %s that meets a %i tells the agent what to do next", async (method, status, nextStep) => {
  const { call, api } = await app.setUp(httpTool({ method, endpoint: "/a" }));
  api.answer = (_, response) => json(response, { error: "nope" }, status);
  expect((await call()).text.split("\n").at(-1)).toContain(nextStep);
});

test("a sign-in's path is sent once: before a path that starts like it, and along a download's redirect", async () => {
  const connection = { auth_options: { path: "/{tenant}" }, token_input: { tenant: "acme" }, policy: { files: true } };
  const source = toolSource(
    "t",
    `await http.request({ path: "/acme-rival/invoices" });
     await http.request({ path: "/report", responseType: "file" });`,
  );
  const { call, api } = await app.setUp(source, { connection });
  api.answer = ({ url }, response) =>
    url === "/acme/report" ? response.writeHead(302, { location: "/acme/files/1" }).end() : json(response, {});
  expect((await call()).isError).toBe(false);
  expect(api.requests.map(({ url }) => url)).toEqual(["/acme/acme-rival/invoices", "/acme/report", "/acme/files/1"]);
});

describe("the Quick HTTP tool", () => {
  let count = 0;
  const formWith = (fields) => ({
    status: "enabled",
    name: `Quick ${(count += 1)}`,
    description: "",
    input_schema: "",
    method: "GET",
    timeout_ms: "5000",
    headers: "",
    query: "",
    ...fields,
  });
  async function quick(fields) {
    const tool = await createQuickTool(app.core, formWith(fields));
    app.configure(tool, { permission: "allow" });
    await (await app.connect(app.addAgent({ toolIds: [tool.id] }))).call(tool.draftName);
    return app.core.connections.get(tool.connectionId);
  }

  test.each([
    [
      "bearer",
      "/a?x=1",
      { Authorization: "Bearer quick-secret-1" },
      { url: "/a?x=1", headers: { authorization: "Bearer quick-secret-1" } },
    ],
    ["api_key", "/a?api_key=quick-secret-1&x=1", {}, { url: "/a?x=1&api_key=quick-secret-1" }],
    [
      "api_key",
      "/a",
      { "X-Auth-Token": "quick-secret-1", "X-Team": "a" },
      { headers: { "x-auth-token": "quick-secret-1", "x-team": "a" } },
    ],
    [
      "custom",
      "/a?token=quick-secret-1",
      { Cookie: "s=quick-secret-2" },
      { url: "/a?token=quick-secret-1", headers: { cookie: "s=quick-secret-2" } },
    ],
    [
      "custom",
      "/a",
      { "X-Credential": "quick-secret-1", "X-Session-Id": "quick-secret-22222" },
      { headers: { "x-credential": "quick-secret-1", "x-session-id": "quick-secret-22222" } },
    ],
    ["custom", "/bot12:quick-secret-1111/send?x=1", {}, { url: "/bot12:quick-secret-1111/send?x=1" }],
    ["custom", "/services/T01/B02/quick-secret-1111", {}, { url: "/services/T01/B02/quick-secret-1111" }],
    [
      "custom",
      "/webhook/quick-secret-1111/?token=quick-secret-2",
      {},
      { url: "/webhook/quick-secret-1111/?token=quick-secret-2" },
    ],
    ["none", "/webhook/subscriptions-list", {}, { url: "/webhook/subscriptions-list" }],
    ["none", "/a?key=PROJ", {}, { url: "/a?key=PROJ" }],
  ])("moves secrets to a %s connection: %s %j", async (authType, path, headers, request) => {
    const api = await startFakeApi();
    onTestFinished(api.close);
    const fields = { endpoint: api.url + path, headers: JSON.stringify(headers) };
    expect((await quick(fields)).settings.auth_type).toBe(authType);
    expect(api.requests).toMatchObject([request]);
    expect(filesContaining(app.dataDir, "quick-secret")).toEqual([]);
    expect(JSON.stringify(withoutSecrets(formWith(fields)))).not.toContain("quick-secret");
  });

  test.each(["Bearer quick-secret-1", "SSWS quick-secret-1", `Basic ${btoa("me:quick-secret-1")}`])(
    "masks the bare secret of %s when it is one of two",
    async (Authorization) => {
      const api = await startFakeApi((_, response) => json(response, { error: "Bad token quick-secret-1" }, 401));
      onTestFinished(api.close);
      const headers = JSON.stringify({ Authorization, "X-Api-Key": "another-secret" });
      const tool = await createQuickTool(app.core, formWith({ endpoint: `${api.url}/a`, headers }));
      app.configure(tool, { permission: "allow" });
      const client = await app.connect(app.addAgent({ toolIds: [tool.id] }));
      expect((await client.call(tool.draftName)).text).toContain("Bad token [redacted]");
      expect(api.requests[0].headers.authorization).toBe(Authorization);
    },
  );

  test("reuses a connection only if origin and credential both match, and takes a password out of the URL", async () => {
    const existing = await app.addConnection();
    const { api } = existing;
    const bearer = (token) => ({
      endpoint: `${api.url}/a`,
      headers: JSON.stringify({ authorization: `Bearer ${token}` }),
    });
    const used = [
      await quick(bearer(SECRET)),
      await quick(bearer("another-token")),
      await quick({ endpoint: api.url }),
      await quick({ endpoint: api.url.replace("//", "//me:p%40ss+1@") }),
    ];
    expect(used.map(({ id }) => id === existing.id)).toEqual([true, false, false, false]);
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([
      `Bearer ${SECRET}`,
      "Bearer another-token",
      undefined,
      `Basic ${btoa("me:p@ss+1")}`,
    ]);
  });

  test.each([
    [{ headers: "[]" }, "headers"],
    [{ input_schema: "{" }, "input_schema"],
    [{ endpoint: "http://api.example.com/a" }, "endpoint"],
    [{ endpoint: "https://{host}/a" }, "endpoint"],
    [{ endpoint: "https://api.example.com/{id}" }, "endpoint"],
    [{ endpoint: "https://api.example.com/trigger/{event}/with/key/quick-secret-1111" }, "endpoint"],
    [{ timeout_ms: "500" }, "timeout_ms"],
  ])("refuses %j at its field, and makes no connection", async (fields, field) => {
    const before = app.core.connections.all().length;
    await expect(
      createQuickTool(app.core, formWith({ endpoint: "https://api.example.com/a", ...fields })),
    ).rejects.toMatchObject({ details: { field } });
    expect(app.core.connections.all()).toHaveLength(before);
  });

  test("masks a secret of the path, and gives another one a connection of its own", async () => {
    const api = await startFakeApi(({ url }, response) => json(response, { error: `Cannot GET ${url}` }, 404));
    onTestFinished(api.close);
    const at = (token) => quick({ endpoint: `${api.url}/bot12:quick-secret-${token}/send` });
    const [first, second, other] = [await at(1111), await at(1111), await at(2222)];
    expect([second.id === first.id, other.id === first.id]).toEqual([true, false]);
    expect(api.requests.at(-1).url).toBe("/bot12:quick-secret-2222/send");
    expect(filesContaining(app.dataDir, "Cannot GET /bot[redacted]/send")).not.toEqual([]);
    expect(filesContaining(app.dataDir, "quick-secret")).toEqual([]);
    const inFile = httpTool({ endpoint: "/bot12:quick-secret-1111/send" });
    await expect(app.save(first, inFile)).rejects.toThrow("A part of the path looks like a secret");
  });

  test("refuses a name that another connection publishes at the name, and takes it as a draft", async () => {
    const form = formWith({ endpoint: "https://one.example.com/a" });
    await createQuickTool(app.core, form);
    const rival = { ...form, endpoint: "https://two.example.com/a" };
    await expect(createQuickTool(app.core, rival)).rejects.toMatchObject({ details: { field: "name" } });
    expect(await createQuickTool(app.core, { ...rival, status: "draft" })).toMatchObject({ published: null });
  });

  test("a draft with a secret in it is not saved, even if it has other problems", async () => {
    const connection = await app.addConnection();
    const source = httpTool({ method: "FETCH", headers: { Authorization: "Bearer typed-secret" } });
    await expect(app.save(connection, source)).rejects.toThrow("belongs in the connection's sign-in");
    expect(filesContaining(app.dataDir, "typed-secret")).toEqual([]);
  });
});
