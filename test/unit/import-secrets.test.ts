import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SecretSet } from "../../main/importers/secret-set.ts";
import { isHighEntropy } from "../../main/support/secret-spotting.ts";
import { importAll } from "../support/imports.ts";

const HOST = "https://api.example";
const PATH_KEY = "9f3c7a1e5b2d48c6a0e7f1b3";
const HEADER_KEY = "4be1c07d92aa41f3b8d65e10c7f2a938";

const createCollection = (requests, fields) => ({
  item: requests.map(({ name = "Send", ...request }) => ({ name, request })),
  ...fields,
});
const stringifyVisibleData = ({ read, tools, connection }) =>
  JSON.stringify([tools, read.list(), read.addresses, connection.settings]);

describe("a credential of one request", () => {
  const auth = { type: "noauth" };
  const requests = (token) => [
    { method: "POST", url: `${HOST}/a`, auth, body: { mode: "raw", raw: '{"jwt":"{{bearer}}","in":["{{bearer}}"]}' } },
    { url: `${HOST}/b`, auth, description: `Try it with ${token}.` },
    { name: `Check ${token}`, url: `${HOST}/c`, auth },
    { method: "POST", url: `${HOST}/d`, auth, body: { mode: "urlencoded", urlencoded: [{ key: "v", value: token }] } },
    { url: { raw: `${HOST}/e`, query: [{ key: "q", value: "is {{bearer}}", description: token }] }, auth },
    { url: `${HOST}/f`, auth, header: [{ key: "X-Note", value: "for the {{bearer}}" }] },
    { url: `${HOST}/tokens/x,${token}`, auth },
    { method: "POST", url: `${HOST}/g`, auth, body: { mode: "raw", raw: `{"${token}":1,"by":{"${token}":2}}` } },
  ];

  test.each(["q7Zp2LmX9vKt4RwB8nYc", "correcthorse", "Summer24"])("is removed from all others: %s", async (token) => {
    const result = await importAll(
      createCollection(
        requests(token).map((request, index) => ({ name: `Send ${index}`, ...request })),
        { auth: { type: "bearer", bearer: { token: "{{bearer}}" } }, variable: [{ key: "bearer", value: token }] },
      ),
    );
    expect(result.tools.map(({ reason }) => reason)).toEqual(requests(token).map(() => undefined));
    expect(stringifyVisibleData(result).toLowerCase()).not.toContain(token.toLowerCase());
    expect(result.tools[1].file.description).toContain("Try it with …");
    expect((await result.tools[5].requestFor({ "X-Note": "a" })).headers).toMatchObject({ "x-note": "a" });
  });

  test("is removed from another curl command", async () => {
    const result = await importAll(`curl ${HOST}/me -u ann:Summer2024\ncurl ${HOST}/check?value=Summer2024`);
    expect(stringifyVisibleData(result)).not.toContain("Summer2024");
    expect(result.tools[1].file.input_schema.required).toEqual(["value"]);
  });

  test("SecretSet removes every occurrence, and changes no other text", async () => {
    const secret = fc.stringMatching(/^[a-c]{8,12}$/);
    await fc.assert(
      fc.property(fc.array(fc.tuple(fc.stringMatching(/^[x-z ]{1,9}$/), secret), { minLength: 1 }), (pairs) => {
        const secrets = new SecretSet(pairs.map(([, each]) => each));
        expect(secrets.replace(pairs.flat().join(""), "#")).toBe(pairs.map(([text]) => `${text}#`).join(""));
      }),
    );
  });
});

describe("a high-entropy value", () => {
  test.each([
    PATH_KEY,
    `Key ${HEADER_KEY}`,
    "550e8400-e29b-41d4-a716-446655440000",
    "q7Zp2LmX9vKt4RwB8nYc",
    "wJalrXUtnFEMI/K7MDENG/bPxRfiCYz+Qa1=",
  ])("is %s", (value) => expect(isHighEntropy(value)).toBe(true));

  test.each([
    "getAllUserAccountDetailsByCustomer",
    "2024-01-31T10:00:00.000Z",
    "application/vnd.github.v3+json",
    "1234567890123456789",
    "internationalization-settings-v2",
    "someone.else1984@example.com",
    "aaaaaaaaaaaaaaaaaaaaaaaa",
  ])("is not %s", (value) => expect(isHighEntropy(value)).toBe(false));

  test.each([
    [`${HOST}/v6/${PATH_KEY}/latest`, "/latest", { secret_1: PATH_KEY }],
    [`${HOST}/latest -H 'X-Access: ${HEADER_KEY}'`, "/latest", { key: HEADER_KEY }],
    [`${HOST}/latest?app_id=${HEADER_KEY}`, "/latest", { key: HEADER_KEY }],
    [
      `${HOST}/v6/${PATH_KEY}/latest -H 'X-Access: ${HEADER_KEY}'`,
      "/latest",
      { secret_1: PATH_KEY, secret_2: HEADER_KEY },
    ],
  ])("becomes the credential: %s", async (command, endpoint, found) => {
    const result = await importAll(`curl ${command}`);
    expect(result.connection.found).toEqual(found);
    expect([result.tool.name, result.tool.file.config.endpoint, result.tool.properties]).toEqual([
      "get_latest",
      endpoint,
      {},
    ]);
    expect(stringifyVisibleData(result)).not.toMatch(new RegExp(`${PATH_KEY}|${HEADER_KEY}`));
  });

  test("is an argument without its value where it is probably an id, or in a body", async () => {
    const result = await importAll(
      `curl '${HOST}/users/${PATH_KEY}?team_id=${HEADER_KEY}' -d ref=q7Zp2LmX9vKt4RwB8nYc`,
    );
    expect(result.tool.file.input_schema.required).toEqual(["user_id", "team_id", "ref"]);
    expect(result.connection.found).toBeNull();
    expect(stringifyVisibleData(result)).not.toMatch(new RegExp(`${PATH_KEY}|${HEADER_KEY}|q7Zp`));
  });

  test("is a required argument if the connection does not send it", async () => {
    const { tools } = await importAll(
      `curl ${HOST}/a -u a:b\ncurl ${HOST}/b -u a:b\ncurl -X DELETE ${HOST}/c?project=${PATH_KEY} -u a:b`,
    );
    expect(tools[2].file.input_schema.required).toEqual(["project"]);
  });
});

test("a concrete id in a path is an argument, with that id as the default of a read", async () => {
  const { tools } = await importAll(
    `curl ${HOST}/rest/api/3/orders/42/items/7.json\ncurl -X DELETE ${HOST}/issue/OPS-12`,
  );
  expect(tools[0].file.config.endpoint).toBe("/rest/api/3/orders/{order_id}/items/{item_id}.json");
  expect((await tools[0].requestFor({ item_id: "8" })).line).toBe(`GET ${HOST}/rest/api/3/orders/42/items/8.json`);
  expect(tools[1].file.input_schema.required).toEqual(["issue_id"]);
});

describe("a saved query value of a Postman request", () => {
  const query = [
    { key: "status", value: "test" },
    { key: "limit", value: "5", disabled: true },
  ];
  const urls = [`${HOST}/orders?status=test`, { raw: `${HOST}/orders?status=test`, query }];

  test.each(urls)("is required on a write and the default on a read: %j", async (url) => {
    const methods = ["GET", "DELETE", "POST", "PUT", "PATCH"];
    const { tools } = await importAll(createCollection(methods.map((method) => ({ name: method, method, url }))));
    expect((await tools[0].requestFor()).line).toBe(`GET ${HOST}/orders?status=test`);
    for (const tool of tools.slice(1)) {
      await expect(tool.requestFor()).rejects.toThrow("status");
      expect((await tool.requestFor({ status: "old" })).line).toBe(`${tool.method} ${HOST}/orders?status=old`);
    }
  });

  test.each([
    ["status={{unset}}", {}],
    ["status=", {}],
    ["id=1&id=2", { id: [] }],
  ])("cannot be omitted from a write: %s", async (search, input) => {
    const { tool } = await importAll(createCollection([{ method: "DELETE", url: `${HOST}/orders?${search}` }]));
    expect(tool.reason).toBeUndefined();
    await expect(tool.requestFor(input)).rejects.toThrow(search.split("=")[0]);
  });
});
