import { Ajv2020 } from "ajv/dist/2020.js";
import * as fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { argumentNamesFor } from "../../main/importers/naming.ts";
import { readSource } from "../../main/importers/read-source.ts";
import { checkFile } from "../../main/tools/http/check-file.ts";
import { faultInValue } from "../../main/tools/schema/check-value.ts";
import { importAll } from "../support/imports.ts";
import { jsonBody, openApi, ref } from "../support/openapi.ts";

const BASE = "https://billing.example/ops/v3";
const text = { type: "string" };
const object = (properties, rest) => ({ type: "object", properties, ...rest });
const inQuery = (name, schema = text, rest) => ({ name, in: "query", schema, ...rest });
const inPath = (name, schema = text) => ({ name, in: "path", required: true, schema });
const withBody = (schema, schemas) =>
  importAll(openApi({ "POST /things": { requestBody: jsonBody(schema) } }, { components: { schemas } }));

test.each([
  [{ style: "form", explode: false }, ["new", "hold"], "status=new,hold"],
  [{ style: "form", explode: true }, ["new", "hold"], "status=new&status=hold"],
  [{}, ["new", "hold"], "status=new&status=hold"],
  [{ style: "deepObject", explode: true }, { size: 25 }, "status%5Bsize%5D=25"],
  [{}, { size: 25 }, "size=25"],
])("a query parameter with %j sends %j as %s", async (style, value, query) => {
  const schema = Array.isArray(value) ? { type: "array", items: text } : object({ size: { type: "integer" } });
  const { tool } = await importAll(openApi({ "GET /tickets": { parameters: [inQuery("status", schema, style)] } }));
  expect((await tool.requestFor({ status: value })).line).toBe(`GET ${BASE}/tickets?${query}`);
});

const [LIST, OBJECT] = [["blue", "black"], { R: 100, G: 200 }];

test.each([
  ["path", { style: "simple" }, LIST, "/blue,black"],
  ["path", { style: "simple" }, OBJECT, "/R,100,G,200"],
  ["path", { style: "simple", explode: true }, OBJECT, "/R=100,G=200"],
  ["path", { style: "label" }, LIST, "/.blue,black"],
  ["path", { style: "label", explode: true }, OBJECT, "/.R=100.G=200"],
  ["path", { style: "matrix" }, LIST, "/;color=blue,black"],
  ["path", { style: "matrix" }, OBJECT, "/;color=R,100,G,200"],
  ["query", { style: "spaceDelimited" }, LIST, "/?color=blue%20black"],
  ["header", { content: { "application/json": {} } }, OBJECT, '/{"R":100,"G":200}'],
  ["body", {}, LIST, "/color=blue&color=black"],
  ["body", { explode: false }, LIST, "/color=blue%2Cblack"],
  ["body", { style: "spaceDelimited" }, LIST, "/color=blue%20black"],
  ["body", {}, OBJECT, "/color=%7B%22R%22%3A100%2C%22G%22%3A200%7D"],
])("in the %s, %j sends %j as OpenAPI says", async (place, style, color, sent) => {
  const schema = { type: color === LIST ? "array" : "object" };
  const content = {
    "application/x-www-form-urlencoded": { schema: object({ color: schema }), encoding: { color: style } },
  };
  const operation =
    place === "body" ? { requestBody: { content } } : { parameters: [{ name: "color", in: place, schema, ...style }] };
  const { tool } = await importAll(openApi({ [place === "path" ? "PUT /{color}" : "PUT /"]: operation }));
  const { line, headers, body } = await tool.requestFor({ color });
  expect(line + (headers.color ?? body ?? "")).toBe(`PUT ${BASE}${sent}`);
});

test("an id in the path and one in the body are two inputs, an array is the whole body, and no body is none", async () => {
  const { tools } = await importAll(
    openApi({
      "PUT /teams/{id}": { parameters: [inPath("id")], requestBody: jsonBody(object({ id: text, "/a": text })) },
      "POST /teams": { requestBody: jsonBody({ type: "array", items: text }) },
      "POST /teams/sync": { parameters: [inQuery("force")] },
    }),
  );
  expect(await tools[0].requestFor({ id: "7", body_id: "8", a: "x" })).toMatchObject({
    line: `PUT ${BASE}/teams/7`,
    body: '{"id":"8","/a":"x"}',
  });
  expect((await tools[1].requestFor({ body: ["a", "b"] })).body).toBe('["a","b"]');
  expect(await tools[2].requestFor({ force: "1" })).toEqual({
    line: `POST ${BASE}/teams/sync?force=1`,
    headers: { accept: "application/json" },
    body: undefined,
  });
});

test("awkward parameter names become distinct and portable, and the originals go on the wire", async () => {
  const parameters = ["Opened<", "Opened>", "tags[]", "tags"].map((name) => inQuery(name));
  const requestBody = jsonBody(object({ item: object({ "@type": text }, { additionalProperties: false }) }));
  const { tool } = await importAll(openApi({ "POST /calls": { parameters, requestBody } }));
  const [before, after, list] = Object.keys(tool.properties);
  expect([before, after]).toEqual(["Opened_lt", "Opened_gt"]);
  expect(
    await tool.requestFor({ [before]: "1", [after]: "2", [list]: "3", tags: "4", item: { "@type": "x" } }),
  ).toMatchObject({
    line: `POST ${BASE}/calls?Opened%3C=1&Opened%3E=2&tags%5B%5D=3&tags=4`,
    body: '{"item":{"@type":"x"}}',
  });
  expect(JSON.stringify((await checkFile(tool.source)).advice)).not.toContain("hides");
});

test("any names give distinct, portable argument names", async () => {
  const name = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("id", "body_id", "__proto__", "a".repeat(64), "a".repeat(70)),
  );
  await fc.assert(
    fc.property(fc.array(fc.record({ in: fc.constantFrom("path", "query", "body"), name })), (inputs) => {
      const names = argumentNamesFor(inputs);
      expect(new Set(names).size).toBe(inputs.length);
      for (const each of names) expect(each).toMatch(/^(?!__proto__$)[\w.-]{1,64}$/);
    }),
  );
});

test("long, shared and reserved names become short and distinct, in whatever order they come", async () => {
  const stem = "listSelectedRepositoriesEnabledInOrganizationRunnerGroups";
  const ids = [`${stem}A`, `${stem}B`, "get", "get", "CON", "2fa", "删除", "getPetByID"];
  const routes = ids.map((operationId, index) => [`GET /${index}`, { operationId }]);
  const namesOf = async (list) => (await importAll(openApi(Object.fromEntries(list)))).tools.map(({ name }) => name);
  const names = await namesOf(routes);
  expect(new Set(names).size).toBe(ids.length);
  for (const name of names) expect(name).toMatch(/^(?!con$)[a-z_]\w{0,45}$/);
  expect(names.slice(5)).toEqual(["_2fa", "get_6", "get_pet_by_id"]);
  expect(await namesOf(routes.toReversed())).toEqual(names.toReversed());
});

test("a cycle is bounded and noted, and a schema that two fields share is whole in both", async () => {
  const Address = object({ street: text, city: text }, { required: ["city"] });
  const { tool } = await withBody(ref("Category"), {
    Address,
    Category: object({
      children: { type: "array", items: ref("Category") },
      billing: ref("Address"),
      shipping: ref("Address"),
    }),
  });
  expect(tool.properties).toMatchObject({ billing: Address, shipping: Address });
  expect(tool.notes).toEqual(["A cycle in the schema is cut short: children.children."]);
  const deep = { children: [{ children: [{ children: [{ billing: { city: "Oslo" } }] }] }] };
  expect((await tool.requestFor(deep)).body).toBe(JSON.stringify(deep));
});

test("the server's path is kept, and an operation on another host is flagged and gets no tool", async () => {
  const document = openApi({
    "GET /invoices": {},
    "GET /notes": {},
    "GET /files": { servers: [{ url: "https://files.example" }] },
  });
  const { tools, connection } = await importAll(document);
  expect(connection.settings.base_url).toBe(BASE);
  expect((await tools[0].requestFor()).line).toBe(`GET ${BASE}/invoices`);
  expect(tools[2]).toMatchObject({ file: undefined, reason: expect.stringContaining("another host, files.example") });

  const endpointsAt = async (baseUrl) =>
    (await importAll(document, { baseUrl })).tools.map(({ file }) => file?.config.endpoint ?? null);
  expect(await endpointsAt("https://billing.example")).toEqual(["/ops/v3/invoices", "/ops/v3/notes", null]);
  expect(await endpointsAt(`${BASE}/notes`)).toEqual([null, "", null]);
  expect(await endpointsAt("https://sandbox.example/v3")).toEqual(["/invoices", "/notes", null]);
  expect(await endpointsAt("https://files.example")).toEqual([null, null, "/files"]);
  expect(await endpointsAt("acme.zendesk.com")).toEqual(["/ops/v3/invoices", "/ops/v3/notes", null]);
});

test("ids are strings outside JSON, read-only fields go, and a default is told but never sent", async () => {
  const int64 = { type: "integer", format: "int64" };
  const { tool } = await importAll(
    openApi({
      "PATCH /tickets/{ticket}": {
        parameters: [inPath("ticket", int64), inQuery("api-version", { ...text, default: "7" }, { required: true })],
        requestBody: jsonBody({
          allOf: [
            object({ id: { ...int64, readOnly: true }, group_id: int64 }),
            object({ public: { type: "boolean", default: true } }, { required: ["id"] }),
          ],
        }),
      },
    }),
  );
  expect(tool.properties).toEqual({
    ticket: { type: "string", pattern: "^-?[0-9]+$" },
    "api-version": { type: "string", description: 'Default: "7".', default: "7" },
    group_id: { type: "integer" },
    public: { type: "boolean", description: "Default: true." },
  });
  expect(await tool.requestFor({ ticket: "9007199254740993" })).toMatchObject({
    line: `PATCH ${BASE}/tickets/9007199254740993?api-version=7`,
    body: "{}",
  });
});

test.each([
  [{ requestBody: jsonBody(object({ file: text }), "multipart/form-data") }, "multipart/form-data"],
  [{ requestBody: jsonBody({ ...text, format: "binary" }, "*/*") }, "a file"],
  [{ parameters: [{ name: "sid", in: "cookie", required: true }] }, 'cookie "sid"'],
  [
    { parameters: [{ $ref: "https://other.example/common.yaml#/limit" }] },
    "other.example/common.yaml was not followed",
  ],
  [{ parameters: [{ $ref: "#/nowhere" }] }, "leads nowhere"],
  [{ parameters: [{ $ref: "#/paths/~1things/post/parameters/0" }] }, "circle"],
  [{ parameters: Array.from({ length: 3000 }, (_, index) => inQuery(`field_${index}`)) }, "64 KiB"],
])("what cannot be a tool is listed with its reason: %#", async (operation, reason) => {
  expect((await importAll(openApi({ "POST /things": operation }))).tool.reason).toContain(reason);
});

test("what a tool loses is noted", async () => {
  const parameters = [
    { name: "theme", in: "cookie" },
    { name: "Host", in: "header" },
    inQuery("code", { ...text, pattern: "^(?!x).*$" }),
    inQuery("slug", { ...text, pattern: String.raw`^[a-z\_]+\-\d$` }),
    inQuery("shape", { $ref: "shapes.json" }),
  ];
  const { tool } = await importAll(openApi({ "GET /things": { parameters } }));
  expect(tool.notes).toEqual([
    expect.stringContaining('cookie parameter "theme"'),
    expect.stringContaining('header "Host"'),
    expect.stringContaining("shapes.json was not followed"),
    "The unsupported pattern is not checked: code.",
  ]);
  await expect(tool.requestFor({ slug: "a_b-1" })).resolves.toBeDefined();
  await expect(tool.requestFor({ slug: "A" })).rejects.toThrow("pattern");
});

test("schemas that are too deep, or that grow by doubling, are cut to fit", async () => {
  const chain = (link) =>
    Object.fromEntries(Array.from({ length: 60 }, (_, level) => [level, level === 59 ? text : link(ref(level + 1))]));
  for (const link of [
    (next) => object({ a: next }),
    (next) => object({ a: next, b: next, c: { oneOf: [next, text] } }),
  ]) {
    const { tool } = await withBody(ref(0), chain(link));
    expect(tool.source).toBeDefined();
    expect(tool.notes[0]).toContain("To fit the limits");
  }
  expect(
    (
      await withBody(
        ref(0),
        chain((next) => ({ allOf: [next, { ...next }] })),
      )
    ).tool.properties,
  ).toEqual({ body: text });
});

test("an agent is never asked for a credential, and samples of one stay out of the draft", async () => {
  const sample = "xoxb-2401234567-abcDEF123456";
  const { tool, connection } = await importAll(
    openApi(
      {
        "GET /me": {
          description: `Send ${sample} along.`,
          parameters: [
            inQuery("k"),
            inQuery("access_token"),
            inQuery("hint", { ...text, example: sample, default: sample }),
          ],
        },
      },
      { security: [{ key: [] }], components: { securitySchemes: { key: { type: "apiKey", in: "query", name: "k" } } } },
    ),
  );
  expect(connection).toMatchObject({
    settings: { auth_type: "api_key", auth_options: { in: "query", name: "k" } },
    found: null,
  });
  expect(tool.file).toMatchObject({ description: "Send … along.", input_schema: { properties: { hint: text } } });
  expect(Object.keys(tool.properties)).toEqual(["hint"]);
  expect(tool.source).not.toContain(sample);
});

test("a parameter can be fixed or hidden, but not to a wrong value or a secret", async () => {
  const document = openApi({
    "POST /orgs/{org}": {
      parameters: [inPath("org"), inQuery("debug")],
      requestBody: jsonBody(object({ public: { type: "boolean" }, zip: text, password: text })),
    },
  });
  const toolWith = async (choices) => (await importAll(document, { choices })).tool;
  const tool = await toolWith({ org: "a/b", debug: null, public: "false", zip: "01234", password: null });
  expect(tool.properties).toEqual({});
  expect(await tool.requestFor()).toMatchObject({
    line: `POST ${BASE}/orgs/a%2Fb`,
    body: '{"public":false,"zip":"01234"}',
  });
  expect((await toolWith({ org: null })).reason).toContain("required");
  expect((await toolWith({ public: "maybe" })).reason).toContain('"public" must be boolean');
  expect((await toolWith({ password: "hunter2hunter2" })).reason).toContain("looks like a secret");
});

test("an object whose keys become fields cannot set a hidden parameter", async () => {
  const parameters = [inQuery("admin"), inQuery("page", object({ size: text })), inQuery("any", {})];
  const { tool } = await importAll(openApi({ "GET /a": { parameters } }), { choices: { admin: null } });
  await expect(tool.requestFor({ page: { admin: "1" } })).rejects.toThrow("not a known field");
  expect((await tool.requestFor({ any: { admin: "1" } })).line).toBe(`GET ${BASE}/a?any%5Badmin%5D=1`);
});

test("YAML, a BOM, CRLF, comments and trailing commas read like clean JSON", async () => {
  const day = { ...text, enum: ["2024-01-01", "no"] };
  const document = openApi({
    "GET /a": { description: "One.\nTwo.", parameters: [inQuery("from", day), inQuery("to", day)] },
  });
  const { tool } = await importAll(document);
  for (const spelling of [
    `\uFEFF${dump(document).replaceAll("'", "").replace("version: 1", "version: '1'").replaceAll("\n", "\r\n")}`,
    `\uFEFF// Billing\r\n${JSON.stringify(document).replace(/\}$/, ",}")}`,
  ]) {
    expect((await importAll(spelling)).tool.source).toBe(tool.source);
  }
});

const laughs = Array.from(
  { length: 30 },
  (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`,
);

test.each([
  [`openapi: 3.0.0\na0: &a0 lol\n${laughs.join("\n")}`, "aliases"],
  ["openapi: 3.0.0\npaths: &a { x: *a }", "aliases"],
  ["openapi: 3.0.0\npaths: [", "not valid YAML"],
  ['{\n"openapi": }', "Line 2"],
  [`{"openapi": "3.0.0", "x": ${"[".repeat(50_000)}`, "too deeply"],
  ['{"swagger": "1.2"}', "reads 2.0, 3.0 and 3.1"],
  ['{"openapi": "3.1.0"}', "no operation"],
  ['{"requests": []}', "Postman v1"],
  ["<!doctype html>", "web page"],
  [" ", "empty"],
])("a bad source is refused with its cause: %#", async (source, cause) => {
  await expect(readSource(source)).rejects.toThrow(cause);
});

test("a document from the web leads neither to a local file nor to a host that the source does not name", async () => {
  const asked = [];
  const load = async ({ href }) => {
    asked.push(href);
    const properties = {
      a: { $ref: "file:///secrets.json" },
      b: { $ref: "https://third.example/b" },
      c: { $ref: "#/C" },
    };
    return { url: href, text: JSON.stringify({ Thing: object(properties), C: text }) };
  };
  const document = openApi({
    "POST /things": { requestBody: jsonBody({ $ref: "https://second.example/a.json#/Thing" }) },
  });
  const { tool } = await importAll(document, { origin: { location: "file:///api.json", load } });
  expect(asked).toEqual(["https://second.example/a.json"]);
  expect(tool.properties).toEqual({ a: {}, b: {}, c: text });
  expect(tool.notes).toEqual([
    expect.stringContaining("local file"),
    expect.stringContaining("does not name that host"),
  ]);
});

const key = fc.constantFrom("a", "b", "@c");
const { schema: anySchema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.record(
        {
          type: fc.constantFrom("string", ["string", "null"]),
          maxLength: fc.nat(3),
          pattern: fc.constantFrom("^a", "^(?!a)"),
        },
        { requiredKeys: ["type"] },
      ),
      fc.record(
        { type: fc.constantFrom("integer", "number"), minimum: fc.nat(3), enum: fc.constant([1, 2]) },
        { requiredKeys: ["type"] },
      ),
      fc.constantFrom({}, { const: "a" }, { type: "null" }, { type: "boolean" }),
    ),
    fc.record({ type: fc.constant("array"), items: tie("schema") }),
    fc.record(
      {
        type: fc.constant("object"),
        properties: fc.dictionary(key, tie("schema")),
        required: fc.uniqueArray(key, { maxLength: 1 }),
        additionalProperties: fc.oneof(fc.boolean(), tie("schema")),
      },
      { requiredKeys: ["type"] },
    ),
    fc
      .tuple(fc.constantFrom("anyOf", "oneOf", "allOf"), fc.array(tie("schema"), { minLength: 1, maxLength: 2 }))
      .map(([name, parts]) => ({ [name]: parts })),
    fc.record({ not: tie("schema") }),
  ),
}));
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(null, true, 1, 2.5, 5, "a", "bbbb"),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));

test("a converted schema validates, and accepts every value that the original does", async () => {
  const ajv = new Ajv2020({ strict: false });
  let refused = 0;
  await fc.assert(
    fc.asyncProperty(anySchema, fc.array(anyValue, { minLength: 30, maxLength: 30 }), async (schema, values) => {
      const { tool } = await withBody(object({ value: schema }));
      expect(tool.reason).toBeUndefined();
      const accepts = ajv.compile(schema);
      const faulted = values.filter((value) => faultInValue(tool.file.input_schema, { value }));
      expect(faulted.filter((value) => accepts(value))).toEqual([]);
      refused += faulted.length;
    }),
    { numRuns: 200 },
  );
  expect(refused).toBeGreaterThan(2000);
});

test("a document with junk in any field gives a tool or a reason", async () => {
  const fields = [
    "type",
    "schema",
    "style",
    "explode",
    "enum",
    "required",
    "items",
    "properties",
    "default",
    "content",
    "allOf",
    "pattern",
    "format",
  ];
  const junk = fc.dictionary(
    fc.constantFrom(...fields),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("array", "object", "string")),
  );
  await fc.assert(
    fc.asyncProperty(junk, junk, async (parameter, schema) => {
      const parameters = [{ name: "p", in: "query", ...parameter }];
      const { tool } = await importAll(openApi({ "POST /a": { parameters, requestBody: jsonBody(schema) } }));
      expect(tool.source ?? tool.reason).toBeTypeOf("string");
      expect(tool.reason ?? "").not.toContain("does not validate");
    }),
    { numRuns: 300 },
  );
});

const importPost = (post, more = {}) => importAll({ openapi: "3.1.0", paths: { "/a": { post } }, ...more });
const TEXTS = { type: "array", items: { type: "string" } };
const PAIR = { type: "object", properties: { a: { type: "string" }, b: { type: "string" } } };

test.each([
  [{ in: "query", name: "q", allowReserved: true }, ['"q" has allowReserved, but a tool percent-encodes every value.']],
  [
    { in: "query", name: "q", style: "tabDelimited", schema: TEXTS },
    ['"q" is sent in the style form: a tool has no tabDelimited there.'],
  ],
  [
    { in: "query", name: "q", content: { "application/xml": { schema: PAIR } } },
    ['"q" is sent as plain values, not as application/xml.'],
  ],
  [
    { in: "header", name: "Accept", schema: { default: "application/vnd.v2+json" } },
    [expect.stringContaining('"Accept" is left out')],
  ],
  [{ in: "header", name: "Accept", schema: { default: "application/json" } }, []],
])("a parameter that is not sent as described is listed: %j", async (parameter, notes) => {
  expect((await importPost({ parameters: [parameter] })).tool).toMatchObject({ notes, source: expect.any(String) });
});

test("a rule across a body's fields is listed when they become arguments", async () => {
  const schema = { ...PAIR, dependentRequired: { a: ["b"] } };
  const { tool } = await importPost({ requestBody: { content: { "application/json": { schema } } } });
  expect(tool.notes).toEqual(['The "dependentRequired" rule of its body is not checked.']);
});

test.each([
  ["application/json; version=2", "application/json; version=2"],
  ["application/json; charset=UTF-8", "application/json"],
])("the media type %s is sent and asked for as %s", async (type, sent) => {
  const content = { [type]: { schema: PAIR } };
  const { tool } = await importPost({ requestBody: { content }, responses: { 200: { content } } });
  expect((await tool.requestFor({ a: "1" })).headers).toEqual({ accept: sent, "content-type": sent });
});

test("OAuth scopes are listed as not imported", async () => {
  const flows = { clientCredentials: { tokenUrl: "https://api.example/token" } };
  const components = { securitySchemes: { app: { type: "oauth2", flows } } };
  const notesFor = async (app) => (await importPost({ security: [{ app }] }, { components })).read.description.notes;
  expect(await notesFor(["invoices:write"])).toEqual([expect.stringContaining("scopes are not imported")]);
  expect(await notesFor([])).toEqual([]);
});

test("a body that subtypes extend takes their fields, and a subtype's own fields are arguments", async () => {
  const schemas = {
    Pet: object({ kind: text }, { discriminator: { propertyName: "kind" } }),
    Cat: { allOf: [ref("Pet"), object({ skill: text })] },
  };
  const { tool } = await withBody(ref("Pet"), schemas);
  const cat = { kind: "Cat", skill: "lazy" };
  expect((await tool.requestFor({ body: cat })).body).toBe(JSON.stringify(cat));
  expect(tool.notes).toEqual(["The fields that its subtypes add are not described: body."]);
  expect((await withBody(ref("Cat"), schemas)).tool).toMatchObject({ properties: { skill: text }, notes: [] });
});

test("a required integer parameter keeps its default, an id too", async () => {
  const parameters = ["limit", "team_id"].map((name) =>
    inQuery(name, { type: "integer", default: 10 }, { required: true }),
  );
  const { tool } = await importAll(openApi({ "GET /a": { parameters } }));
  expect((await tool.requestFor()).line).toBe(`GET ${BASE}/a?limit=10&team_id=10`);
});

test("allOf allows only the values that all its parts do, and a rule that it cannot merge is noted", async () => {
  const { tool } = await withBody(
    object({
      status: { allOf: [{ enum: ["open"] }, { enum: ["open", "void"] }] },
      code: { allOf: [{ ...text, pattern: "^a" }, { pattern: "b$" }] },
      pair: { type: "array", prefixItems: [text, text], items: false },
    }),
  );
  expect(tool.properties.status.enum).toEqual(["open"]);
  expect(tool.notes).toEqual(["The second pattern is not checked: code.", 'The "items" rule is not checked: pair.']);
});
