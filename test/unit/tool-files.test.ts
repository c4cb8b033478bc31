import { Ajv2020 } from "ajv/dist/2020.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkSource } from "../../main/tools/code/checker/check-source.ts";
import { checkFile } from "../../main/tools/http/check-file.ts";
import { portableSchema } from "../../main/tools/portability.ts";
import { compileSchema } from "../../main/tools/schema/compile.ts";
import { httpTool, toolSource } from "../support/sources.ts";

const HOME = { base_url: "https://api.example/v1", tool_prefix: "" };
const check = (source, home = HOME) => checkFile(source, home);
const graphql = (query, variables = {}) =>
  httpTool({ method: "GRAPHQL", query }, { variables: { type: "object", properties: variables } });

test.each([
  ["findInvoice_2", "findInvoice_2", undefined],
  ["Find invoice by number", "find_invoice_by_number", "Find invoice by number"],
  ["2nd café-order!", "_2nd_cafe_order", "2nd café-order!"],
  ["請求書", expect.stringMatching(/^tool_[\da-f]{8}$/), "請求書"],
  ["x".repeat(65), expect.stringMatching(/^x{36}_[\da-f]{8}$/), "x".repeat(65)],
])("the name %s gives the function %s", async (typed, name, title) => {
  const { build } = await check(JSON.stringify({ name: typed, config: { endpoint: "/a" } }));
  expect(build.definition).toMatchObject({
    name,
    title,
    description: typed,
    readOnly: false,
    inputSchema: { type: "object", additionalProperties: false },
  });
  expect(JSON.parse(build.program.config)).toMatchObject({ method: "POST", timeout_ms: 10_000 });
});

test("a schema that says so stays open", async () => {
  const { build } = await check(httpTool({}, {}, { input_schema: { additionalProperties: true } }));
  expect(build.definition.inputSchema.additionalProperties).toBe(true);
});

test.each([
  [httpTool({ endpoint: "/a/{id}" }), "config.endpoint", 'Add "id" to the properties'],
  [httpTool({ endpoint: "/a/{a b}" }), "config.endpoint", "Write a placeholder"],
  [httpTool({ endpoint: "/a/../b" }), "config.endpoint", "Every call would be refused"],
  [httpTool({ endpoint: "https://other.example/v1/a" }), "config.endpoint", "must lie within"],
  [httpTool({ base_url: "https://api.example/v10" }), "config.base_url", "must lie within"],
  [httpTool({ base_url: "https://api.example/v1/../v2" }), "config.endpoint", "Every call would be refused"],
  [httpTool({ timeout_ms: 30_001 }), "config.timeout_ms", "1000 to 30000"],
  [httpTool({ methd: "GET" }), "config.methd", 'no field "methd"'],
  [httpTool({ headers: { Host: "a" } }), "config.headers", "where or how"],
  [
    httpTool({ parameters: [{ in: "body", name: "a", value: { id: "N" } }] }).replace('"N"', "1234567890123456789"),
    "config.parameters.0.value.id",
    "Write it as a string",
  ],
  [httpTool({}, { a: { maximum: 2 ** 63, default: 2 ** 53 } }), "input_schema.properties.a.default", "as a string"],
  [httpTool({ result: "a[" }), "config.result", "not JMESPath"],
  [httpTool({ query: "{ a }" }), "config.query", "Only the method GRAPHQL"],
  [httpTool({ parameters: [{ in: "query", name: "a" }] }), "config.parameters.0", "Give either"],
  [httpTool({ parameters: [{ value: 1, in: "path", name: "a" }] }), "config.parameters.0", "has no {a}"],
  [httpTool({ method: "GET", parameters: [{ value: 1, in: "body", name: "a" }] }), "config.parameters.0", "no body"],
  [
    httpTool({ parameters: [{ value: 1, in: "body", name: "a" }] }, { a: "string" }),
    "input_schema.properties.a",
    "Another value already goes",
  ],
  [httpTool({}, {}, { description: "x".repeat(501) }), "description", "at most 500"],
  [httpTool({}, {}, { input_schema: { anyOf: [{}] } }), "input_schema.anyOf", "drop every tool"],
  [graphql("{ a("), "config.query", "Line 1, column 5 of the document"],
  [graphql("query A { a } mutation B { b }"), "config.query", "exactly one"],
  [graphql("subscription { a }"), "config.query", "cannot subscribe"],
  [graphql("{ ...Missing }"), "config.query", "fragment Missing"],
  [graphql("{ a(id: $id) }"), "config.query", "No argument gives $id"],
])("%#: a problem is found at its field, and blocks publishing but not saving", async (source, field, message) => {
  expect(await check(source)).toMatchObject({
    problems: [{ field, message: expect.stringContaining(message) }],
    build: null,
  });
  expect((await check(source)).whyNotSaved).toBeUndefined();
});

test.each([
  [httpTool({ headers: [] }), "must be a JSON object"],
  [httpTool({}, {}, { input_schema: "{" }), "must be a JSON object"],
  ['{ "name": ', "not valid JSON"],
  ["[".repeat(100_000), "nests too deeply"],
  [httpTool({ headers: { "X-API-Key": "abc" } }), "token_input"],
  [httpTool({ headers: { "X-Whatever": "ghp_0123456789abcdefghij" } }), "token_input"],
  [httpTool({ endpoint: "/a?access_token=abc" }), "token_input"],
  [httpTool({ base_url: "https://me:pw@api.example/v1" }), "token_input"],
  [httpTool({ parameters: [{ in: "query", name: "key", value: "0123456789abcdef" }] }), "token_input"],
  [httpTool({}, {}, { headers: { Authorization: "Bearer abc" } }), "token_input"],
  [httpTool({ url: "https://api.example/a?api_key=abc" }), "token_input"],
  [httpTool({ parameters: [{ in: "body", name: "a", value: [{ api_key: "abc" }] }] }), "token_input"],
  [httpTool({ parameters: [{ in: "body", name: "/login/pwd", value: "hunter22" }] }), "token_input"],
  [httpTool({ parameters: [{ in: "body", name: "db", value: "postgres://me:pw@db/a" }] }), "token_input"],
  [httpTool({ headers: { "X-Whatever": `Basic ${btoa("me:password")}` } }), "token_input"],
  [httpTool({}, { api_key: { type: "string", default: "abc" } }), "token_input"],
  [graphql('{ a(key: "sk_live_4eC39HqLyjWDarjtT1zdp7dc") }'), "token_input"],
  [`// Was: Bearer 9f8e7d6c5b4a39281706\n${httpTool({})}`, "token_input"],
  [`{ "a": ${"[".repeat(1000)}${"]".repeat(1000)} }`, "nests too deeply"],
])("%#: saving is blocked", async (source, why) => {
  expect((await check(source)).whyNotSaved).toContain(why);
});

test.each([
  "X-Authorization",
  "Authentication",
  "X-Master-Key",
  "Fastly-Key",
  "X-Service-Key",
  "consumer_key",
  "user_key",
  "client_key",
  "pwd",
  "pass",
])("a key under the name %s blocks saving", async (name) => {
  expect((await check(httpTool({ headers: { [name]: "9f8e7d6c5b4a3928" } }))).whyNotSaved).toContain("token_input");
});

test.each([
  httpTool({ headers: { "X-Atlassian-Token": "no-check", "X-CSRF-Token": "Fetch" } }),
  httpTool({ endpoint: "/a?include_secrets=false&send_password_email=true&token=USDC&pass=boarding&secretary=Ann" }),
  httpTool({ parameters: [{ in: "body", name: "plan", value: "Basic membership" }] }),
  httpTool({ parameters: [{ in: "body", name: "repo", value: "ssh://git@example.com/a" }] }),
  httpTool({ parameters: [{ in: "body", name: "id", value: Number.MAX_SAFE_INTEGER }] }),
  httpTool({}, {}, { description: "Needs Bearer authentication-tokens. Never add ?token=abc." }),
  httpTool(
    {},
    {},
    { input_schema: { properties: { password: { title: "New" } }, dependentRequired: { password: ["a"] } } },
  ),
])("%#: a harmless value is no problem", async (source) => {
  expect((await check(source)).problems).toEqual([]);
});

test("a problem points at its own line, and names that only resemble secrets pass", async () => {
  const source =
    '{\n  // A comment\n  "name": "a",\n  "config": { "parameters": [\n    { "in": "query", "name": "key", "value": "PROJ" },\n    { "in": "cookie" },\n  ] },\n}';
  expect((await check(source)).problems).toMatchObject([{ line: 6, column: 13 }]);
  const harmless = httpTool(
    { endpoint: "/a?pageToken=first&author=me&token={t}", headers: { "Idempotency-Key": "{t}" } },
    { t: "string" },
  );
  expect((await check(harmless)).problems).toEqual([]);
});

test("no JSON makes Validate throw", async () => {
  const anything = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("GRAPHQL", "/{a}?b={", "https://", "http://[", "%"),
  );
  const fields = (...names) => fc.dictionary(fc.constantFrom(...names), anything);
  const files = fc.record({
    name: fc.constant("a"),
    config: fields("endpoint", "base_url", "method", "headers", "query", "result", "parameters"),
    input_schema: fields("properties", "required", "type"),
  });
  await fc.assert(
    fc.asyncProperty(files, async (file) => {
      const { problems, build } = await check(JSON.stringify(file));
      expect(problems.length === 0).toBe(build !== null);
    }),
    { numRuns: 500 },
  );
});

test.each([
  ["a long name", { name: "n".repeat(47) }, "longer than 46"],
  ["a name that starts with a digit", { name: "1st" }, "start with a letter"],
  ["an odd property", { properties: { "tags[]": { type: "string" } } }, 'named "tags[]"'],
  ["a property with no type", { properties: { a: {} } }, 'Give "a" a type'],
])("%s draws advice, which blocks nothing", (_, { name = "a", properties }, advice) => {
  const { problems, ...rest } = checkSource(toolSource(name, "", { properties }));
  expect([problems, rest.advice]).toMatchObject([[], [{ message: expect.stringContaining(advice) }]]);
});

test("advice counts the prefix, and is silent on a sound tool", async () => {
  const source = httpTool({ result: "a" }, { a: "integer" }, { name: "n".repeat(46) });
  expect((await check(source)).advice).toEqual([]);
  expect((await check(source, { ...HOME, tool_prefix: "x" })).advice).toMatchObject([
    { line: 2, message: expect.stringContaining("With its prefix") },
  ]);
  expect((await check(graphql("{ a }", { n: { type: "integer" } }))).advice).toMatchObject([
    { message: expect.stringContaining("not sent") },
  ]);
});

test("a draft-07 schema is listed as 2020-12 that accepts the same values", async () => {
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    $id: "https://example.com/tool",
    type: "object",
    definitions: { n: { type: "integer" } },
    properties: {
      a: { type: "array", items: [{ $ref: "#/definitions/n" }, { type: "string" }], additionalItems: false },
      b: { $ref: "#/properties/a/items/1" },
      c: { type: "array" },
    },
    dependencies: { a: ["b"], c: { required: ["a"] } },
  };
  const listed = portableSchema(schema);
  expect(JSON.stringify(listed)).not.toMatch(/\$schema|\$id|additionalItems|"dependencies"|"items":\[/);
  expect(listed.properties.c.items).toEqual({});
  const [original, converted] = [
    compileSchema(schema, {}),
    new Ajv2020({ strictTuples: false, strictTypes: false }).compile(listed),
  ];
  const value = fc.constantFrom(1, "s", [], [1], [1, "s"], [1, "s", 2], ["s"]);
  await fc.assert(
    fc.property(fc.dictionary(fc.constantFrom("a", "b", "c"), value), (input) => {
      expect(converted(input)).toBe(original(input) === null);
    }),
  );
});
