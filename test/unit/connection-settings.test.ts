import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkTokenInput } from "../../main/connections/auth.ts";
import { tidyBaseUrl } from "../../main/connections/base-url.ts";
import { connectionInputSchema, settingsFrom } from "../../main/connections/connection.ts";
import { checkCustomValues, customCredential, customFieldsOf } from "../../main/connections/custom-auth.ts";
import { networkError } from "../../main/egress/network-error.ts";

const settings = (fields) =>
  settingsFrom(connectionInputSchema.parse({ account_alias: "A", base_url: "https://api.example", ...fields }));

test.each([
  [" HTTPS://API.Example.com:443/v1/ ", "https://api.example.com/v1"],
  ["api.example.com/v1", "https://api.example.com/v1"],
  ["https://10.1.2.3:8443", "https://10.1.2.3:8443"],
  ["http://localhost:3000/", "http://localhost:3000"],
  ["http://127.1", "http://127.0.0.1"],
  ["http://[::1]:8080", "http://[::1]:8080"],
])("the base URL %j is %s", (typed, tidied) => {
  expect(tidyBaseUrl(typed)).toBe(tidied);
});

test.each([
  ["http://api.example.com", "Use https://"],
  ["http://10.1.2.3", "Use https://"],
  ["http://128.0.0.1", "Use https://"],
  ["http://127.0.0.1.evil.example", "Use https://"],
  ["http://localhost.evil.example", "Use https://"],
  ["file:///etc/passwd", "Use https://"],
  ["https://me:pw@api.example.com", "user name and password"],
  ["https://api.example.com/?key=1", '"?"'],
  ["", "Enter an address"],
])("the base URL %j is refused", (typed, remedy) => {
  expect(() => tidyBaseUrl(typed)).toThrow(remedy);
});

test("tidying a base URL twice changes nothing more", async () => {
  await fc.assert(
    fc.property(fc.webUrl({ validSchemes: ["https"] }), (url) => {
      expect(tidyBaseUrl(tidyBaseUrl(url))).toBe(tidyBaseUrl(url));
    }),
  );
});

const TOKEN = { token_input: { token: "t" } };

test.each([
  ["Salesforce", "acme", "https://acme.my.salesforce.com"],
  ["salesforce", "Acme--UAT", "https://acme--uat.sandbox.my.salesforce.com"],
  ["salesforce", "https://acme.lightning.force.com/lightning/o/Case/list?x=1#y", "https://acme.my.salesforce.com"],
  ["salesforce", "acme--uat.sandbox.lightning.force.com", "https://acme--uat.sandbox.my.salesforce.com"],
  ["salesforce", "https://acme.my.salesforce-setup.com/lightning/setup", "https://acme.my.salesforce.com"],
  ["salesforce", "acme.my.salesforce.mil", "https://acme.my.salesforce.mil"],
  ["HubSpot", "", "https://api.hubapi.com"],
  ["hubspot", "https://app-eu1.hubspot.com/contacts/4812", "https://api.hubapi.com"],
  [
    "Oracle Fusion",
    "https://abcd-test.fa.us2.oraclecloud.com:443/fscmUI/faces/FuseWelcome",
    "https://abcd-test.fa.us2.oraclecloud.com",
  ],
  ["oracle-fusion", "fa-abcd-saasfaprod1.fa.ocs", "https://fa-abcd-saasfaprod1.fa.ocs.oraclecloud.com"],
  ["Zendesk Chat", " acme ", "https://acme.zendesk.com"],
  ["ZENDESK", "https://acme.zendesk.com/agent/tickets/4812", "https://acme.zendesk.com"],
])("%s at %j is %s", (provider, base_url, tidied) => {
  expect(settings({ provider, base_url, ...TOKEN }).base_url).toBe(tidied);
});

test.each([
  ["salesforce", "https://login.salesforce.com"],
  ["salesforce", "https://acme.my.salesforce.com.evil.example"],
  ["salesforce", "https://acme.my.salesforce.com:8443"],
  ["salesforce", "http://localhost"],
  ["salesforce", "https://acme.zendesk.com"],
  ["hubspot", "https://hubapi.com.example"],
  ["oracle-fusion", "https://objectstorage.us-ashburn-1.oraclecloud.com"],
  ["zendesk", "http://acme.zendesk.com"],
  ["zendesk", "https://acme.zendesk.com@evil.example"],
  ["zendesk", "https://notzendesk.com"],
  ["zendesk", ""],
  ["custom", "https://www.zopim.com/api/v2"],
])("%s does not accept %j", (provider, base_url) => {
  expect(() => settings({ provider, base_url, ...TOKEN })).toThrow(
    expect.objectContaining({ details: { field: "base_url" } }),
  );
});

test.each([
  ["https://acme.my.salesforce.com", "salesforce"],
  ["https://API.HUBAPI.COM./crm", "hubspot"],
  ["https://abcd.fa.us2.oraclecloud.com", "oracle-fusion"],
  ["https://acme。zendesk。com/api/v2", "zendesk"],
])("%s is reached as %s, whatever the connection calls it", (base_url, provider) => {
  expect(settings({ provider: "my api", base_url, ...TOKEN }).provider).toBe(provider);
});

const CLIENT = { client_id: "id", client_secret: "secret" };

test.each([
  [{ provider: "zendesk", base_url: "acme", token_input: { key: "k" } }, "signs in with oauth2 or"],
  [
    { provider: "oracle", base_url: "a.fa.us2", token_input: CLIENT, auth_options: { grant: "client_credentials" } },
    "name no user",
  ],
  [
    { provider: "oracle", base_url: "a.fa.us2", token_input: CLIENT, auth_options: { scopes: "s" } },
    "identity.oraclecloud.com",
  ],
  [
    { provider: "zendesk", base_url: "acme", token_input: CLIENT, auth_options: { token_url: "other.zendesk.com" } },
    "where Zendesk signs in",
  ],
  [
    {
      provider: "salesforce",
      base_url: "acme",
      token_input: CLIENT,
      auth_options: { token_url: "https://evil.example/token" },
    },
    "where Salesforce signs in",
  ],
  [{ token_input: CLIENT }, "Enter an address"],
  [{ token_input: CLIENT, auth_options: { token_url: "http://login.example/token" } }, "Use https://"],
  [
    { token_input: CLIENT, auth_options: { token_url: "login.example", params: { redirect_uri: "x" } } },
    "sets that field itself",
  ],
  [{ auth_type: "custom", auth_options: { headers: { Host: "{a}" } } }, "cannot be sent in a header"],
  ...["bot{token}", "//{token}", "/../{token}", "/{token}?a=b", "/a b/{token}"].map((path) => [
    { auth_options: { path }, token_input: { token: "t" } },
    "Write the start of a path",
  ]),
  [{ auth_options: { path: "/bot12:AAHdqTcvCH1vGWJxfSeo" } }, '"path" looks like a secret'],
  [{ auth_options: { headers: { A: "{a}" } }, auth_schema: { properties: { b: {} } } }, "{a} is not among"],
  [{ auth_options: { headers: { A: "{a}" } }, auth_schema: { properties: { a: { maxlength: 1 } } } }, "maxLength"],
  [
    { provider: "zendesk", base_url: "acme.zendesk.com/api/v2", ...TOKEN, policy: { refuse: ["/users/**"] } },
    "matches nothing",
  ],
  [{ auth_options: { headers: { Authorization: "Bearer typed-in" } } }, "looks like a secret"],
  [{ provider: "mcp", base_url: "https://mcp.hubspot.com" }, "only as HubSpot"],
  [{ command: "npx" }, "runs a command"],
  [{ proxy_url: "socks5://proxy.example" }, "HTTP proxy"],
  [{ ca_file: "-----BEGIN PRIVATE KEY-----" }, "Export the CA as PEM"],
  [{ ca_file: "/no/such/file.pem" }, "/no/such/file.pem does not exist"],
  [{ policy: { paths: [] } }, "would allow nothing"],
  [{ policy: { paths: ["invoices"] } }, "Start with /"],
  [{ policy: { paths: ["/a/**/b/**"] } }, "** once"],
  [{ policy: { paths: ["FETCH /a"] } }, "Write a rule"],
  [{ policy: { limits: { requests: 11 } } }, "only lower"],
  [{ policy: { files: true, redirect_hosts: ["*.com"] } }, "Write a host"],
  [{ policy: { files: true, redirect_hosts: ["acme.zendesk.com"] } }, "only as Zendesk"],
  [{ provider: "hubspot", base_url: "", ...TOKEN, policy: { files: true } }, "JSON only"],
  [
    { provider: "hubspot", base_url: "", ...TOKEN, policy: { reads: ["/crm/v3/objects/notes"] } },
    "decides which requests read",
  ],
  [
    { provider: "salesforce", base_url: "acme", ...TOKEN, policy: { open: ["/services/data/v68.0/tooling/**"] } },
    "run any Apex",
  ],
  [
    {
      provider: "oracle",
      base_url: "a.fa.us2",
      ...TOKEN,
      policy: { open: ["POST /fscmRestApi/resources/latest/invoices"] },
    },
    "allows only GET",
  ],
])("%j is refused: %s", (fields, cause) => {
  expect(() => settings(fields)).toThrow(cause);
});

test.each(["..", "a/b", "a?b", "a#b", "%2e"])("%s cannot be a sign-in's part of the path", (token) => {
  const options = { headers: {}, params: {}, path: "/{token}" };
  expect(() => checkCustomValues(options, null, { token })).toThrow("It goes into a path");
});

test("a host that only resembles a vendor's is a custom API", () => {
  expect(settings({ base_url: "https://workforce.com" }).base_url).toBe("https://workforce.com");
});

test.each([
  [undefined, "none"],
  [{ token: "t" }, "bearer"],
  [{ key: "k" }, "api_key"],
  [{ username: "u", password: "p" }, "basic_auth"],
])("token_input %j implies %s", (token_input, authType) => {
  expect(settings({ token_input }).auth_type).toBe(authType);
});

test("a custom sign-in masks every value but those named as ids", () => {
  const [secret, plain] = [
    ["user_pwd", "userPw", "account_pin", "login_credential", "session_id", "auth_token"],
    ["Username", "TenantName", "APP_ID", "keyId", "orgid", "subdomain", "author_id", "auth_id", "X-Auth-Email"],
  ];
  const params = Object.fromEntries([...secret, ...plain].map((name) => [name, `{${name}}`]));
  expect(customFieldsOf({ headers: {}, params }, null).flatMap(({ name, isSecret }) => (isSecret ? name : []))).toEqual(
    secret,
  );
});

test.each([
  [["auth_id", "auth_token"], ["auth_token"]],
  [["accessKeyId", "secretAccessKey"], ["secretAccessKey"]],
  [
    ["account_sid", "api_key", "sid"],
    ["api_key", "sid"],
  ],
  [["auth_id", "orgid", "subdomain"], ["auth_id"]],
  [
    ["key_id", "locale"],
    ["key_id", "locale"],
  ],
  [["appid"], ["appid"]],
  [
    ["auth_id", "auth_url"],
    ["auth_id", "auth_url"],
  ],
  [
    ["session_key_id", "secret_id", "api_key_user"],
    ["session_key_id", "secret_id", "api_key_user"],
  ],
])("a custom sign-in with %j masks %j", (names, masked) => {
  const params = Object.fromEntries(names.map((name) => [name, `{${name}}`]));
  const values = Object.fromEntries(names.map((name) => [name, `value-of-${name}`]));
  const { secrets } = customCredential({ headers: {}, params }, null, values);
  expect(names.filter((name) => secrets.includes(values[name]))).toEqual(masked);
});

test("an id is masked when its optional secret is left out", () => {
  const options = { headers: { A: "{key_id}", B: "{secret}" }, params: {} };
  const schema = { properties: { key_id: {}, secret: {} } };
  expect(customCredential(options, schema, { key_id: "k-12345678" }).secrets).toContain("k-12345678");
});

test("a pasted token loses its white space and its scheme, and a password keeps its spaces", () => {
  expect(checkTokenInput({ auth_type: "bearer" }, { token: " Bearer abc.def\r\n" })).toEqual({ token: "abc.def" });
  expect(checkTokenInput({ auth_type: "basic_auth" }, { username: "me", password: " pw " })).toEqual({
    username: "me",
    password: " pw ",
  });
  expect(() => checkTokenInput({ auth_type: "bearer" }, { token: "abc\ndef" })).toThrow("line break");
});

test("a secret has 16,000 characters and a prefix 32, and no more", () => {
  expect(checkTokenInput({ auth_type: "bearer" }, { token: "x".repeat(16_000) }).token).toHaveLength(16_000);
  expect(() => checkTokenInput({ auth_type: "bearer" }, { token: "x".repeat(16_001) })).toThrow("16000");
  expect(settings({ tool_prefix: "x".repeat(32) }).tool_prefix).toHaveLength(32);
  expect(() => settings({ tool_prefix: "x".repeat(33) })).toThrow("at most 32");
});

test("an API key cannot be put in a header that steers the request", () => {
  expect(() => settings({ auth_type: "api_key", auth_options: { name: "Host" } })).toThrow(
    "cannot be sent in a header",
  );
});

test.each([
  ["ENOTFOUND", "dns"],
  ["EAI_AGAIN", "dns"],
  ["CERT_HAS_EXPIRED", "tls"],
  ["ERR_TLS_CERT_ALTNAME_INVALID", "tls"],
  ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "tls"],
  ["ETIMEDOUT", "network"],
])("%s is a %s failure, told without the original error's text", (code, failure) => {
  const error = networkError(Object.assign(new Error("Authorization: Bearer secret"), { code }), "api.example");
  expect(error).toMatchObject({ failure, message: expect.not.stringContaining("secret") });
  expect(error.cause).toBeUndefined();
});
