import { buildSchema, graphql, introspectionFromSchema, parse, validate } from "graphql";
import { expect, test } from "vitest";
import { importAll } from "../support/imports.ts";

const TOKEN = "t0ken-9f8e7d6c5b4a";
const pairs = (object) => Object.entries(object).map(([key, value]) => ({ key, value }));

const COLLECTION = {
  info: { name: "Billing" },
  variable: [
    ...pairs({ host: "billing.example", baseUrl: "https://{{host}}/v3" }),
    { key: "mine", value: TOKEN, type: "secret" },
  ],
  auth: { type: "bearer", bearer: pairs({ token: "{{mine}}" }) },
  item: [
    {
      name: "Invoices",
      event: [{ listen: "prerequest", script: { exec: ["throw new Error()"] } }],
      item: [
        {
          name: "Get invoice",
          request: {
            header: [
              ...pairs({ "X-Tenant": "{{tenant}}", "X-Version": "2" }),
              { key: "X-Off", value: "1", disabled: true },
            ],
            url: {
              raw: "{{baseUrl}}/invoices/:id?expand=lines",
              query: [...pairs({ expand: "lines" }), { key: "limit", value: "5", disabled: true }],
              variable: [{ key: "id", value: "42", description: "Its number." }],
            },
          },
        },
      ],
    },
    {
      name: "Add invoice",
      request: {
        method: "post",
        url: "{{baseUrl}}/invoices",
        body: {
          mode: "raw",
          raw: '{"total": {{total}}, "ref": "{{mine}}", "days": "<integer>"}',
          options: { raw: { language: "json" } },
        },
      },
    },
    {
      name: "Pay",
      request: {
        method: "POST",
        url: { protocol: "https", host: ["billing", "example"], path: ["v3", "pay"] },
        body: { mode: "urlencoded", urlencoded: pairs({ amount: "5" }) },
      },
    },
    {
      name: "Total",
      request: {
        method: "POST",
        url: "{{baseUrl}}/graphql",
        body: { mode: "graphql", graphql: { query: "query($id: ID!) { total(id: $id) }", variables: '{"id": "1"}' } },
      },
    },
    {
      name: "Upload",
      request: {
        method: "POST",
        url: "{{baseUrl}}/files",
        body: { mode: "formdata", formdata: [{ key: "file", src: "a.pdf" }] },
      },
    },
    { name: "Status", request: "https://status.example/now" },
  ],
};

test("a Postman collection's folders, variables, sign-in and bodies carry over", async () => {
  const { tools, connection, read } = await importAll(COLLECTION);
  const [get, add, pay, total, upload, status] = tools;
  expect(connection.found).toEqual({ token: TOKEN });
  expect(JSON.stringify(tools)).not.toContain(TOKEN);
  expect(read.list()[0]).toMatchObject({ name: "get_invoice", group: "Invoices" });
  expect(get.notes).toEqual(["Its pre-request script is not run."]);
  expect(get.properties.id.description).toBe("Its number.");
  expect(await get.requestFor({ id: "7", limit: "2", "X-Tenant": "acme" })).toEqual({
    line: "GET https://billing.example/v3/invoices/7?limit=2&expand=lines",
    headers: { accept: "application/json", "x-tenant": "acme", "x-version": "2" },
  });
  expect((await add.requestFor({ total: 2.5, days: 3 })).body).toBe('{"total":2.5,"days":3}');
  expect(await pay.requestFor({ amount: "9" })).toMatchObject({
    line: "POST https://billing.example/v3/pay",
    body: "amount=9",
  });
  expect(JSON.parse((await total.requestFor({ variables: { id: "3" } })).body).variables).toEqual({ id: "3" });
  expect([upload.reason, status.reason]).toEqual([
    expect.stringContaining("multipart"),
    expect.stringContaining("another host"),
  ]);
});

test.each([
  [{ type: "basic", basic: { username: "ann", password: TOKEN } }, "basic_auth", { username: "ann", password: TOKEN }],
  [{ type: "apikey", apikey: pairs({ key: "k", value: TOKEN, in: "query" }) }, "api_key", { key: TOKEN }],
  [{ type: "bearer", bearer: pairs({ token: "{{unset}}" }) }, "bearer", null],
  [{ type: "awsv4", awsv4: pairs({ secretKey: TOKEN }) }, "none", null],
])("Postman's sign-in %j", async (auth, auth_type, found) => {
  const collection = { auth, item: [{ name: "Me", request: "{{unknownBase}}/me" }] };
  const { connection, tool } = await importAll({ collection });
  expect(connection).toMatchObject({ settings: { auth_type }, found });
  expect(tool.file.config.endpoint).toBe("/me");
});

const NO_BODY = "Its body is left out: a GET sends none.";
const script = (listen, exec) => ({ event: [{ listen, script: { exec } }] });

test.each([
  [{}, { body: { mode: "raw", raw: '{"status": "open"}' } }, [NO_BODY]],
  [{}, { body: { mode: "urlencoded", urlencoded: pairs({ status: "open" }) } }, [NO_BODY]],
  [{ protocolProfileBehavior: { disableBodyPruning: true } }, { body: { mode: "raw", raw: " " } }, []],
  [{}, { body: { mode: "raw", raw: "{}", disabled: true } }, []],
  [{}, { body: { mode: "graphql", graphql: { query: "{ a }" } } }, [expect.stringContaining("as a POST")]],
  [script("test", ["pm.environment.set('a', 1)"]), {}, ["Its test script is not run."]],
  [script("test", [""]), {}, []],
  [
    { protocolProfileBehavior: { followRedirects: true, strictSSL: false } },
    { certificate: { cert: { src: "me.pem" } } },
    ["Settings that are not carried over: followRedirects, strictSSL, certificate."],
  ],
  [{ protocolProfileBehavior: { followRedirects: false, strictSSL: true, disabledSystemHeaders: {} } }, {}, []],
])("what Postman would do otherwise is listed: %j %j", async (own, request, notes) => {
  const item = { name: "Search", request: { method: "GET", url: "https://billing.example/search", ...request } };
  for (const placed of [
    { ...item, ...own },
    { name: "Folder", ...own, item: [item] },
  ]) {
    const { tool } = await importAll({ info: { name: "Billing" }, item: [placed] });
    expect(tool).toMatchObject({ notes, source: expect.any(String) });
  }
});

const SDL = `
  scalar Date
  enum Status { OPEN PAID }
  input Filter { status: Status!, since: Date, or: [Filter!] }
  interface Node { id: ID! }
  type Customer implements Node { id: ID!, code: Int, invoices(first: Int): Invoices }
  type Invoice implements Node { id: ID!, code: String, customer: Customer, pdf(size: Int!): String, old: Int @deprecated }
  type Edge { node: Invoice }
  type Invoices { edges: [Edge] }
  union Hit = Customer | Invoice
  type Query { "Finds invoices." invoices(filter: Filter, first: Int! = 10): Invoices, search(text: String!): [Hit], node(id: ID!): Node, ping: String }
  type Mutation { pay(id: ID!, status: Status): Invoice }
  type Subscription { paid: Invoice }
`;

test("SDL and introspection give the same tools, whose documents the schema accepts", async () => {
  const schema = buildSchema(SDL);
  const { tools, read } = await importAll(SDL);
  const introspected = await importAll({ data: introspectionFromSchema(schema) });
  expect(introspected.tools.map(({ source }) => source)).toEqual(tools.map(({ source }) => source));
  expect(tools.map(({ method, name }) => `${method} ${name}`)).toEqual([
    "QUERY invoices",
    "QUERY search",
    "QUERY node",
    "QUERY ping",
    "MUTATION pay",
  ]);
  expect(tools.flatMap(({ file }) => validate(schema, parse(file.config.query)))).toEqual([]);
  expect(read.description.notes).toEqual([expect.stringContaining("1 subscription left out")]);

  const filter = { status: "OPEN", or: [{ status: "PAID", since: "2027-01-01" }] };
  const { query, variables } = JSON.parse((await tools[0].requestFor({ variables: { filter } })).body);
  const rootValue = {
    invoices: (given) => ({ edges: [{ node: { id: given.first, code: given.filter.or[0].status } }] }),
  };
  expect(await graphql({ schema, source: query, variableValues: variables, rootValue })).toEqual({
    data: { invoices: { edges: [{ node: { id: "10", code: "PAID", customer: null } }] } },
  });
  await expect(tools[0].requestFor({ variables: { filter: { status: "LOST" } } })).rejects.toThrow("must be one of");
});

test("a fixed GraphQL variable is always sent, and cannot be changed", async () => {
  const pay = (await importAll(SDL, { choices: { id: "7", status: "PAID" } })).tools.at(-1);
  expect(JSON.parse((await pay.requestFor()).body).variables).toEqual({ id: "7", status: "PAID" });
  await expect(pay.requestFor({ variables: { id: "8" } })).rejects.toThrow('must be "7"');
});

test.each([
  "extend type Query { a: Int, b: Int }",
  "type Query { a: Int }\nextend type Mutation { b: Int }",
  "type Query { a: Int }\ntype Query { b: Int }",
  'extend type Query { a: User }\ntype Query { b: Int }\nextend type User @key(fields: "id") { id: ID! }',
])("no field of a subgraph or of joined files is lost: %s", async (sdl) => {
  expect((await importAll(sdl)).tools.map(({ file }) => file.name)).toEqual(["a", "b"]);
});
