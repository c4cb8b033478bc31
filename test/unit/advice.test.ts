import { globSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { policyFor } from "../../main/connections/own-policy.ts";
import { checkPathRules } from "../../main/egress/path-rules.ts";
import { BUILT_IN_PROVIDERS, providerOf } from "../../main/providers/providers.ts";
import { admitsAnyOf } from "../../main/tools/advice/guards.ts";
import { Reach, refusalIn } from "../../main/tools/advice/reach.ts";
import { checkSource } from "../../main/tools/code/checker/check-source.ts";
import { checkFile } from "../../main/tools/http/check-file.ts";
import { GRAPHQL_EXAMPLE, HTTP_EXAMPLE } from "../../renderer/features/tools/http/examples.ts";
import { allowedPaths } from "../../renderer/features/tools/monaco/allowed-paths.ts";
import { httpTool, toolSource } from "../support/sources.ts";

const TEXT = { type: "string", maxLength: 50 };
const PROPERTIES = {
  id: TEXT,
  ids: { type: "array", items: TEXT },
  key: { type: "string", pattern: "^[A-Z]+-\\d+$" },
  words: { ...TEXT, pattern: "^[a-z ]+$" },
  partial: { ...TEXT, pattern: "^\\d+|x$" },
  day: { type: "string", format: "date" },
  kind: { enum: ["open", "closed"] },
  verb: { enum: ["GET", "DELETE"] },
  n: { type: "integer" },
  size: { type: "integer", maximum: 50 },
  open: { type: "object", properties: { title: TEXT } },
  closed: { type: "object", properties: { title: TEXT }, additionalProperties: false },
};
const orNull = (schema) => ({ anyOf: [schema, { type: "null" }] });
const PICKED = { result: "id" };
const homeOf = (provider = "custom", policy = {}) => ({
  base_url: "https://api.example",
  tool_prefix: "",
  provider,
  policy,
});
const code = (body, properties = PROPERTIES) => toolSource("get_item", body, { properties });
const send = (options) => `await http.request({ ${options} });`;
const soql = (q) => send(`path: "/services/data/v68.0/query", params: { q: ${q} }`);
const check = async (source, home) => (source.startsWith("{") ? checkFile(source, home) : checkSource(source, home));

async function adviceOn(source, home) {
  const { problems, advice } = await check(source, home);
  expect(problems).toEqual([]);
  return advice;
}
const messagesOn = async (source, home) => (await adviceOn(source, home)).map(({ message }) => message);

const onlyIf = (condition, item) => (condition ? [item] : []);

/** Applies a fix as an editor does, by lines and columns. */
function fixed(source, { edits }) {
  const lines = source.split(/(?<=\n)/);
  const offsetOf = (line, column) => lines.slice(0, line - 1).join("").length + column - 1;
  return edits
    .map((edit) => [offsetOf(edit.line, edit.column), offsetOf(edit.endLine, edit.endColumn), edit.text])
    .toSorted(([a], [b]) => b - a)
    .reduce((text, [start, end, inserted]) => text.slice(0, start) + inserted + text.slice(end), source);
}

describe("a code tool", () => {
  test.each([
    [send("path: `/a/${input.id}`"), "path unencoded"],
    [send('path: "/a/" + input.id.trim() + "/b"'), "path unencoded"],
    [send("path: `/a/${encodeURI(input.id)}`"), "path unencoded"],
    [send("path: `/a/${input.partial}`"), "path unencoded"],
    [send('path: ["/a", input.id].join("/")'), "path unencoded"],
    [send('path: `/a/${input.id.replace(/ /g, "-")}`'), "path unencoded"],
    [`const { id: x, ...rest } = input; const path = \`/a/\${x ?? "me"}\`; ${send("path")}`, "path unencoded"],
    [`let path = "/a"; if (input.id) path += "/" + input.id; ${send("path")}`, "path unencoded"],
    [`const url = (x) => "/a/" + x; ${send("path: url(input.id)")}`, "path unencoded"],
    [
      'function get(path) { return http.request({ path }); } await get("/b"); await get(`/a/${input.id}`);',
      "path unencoded",
    ],
    [`for (const id of input.ids) ${send("path: `/a/${id}`")}`, "path unencoded"],
    ["await Promise.all(input.ids.map((id) => http.request({ path: `/a/${id}` })));", "path unencoded"],
    ["const options = { path: `/a/${input.id}` }; await http.request({ ...options });", "path unencoded"],
    [`if (String(Date.now()).includes(input.id)) ${send("path: `/a/${input.id}`")}`, "path unencoded"],
    [send("path: input.id"), "choose the path"],
    [send('path: "/a", method: input.id.toUpperCase()'), "any method"],
    ["await http.request(input.open as any);", "whole request"],
    [send('method: "PUT", path: "/a", data: input.open'), "any fields"],
    [send('method: "PUT", path: "/a", data: { ...input.open, x: 1 }'), "any fields"],
    [send('method: "PUT", path: "/a", data: { ticket: input.open }'), "any fields"],
    [soql("`SELECT Id FROM A WHERE B = '${input.id}'`"), "SOQL"],
    [soql("`SELECT Id FROM A WHERE B = '${encodeURIComponent(input.id)}'`"), "SOQL"],
    [send('method: "PUT", path: "/a", data: JSON.parse(input.id)'), "any fields"],
    [send('method: "PUT", path: "/a", data: Object.assign({ x: 1 }, input.open)'), "any fields"],
    [send('path: "/a/{id}/b".replace("{id}", input.id)'), "path unencoded"],
    [soql(`"SELECT Id FROM A WHERE B = '@b'".replace("@b", input.id)`), "SOQL"],
    [soql("Object.entries(input.closed).map(([key, value]) => `${key} = '${value}'`).join(' AND ')"), "SOQL"],
    [soql("`SELECT ${Object.keys(input.open).join()} FROM A`"), "SOQL"],
    [soql("`SELECT Id FROM A ORDER BY ${input.words}`"), "SOQL"],
    [soql("input.id"), "Write the query here"],
    [
      `const all = ["A = 1"]; all.push(\`B = '\${input.id}'\`); ${soql('"SELECT Id FROM A WHERE " + all.join(" AND ")')}`,
      "SOQL",
    ],
    [`const params = {}; params.$filter = \`a eq '\${input.id}'\`; ${send('path: "/a", params')}`, "a query"],
    [send('method: "POST", path: "/graphql", data: { query: `{ a(id: "${input.id}") }` }'), "GraphQL"],
    [send('path: "/a", params: { per_page: input.n }'), "no maximum"],
    [soql("`SELECT Id FROM A LIMIT ${input.n}`"), "no maximum"],
    ['return http.request({ path: "/a" });', "whole reply"],
    ['const { data } = await http.request({ path: "/a" }); return { ok: true, ...data };', "whole reply"],
    ['return http.request({ path: "/a" }).then((reply) => reply.data);', "whole reply"],
    ['const get = async () => (await http.request({ path: "/a" })).data; return { item: await get() };', "whole reply"],
    [send("path: `/a?b=${input.n}`"), 'Put the query in "params"'],
    [send('path: "/a", method: "FETCH"'), "must be one of"],
  ])("draws advice: %s", async (body, words) => {
    expect(await messagesOn(code(body))).toEqual([expect.stringContaining(words)]);
  });

  test.each([
    send(
      "path: `/a/${encodeURIComponent(input.id)}/${input.key}/${input.n}/${input.kind}/${input.day}/${input.words}`",
    ),
    send("path: `/a/${Number(input.id)}/${input.id.length}/${input.id ? 'b' : 'c'}`"),
    send('path: "/a/" + input.ids.map(encodeURIComponent).join("/") + input.ids.map((id) => encodeURIComponent(id))'),
    send('path: `/a/${input.id.replace(/\\D/g, "")}`'),
    `let { id } = input; id = encodeURIComponent(id); ${send("path: `/a/${id}`")}`,
    `const safe = (x) => encodeURIComponent(x), same = (x) => x; same(input.id); ${send('path: `/a/${safe(input.id)}/${same("b")}`')}`,
    `if (!/^\\d+$/.test(input.id)) throw new Error("No"); ${send("path: `/a/${input.id}`")}`,
    `const KINDS = ["a", "b"]; if (KINDS.includes(input.id)) ${send("path: `/${input.id}`")}`,
    `const paths = { a: "/a", b: "/b" }; ${send("path: paths[input.id]")}`,
    `{ const input = { id: "1" }; ${send("path: `/a/${input.id}`")} }`,
    `const { data } = ${send('path: "/a"')} ${send("path: `/a/${data.id}`")} return data.items;`,
    send('path: "/a", method: input.verb, params: { q: input.id, search: `${input.id} more`, limit: input.size }'),
    send('path: "/a", method: "POST", data: input'),
    send('path: "/a", method: "POST", data: Object.assign({}, input.closed, JSON.parse(input.kind))'),
    send('path: "/a/{x}/{y}".replace("{x}", encodeURIComponent(input.id)).replace("{y}", input.key)'),
    soql("`SELECT ${Object.keys(input.closed).join()} FROM A`"),
    send('path: "/a", method: "POST", data: { ...input.closed, limit: input.n, text: `a = ${input.id}` }'),
    soql("`SELECT Id FROM A WHERE B = '${input.words}' AND C > ${input.day} LIMIT ${input.size}`"),
    soql("`SELECT Id FROM A WHERE B = '${input.id.replace(/['\\\\]/g, \"\\\\$&\")}'`"),
    `const { data: { secret, ...rest } } = ${send('path: "/a"')} return rest;`,
    'return (await http.request({ path: "/a", params: { fields: "a,b" } })).data;',
    'return (await http.request({ path: "/a", responseType: "text" })).data;',
    "const request = (options) => options; return request({ path: input.id });",
    `const loop = (x) => loop(x) + loop(x); ${send("path: loop(input.id)")}`,
  ])("draws none: %s", async (body) => {
    expect(await messagesOn(code(body))).toEqual([]);
  });

  test("input is followed from the handler's own destructuring, and into a helper beside the tool", async () => {
    const source = `const get = (http, id) => http.request({ path: "/a/" + id });\n${code("await get(http, id);")}`;
    expect(await adviceOn(source.replace("(input,", "({ id },"))).toMatchObject([
      { line: 1, column: 56, endColumn: 58 },
    ]);
  });

  test("a variable with hundreds of writes is given up on", async () => {
    const writes = 'if (input.n) path = path + "/" + input.n;'.repeat(400);
    expect(await messagesOn(code(`let path = "/a"; ${writes} ${send("path")}`))).toEqual([]);
  });

  test("text that doubles at each step is given up on", async () => {
    const steps = Array.from(
      { length: 60 },
      (_, n) => `const f${n + 1} = (x) => (x ? f${n}(x) : f${n}(x + x)) + f${n}(x);`,
    );
    expect(await messagesOn(code(`const f0 = (x) => x; ${steps.join("")} ${send("path: f60(input.n)")}`))).toEqual([]);
  });
});

describe("a JSON tool", () => {
  const get = (endpoint, properties) => httpTool({ method: "GET", endpoint, result: "id" }, properties);
  const wholeBody = (body) => httpTool({ result: "id", parameters: [{ from: "body", in: "whole_body" }] }, { body });
  const graphql = (first) => httpTool({ method: "GRAPHQL", query: "{ a(first: $first) }" }, { first });
  const variable = (name, schema) =>
    httpTool({ method: "GRAPHQL", query: `mutation { a(b: $${name}) }` }, { [name]: schema });

  test.each([
    ["whole reply", httpTool({ method: "GET" }), httpTool({ method: "GET", endpoint: "/a?fields=id" })],
    ["whole reply", httpTool({ method: "GET" }), httpTool({ method: "DELETE" })],
    ["whole reply", httpTool({ method: "POST", endpoint: "/invoices/search" }), httpTool(PICKED)],
    ["whole reply", httpTool({ method: "PATCH" }), httpTool({ ...PICKED, method: "PATCH" })],
    ["any fields", wholeBody(PROPERTIES.open), wholeBody(PROPERTIES.closed)],
    ["any fields", httpTool(PICKED, {}, { input_schema: { additionalProperties: true } }), httpTool(PICKED)],
    ["no maximum", get("/a", { limit: "integer" }), get("/a", { limit: PROPERTIES.size })],
    ["any fields", httpTool(PICKED, { ticket: PROPERTIES.open }), httpTool(PICKED, { ticket: PROPERTIES.closed })],
    ["any fields", variable("input", PROPERTIES.open), variable("input", PROPERTIES.closed)],
    ["a query", variable("jql", TEXT), variable("title", TEXT)],
    ["no maximum", get("/a", { limit: orNull(PROPERTIES.n) }), get("/a", { limit: orNull(PROPERTIES.size) })],
    ["no maximum", graphql("integer"), graphql(PROPERTIES.size)],
    ["no maxLength", get("/a", { id: "string" }), get("/a/{id}", { id: "string" })],
    ["a query", get("/a?q=name='{id}'", { id: TEXT }), get("/a?q={id}", { id: TEXT })],
    ["soql in a code tool", get("/services/data/v68.0/query", { q: TEXT }), get("/search", { q: TEXT })],
  ])("draws %s, and its sound twin none", async (words, risky, sound) => {
    expect(await messagesOn(risky)).toEqual([expect.stringContaining(words)]);
    expect(await messagesOn(sound)).toEqual([]);
  });

  test("many strings make one line", async () => {
    const properties = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`a${n}`, "string"]));
    expect(await messagesOn(httpTool(PICKED, properties))).toEqual([expect.stringContaining('"a2" and 297 more have')]);
  });
});

test.each([
  ["api_request", true],
  ["runQuery", true],
  ["salesforce-api-call", true],
  ["request_refund", false],
  ["get_call_log", false],
])("the name %s is generic: %s", async (name, isGeneric) => {
  const expected = onlyIf(isGeneric, expect.stringContaining("Name one action"));
  expect(await messagesOn(toolSource(name, ""))).toEqual(expected);
  expect(await messagesOn(httpTool(PICKED, {}, { name }))).toEqual(expected);
});

test.each([
  [{ type: "string" }, 1],
  [{ type: ["string", "null"], pattern: "^.+$" }, 1],
  [{ type: "array", items: { type: "string" } }, 1],
  [orNull({ type: "string" }), 1],
  [{ ...orNull({ type: "string" }), maxLength: 9 }, 0],
  [{ type: "string", pattern: "^.{1,9}$" }, 0],
  [{ type: "string", enum: ["a"] }, 0],
  [{ type: "string", format: "uuid" }, 0],
  [PROPERTIES.key, 0],
])("the string %j draws %i lines on its length", async (a, count) => {
  expect(await messagesOn(code("", { a }))).toEqual(Array(count).fill(expect.stringContaining("no maxLength")));
});

test.each([
  [{ id: { type: "integer" } }, '"id" is a number'],
  [
    { ticket_id: { type: "number" }, userIds: { type: "array", items: { type: "integer" } } },
    '"ticket_id" and "userIds" are numbers',
  ],
  [{ id: { type: "integer", maximum: 1e9 } }, null],
  [{ id: { ...TEXT, type: ["string", "integer"] } }, null],
  [{ id: orNull({ type: "integer" }) }, '"id" is a number'],
  [{ id: { anyOf: [TEXT, { type: "integer" }] } }, null],
  [{ paid: { type: "integer" } }, null],
])("ids in %j draw: %s", async (properties, words) => {
  const expected = onlyIf(
    words,
    expect.stringContaining(`${words}, so an id beyond 2^53 is refused. Type ids as strings`),
  );
  expect(await messagesOn(code("", properties))).toEqual(expected);
  expect(await messagesOn(httpTool(PICKED, properties))).toEqual(expected);
});

describe("a quick fix", () => {
  const q = (path, key, value) => code(send(`path: "${path}", params: { ${key}: ${value} }`));
  const ORACLE = "/fscmRestApi/resources/latest/invoices";
  const FIXES = [
    [code(send('path: "/é😀/" + input.id.trim()')), '"/é😀/" + encodeURIComponent(input.id.trim())'],
    [code(`/* \u2028 */ ${send("path: `/a/${input.id}`")}`), "`/a/${encodeURIComponent(input.id)}`"],
    [code(soql("`SELECT Id FROM A WHERE B = '${input.id}'`")), "{ http }, soql })"],
    [
      code(soql('"SELECT `\\\\ \\"$\\" WHERE B = \'" + input.id + "\'"')),
      "soql`SELECT \\`\\\\ \"$\" WHERE B = '${input.id}'`",
    ],
    [code(`const soql = \`SELECT Id FROM A WHERE B = '\${input.id}'\`; ${soql("soql")}`), "const soql = soqlBuilder`"],
    [
      code(`const { http } = context.connection; ${soql("`B = '${input.id}'`")}`).replace(
        "{ connection: { http } }",
        "context",
      ),
      "context.soql`",
    ],
    [q("/services/data/v68.0/search", "q", "`FIND {${input.id}}`"), "sosl`FIND"],
    [q(ORACLE, "q", "`A='${input.id}' and B=${input.size}`"), "oracleQ`A="],
    [q(ORACLE, "finder", "`F;A=${input.id}`"), "oracleFinder`F"],
    [q("/api/v2/search", "query", "`type:ticket ${input.id}`"), "zendeskSearch`type"],
    [q("/a", "limit", "input.n"), '"type":"integer", "maximum": 100'],
    [code(send('method: "PUT", path: "/a", data: input.open')), '"object", "additionalProperties": false'],
    [
      readFileSync("resources/authoring/example.tool.ts", "utf8").replace("maxLength: 100, ", ""),
      'type: "string", maxLength: 255, d',
    ],
    [
      httpTool(PICKED, { a: { description: "é😀", type: "string", minLength: 300 }, note: "string" }),
      '"string",\n        "maxLength": 5000\n',
    ],
    [
      '{ "name": "a", "config": { "result": "id" }, // é\n"input_schema": { "properties": { "a": { "type": "string", /* b */ }, } } }',
      '"string", "maxLength": 255, /* b */',
    ],
    [httpTool({ method: "GET", result: "a" }, { limit: { type: "integer", default: 500 } }), '"maximum": 500'],
    [httpTool(PICKED, { a: orNull({ type: "string" }) }), '"maxLength": 255'],
    [code("", { a: orNull({ type: "string" }) }), '"string", "maxLength": 255'],
  ];

  test.each(FIXES.map(([source, result]) => [result, source]))(
    "writes %j, with either line ending",
    async (result, source) => {
      for (const ending of ["\n", "\r\n"]) {
        const saved = source.replaceAll("\n", ending);
        const [{ fix }] = await adviceOn(saved);
        expect(fixed(saved, fix)).toContain(result.replaceAll("\n", ending));
        expect(await adviceOn(fixed(saved, fix))).toEqual([]);
      }
    },
  );

  test.each([
    soql("`SELECT Id FROM A WHERE CloseDate > ${input.id}`"),
    `const FIELDS = "Id, Name"; ${soql("`SELECT ${FIELDS} FROM A WHERE B = '${input.id}'`")}`,
    `let q = "SELECT Id FROM A"; q += \` WHERE B = '\${input.id}'\`; ${soql("q")}`,
    'const get = (rest) => http.request({ path: "/v1/" + rest }); await get("a/b"); await get(input.id);',
    send('path: "/a/" + input.ids.join("/")'),
  ])("is not offered where it would break honest calls: %s", async (body) => {
    expect((await adviceOn(code(body))).map(({ fix }) => fix)).toEqual([undefined]);
  });
});

describe("the connection's policy", () => {
  const OWN = { paths: ["GET /tickets/*", "POST /tickets/*/notes"] };
  test.each([
    ["zendesk", {}, "GET", "/api/v2/webhooks/{id}", "holds secrets", "Refused:"],
    ["zendesk", {}, "PUT", "/api/v2/users/{id}", "allows only GET there", "allows GET here"],
    ["zendesk", {}, "PUT", "/api/v2/tickets/{id}.json", null, "allows GET, POST, PUT, DELETE here"],
    ["oracle-fusion", {}, "POST", "/crmRestApi/resources/latest/leads", "allows only GET", "allows GET here"],
    ["salesforce", {}, "GET", "/services/data/{id}/limits", null, "allows GET"],
    ["hubspot", {}, "GET", "/contacts/v1/{id}", "does not list that path", "Refused:"],
    ["custom", OWN, "POST", "/tickets/{id}", "allows only GET there", "allows GET here"],
    ["custom", OWN, "POST", "/tickets/{id}/notes", null, "allows POST here"],
  ])("%s %j on %s %s", async (provider, policy, method, endpoint, refusal, hover) => {
    const path = endpoint.replace("{id}", "${encodeURIComponent(input.id)}");
    for (const source of [
      code(send(`method: "${method}", path: \`${path}\``)),
      httpTool({ method, endpoint, result: "a" }, { id: TEXT }),
    ]) {
      const { advice, paths, build } = await check(source, homeOf(provider, policy));
      expect(advice).toMatchObject(onlyIf(refusal, { message: expect.stringContaining(refusal ?? "") }));
      expect(paths).toMatchObject([{ message: expect.stringContaining(hover) }]);
      expect(build).not.toBeNull();
    }
  });

  test("a request that may pass draws nothing", async () => {
    const body = `const { data } = ${send('path: input.id ? "/tickets/1" : "/other"')} ${send('method: "POST", path: `/tickets/${data.rest}`')}`;
    const maybePost =
      'const options = { path: "/tickets/1" }; if (input.id) options.method = "POST"; await http.request(options);';
    expect(await messagesOn(code(body + maybePost), homeOf("custom", OWN))).toEqual([]);
  });

  const EXAMPLES = [
    "/services/data/v68.0/query",
    "/crm/objects/2026-09/notes",
    "/fscmRestApi/resources/latest/invoices",
  ];
  const HOMES = [
    ...BUILT_IN_PROVIDERS.map(({ id }) => homeOf(id)),
    homeOf("custom", OWN),
    homeOf("zendesk", {
      paths: ["GET /api/v2/**", "PUT /api/v2/tickets/*", "PUT /api/v2/users/*"],
      refuse: ["/api/v2/chat/**"],
    }),
  ];
  const policyOf = (home) => policyFor(providerOf(home), home.policy);

  test.each(HOMES)("the editor offers only what $provider allows", (home) => {
    const offered = allowedPaths(policyOf(home), EXAMPLES);
    expect(offered.length).toBeGreaterThan(1);
    const refusals = offered.flatMap(({ path, methods }) =>
      methods.flatMap((method) => refusalIn(() => checkPathRules(policyOf(home), method, path, false)) ?? []),
    );
    expect(refusals).toEqual([]);
  });

  test.each(HOMES)("no shape of a path that $provider allows is called refused", async (home) => {
    const [policy, reach] = [policyOf(home), new Reach(home)];
    const starts = fc.constantFrom(...allowedPaths(policy, EXAMPLES));
    const tails = fc.array(fc.constantFrom("1", "child", "notes", "password"), { maxLength: 3 });
    const masks = fc.array(fc.constantFrom(null, null, null, "*", "**"), { maxLength: 8 });
    await fc.assert(
      fc.property(starts, tails, masks, ({ path, methods: [method] }, tail, mask) => {
        const segments = [...path.replaceAll("*", "1").split("/").slice(1), ...tail];
        fc.pre(!refusalIn(() => checkPathRules(policy, method, `/${segments.join("/")}`, false)));
        expect(
          reach.refusalOf(method, `/${segments.map((segment, index) => mask[index] ?? segment).join("/")}`),
        ).toBeUndefined();
      }),
    );
  });
});

test("no pattern that lets a slash through is taken for a guard", async () => {
  const atoms = fc.constantFrom(
    "a",
    ".",
    "\\d+",
    "\\W",
    "[^a]",
    "[+-9]",
    "\\x2f",
    "\\p{P}",
    "(?:a|/)",
    "(a$|b)",
    "|",
    "^",
    "$",
    "a{0,2}",
  );
  const texts = fc.string({ unit: fc.constantFrom("a", "b", "1", "/"), maxLength: 3 });
  await fc.assert(
    fc.property(fc.array(atoms, { maxLength: 4 }), fc.array(texts, { minLength: 30 }), (parts, samples) => {
      const pattern = `^${parts.join("")}$`;
      const passes = samples.some((text) => text.includes("/") && new RegExp(pattern, "u").test(text));
      expect(passes && !admitsAnyOf({ type: "string", pattern }, "/")).toBe(false);
    }),
  );
});

test("the starters, the demo's tools and the examples for a new tool draw none", async () => {
  const files = globSync("resources/**/*.tool.ts");
  expect(files.length).toBeGreaterThanOrEqual(25);
  const sources = files.map((file) => [readFileSync(file, "utf8"), homeOf(/starters.([\w-]+)/.exec(file)?.[1])]);
  for (const [source, home] of [...sources, [HTTP_EXAMPLE, homeOf()], [GRAPHQL_EXAMPLE, homeOf()]]) {
    expect([source, await messagesOn(source, home)]).toEqual([source, []]);
  }
});
