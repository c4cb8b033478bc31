import { expect, test } from "vitest";
import { connectionInputSchema, settingsFrom } from "../../main/connections/connection.ts";
import { separateSecrets } from "../../main/tools/http/separate-secrets.ts";
import { importAll } from "../support/imports.ts";
import { openApi } from "../support/openapi.ts";

const HOST = "https://chat.example";
const TOKEN = "12:t0ken-9f8e7d6c5b4a";
const HOOK = `/services/T01/B02/${TOKEN}`;

const postman = (url, variables = {}, rest = {}) => ({
  variable: Object.entries(variables).map(([key, value]) => ({ key, value, type: key === "base" ? "any" : "secret" })),
  item: [{ name: "Send", request: { method: "POST", url, ...rest } }],
});
const served = (server) => openApi({ "POST /send": {} }, { servers: [server] });
const endpointsOf = (tools) => tools.map(({ file, reason }) => file?.config.endpoint ?? reason);

test.each([
  [`curl ${HOST}/bot${TOKEN}/send -d note=${TOKEN}`, "/bot{secret_1}", "/send", TOKEN],
  [`curl '${HOST}/bot${TOKEN}/files/{path}'`, "/bot{secret_1}", "/files/{path}", TOKEN],
  [`curl ${HOST}${HOOK} -d a=1`, "/services/T01/B02/{secret_1}", "", TOKEN],
  [`curl "${HOST}/bot$BOT/send"`, "/bot{secret_1}", "/send", null],
  [`curl '${HOST}/bot<token>/send'`, "/bot{secret_1}", "/send", null],
  [postman("{{base}}/send", { base: `${HOST}/bot${TOKEN}` }), "/bot{secret_1}", "/send", TOKEN],
  [postman("{{base}}/send", { base: `${HOST}/bot{{bot}}`, bot: TOKEN }), "/bot{secret_1}", "/send", TOKEN],
  [postman("{{base}}/{{mine}}/:id", { base: `${HOST}/v6`, mine: TOKEN }), "/v6/{secret_1}", "/{id}", TOKEN],
  [postman("{{hook}}", { hook: HOST + HOOK }), "/services/T01/B02/{secret_1}", "", TOKEN],
  [{ item: [{ name: HOOK, request: HOST + HOOK }] }, "/services/T01/B02/{secret_1}", "", TOKEN],
  [served({ url: `${HOST}/bot${TOKEN}` }), "/bot{secret_1}", "/send", TOKEN],
  [served({ url: `${HOST}/bot{token}` }), "/bot{secret_1}", "/send", null],
])("a secret in the path becomes the sign-in: %j", async (source, path, endpoint, secret) => {
  const { read, tools, connection } = await importAll(source);
  expect(connection).toMatchObject({
    settings: { base_url: HOST, auth_options: { path } },
    found: secret && { secret_1: secret },
  });
  expect(endpointsOf(tools)).toEqual([endpoint]);
  expect(JSON.stringify([tools, read.list(), read.addresses, connection.settings])).not.toContain("9f8e7d6c5b4a");
});

test("a secret variable in the path stays an argument if the request signs in otherwise", async () => {
  const auth = { type: "bearer", bearer: { token: "{{mine}}" } };
  const { tools, connection } = await importAll(postman(`${HOST}/tokens/{{mine}}`, { mine: TOKEN }, { auth }));
  expect([endpointsOf(tools), connection.found]).toEqual([["/tokens/{mine}"], { token: TOKEN }]);
});

const HOLDS = expect.stringContaining("holds a credential that this connection does not send");
const LACKS = expect.stringContaining("lacks the credential");

test.each([
  [
    [HOOK, `${HOOK}0`],
    ["", HOLDS],
  ],
  [
    [HOOK, "/status"],
    [HOLDS, "/status"],
  ],
  [
    ["/status", `/bot${TOKEN}/a`, `/bot${TOKEN}/b`],
    [LACKS, "/a", "/b"],
  ],
  [[`/trigger/:event/with/key/${TOKEN}`], [expect.stringContaining("after an argument")]],
])("no request is sent to another's secret path: %j", async (paths, endpoints) => {
  const { tools } = await importAll(paths.map((path) => `curl ${HOST}${path}`).join("\n"));
  expect(endpointsOf(tools)).toEqual(endpoints);
});

test.each([
  [undefined, [HOLDS, HOLDS]],
  ["/bot{token}", [HOLDS, HOLDS]],
  ["/services/T01/B03/{hook}", [HOLDS, null]],
  ["/services/{team}/{channel}/{hook}", [null, HOLDS]],
])("an existing connection with the path %s takes only the requests that start like it", async (path, obstacles) => {
  const { read } = await importAll(`curl ${HOST}${HOOK}\ncurl ${HOST}${HOOK.replace("B02", "B03")}`);
  const input = { account_alias: "Chat", base_url: HOST, auth_options: path && { path } };
  expect(read.obstacles(settingsFrom(connectionInputSchema.parse(input)))).toEqual(obstacles);
});

test("a Quick HTTP tool can have an argument named path after its secret", () => {
  expect(separateSecrets(`${HOST}/bot${TOKEN}/files/{path}`, {})).toMatchObject({
    endpoint: `${HOST}/files/{path}`,
    secrets: { path: { template: "/bot{path}", secret: TOKEN } },
  });
});
