import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { apiRouter } from "../../main/api/router.ts";
import { json, SECRET, startFakeApi } from "../fakes/api.ts";
import { PASSPHRASE, runCommand } from "../support/command.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { jsonBody, openApi } from "../support/openapi.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const PATH_SECRET = "canary-9f8e7d6c5b4a3210";

function folderWith(files) {
  const dir = writeFiles(makeTempDir(), files);
  onTestFinished(() => removeDir(dir));
  return dir;
}

async function serve(answer) {
  const api = await startFakeApi(answer);
  onTestFinished(api.close);
  return api;
}

/** Opens an import as the page does. `events` gives its progress. */
async function openImport(source) {
  const page = new AbortController();
  const callerWith = (signal) =>
    apiRouter.createCaller({ core: app.core, service: app.service, shell: { kind: "desktop" } }, { signal }).importers;
  const events = await callerWith(page.signal).open();
  const { id } = (await events.next()).value;
  onTestFinished(() => events.return());
  const api = app.windowApi().importers;
  const bytes = Buffer.from(typeof source === "object" ? JSON.stringify(source) : (source ?? ""));
  for (const piece of [bytes.subarray(0, 7), bytes.subarray(7)])
    await api.append({ id, base64: piece.toString("base64") });
  return { id, api, events, callerWith };
}

test("convert writes a folder that validates and applies, with references in place of secrets", async () => {
  const api = await serve();
  const dir = folderWith({
    "calls.txt": `curl ${api.url}/invoices?status=open -u 'ann:${SECRET}'\r\ncurl ${api.url}/files -F file=@a.pdf\r\n`,
  });
  const [out, env] = [join(dir, "tools", "billing"), { TOOLBOOTH_DATA_DIR: join(dir, "data") }];
  const converted = await runCommand(["convert", join(dir, "calls.txt"), "--out", out], env);
  expect(converted).toMatchObject({ code: 0, stderr: "" });
  expect(converted.stdout).toMatch(
    /^Left out POST \/files: Its body is multipart[^]*Wrote 1 tool .* left out 1 operation/,
  );
  expect(readdirSync(out)).toEqual(["connection.json", "get_invoices.tool.json"]);
  expect(JSON.parse(readFileSync(join(out, "connection.json"))).token_input).toEqual({
    username: "${TOOLBOOTH_SECRET_BILLING_USERNAME}",
    password: "${TOOLBOOTH_SECRET_BILLING_PASSWORD}",
  });
  expect([filesContaining(out, SECRET), converted.stdout.includes(SECRET)]).toEqual([[], false]);
  expect([existsSync(env.TOOLBOOTH_DATA_DIR), api.requests]).toEqual([false, []]);

  expect((await runCommand(["validate", out])).stdout).toContain("No problems in 1 tool and 1 connection.");
  const secrets = { TOOLBOOTH_SECRET_BILLING_USERNAME: "ann", TOOLBOOTH_SECRET_BILLING_PASSWORD: SECRET };
  const applied = await runCommand(["apply", out], {
    TOOLBOOTH_DATA_DIR: app.dataDir,
    TOOLBOOTH_PASSPHRASE: PASSPHRASE,
    ...secrets,
  });
  expect(applied).toMatchObject({ code: 0, stdout: expect.stringContaining("get_invoices") });
});

test("converting again changes nothing, and never replaces a file that differs", async () => {
  const dir = folderWith({ "schema.graphql": "type Query { a: Int, b: Int }" });
  const convert = () => runCommand(["convert", join(dir, "schema.graphql"), "--out", join(dir, "out")]);
  expect((await convert()).stdout).toContain("Set base_url in connection.json");
  expect((await convert()).code).toBe(0);
  writeFiles(dir, { "out/a.tool.json": "mine", "schema.graphql": "type Query { a: Int, c: Int }" });
  expect(await convert()).toMatchObject({ code: 1, stderr: expect.stringContaining("(a.tool.json)") });
  expect(readFileSync(join(dir, "out/a.tool.json"), "utf8")).toBe("mine");
  expect(existsSync(join(dir, "out/c.tool.json"))).toBe(false);
});

test("convert follows references to files and hosts only when asked", async () => {
  const host = await serve((_, response) => json(response, { Code: { type: "integer" } }));
  const dir = folderWith({
    "api.json": openApi({ "POST /a": { requestBody: jsonBody({ $ref: "shared/thing.yaml" }) } }),
    "shared/thing.yaml": `properties:\n  name: { $ref: "name.yaml" }\n  code: { $ref: "${host.url}/c.json#/Code" }`,
    "shared/name.yaml": "type: string",
  });
  const propertiesWith = async (out, ...options) => {
    const { stdout } = await runCommand(["convert", join(dir, "api.json"), "--out", join(dir, out), ...options]);
    return [JSON.parse(readFileSync(join(dir, out, "post_a.tool.json"))).input_schema.properties, stdout];
  };
  expect(await propertiesWith("unasked")).toEqual([{ body: {} }, expect.stringContaining("add --follow-references")]);
  expect(host.requests).toEqual([]);
  expect((await propertiesWith("asked", "--follow-references"))[0]).toEqual({
    name: { type: "string" },
    code: { type: "integer" },
  });
});

test("convert refuses a file that is too large, not UTF-8 or missing", async () => {
  const dir = folderWith({ "large.json": "{", "wide.json": Buffer.from("\uFEFF{}", "utf16le") });
  truncateSync(join(dir, "large.json"), 100 * 2 ** 20 + 1);
  for (const [name, cause] of Object.entries({
    "large.json": "100 MiB",
    "wide.json": "Save it as UTF-8",
    none: "does not exist",
  })) {
    const result = await runCommand(["convert", join(dir, name), "--out", join(dir, "out")]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  expect(existsSync(join(dir, "out"))).toBe(false);
});

test("a found credential reaches the vault and the API, and neither the window nor the disk", async () => {
  const provider = await serve();
  const { id, api } = await openImport(`curl ${provider.url}/me -H 'X-Api-Key: ${SECRET}'`);
  const target = { base_url: provider.url };
  const shown = [
    await api.read({ id }),
    await api.plan({ id, target }),
    await api.preview({ id, target, pick: { index: 0 } }),
  ];
  const connection = { account_alias: "Found", ...target };
  const outcome = await api.save({ id, picks: [{ index: 0 }], connection, usesFoundCredential: true });
  expect(JSON.stringify([shown, outcome])).not.toContain(SECRET);
  expect(filesContaining(app.dataDir, SECRET)).toEqual([]);

  const draft = app.core.tools.get(outcome.saved[0].toolId);
  expect(draft.published).toBeNull();
  await app.publishSaved(draft, "allow");
  await (await app.connect(app.addAgent({ connectionIds: [outcome.connectionId] }))).call("get_me");
  expect(provider.requests).toMatchObject([{ url: "/me", headers: { "x-api-key": SECRET } }]);
});

test.each([
  [`/bot12:${PATH_SECRET}/sendMessage`, "post_send_message"],
  [`/services/T01/B02/${PATH_SECRET}`, "post_services"],
])("the secret in %s reaches the vault and the API, and neither the window nor the disk", async (path, name) => {
  const provider = await serve();
  const { id, api } = await openImport(`curl ${provider.url}${path} --json '{"text": "Hi"}'`);
  const target = { base_url: provider.url };
  const shown = [await api.read({ id }), await api.plan({ id, target })];
  const connection = { account_alias: name, ...target };
  const outcome = await api.save({ id, picks: [{ index: 0 }], connection, usesFoundCredential: true });
  await app.publishSaved(app.core.tools.get(outcome.saved[0].toolId), "allow");
  await (await app.connect(app.addAgent({ connectionIds: [outcome.connectionId] }))).call(name, { text: "Paid" });
  expect(provider.requests).toMatchObject([{ url: path, body: '{"text":"Paid"}' }]);
  expect(JSON.stringify([shown, outcome])).not.toContain(PATH_SECRET);
  expect(filesContaining(app.dataDir, PATH_SECRET)).toEqual([]);
});

test("a document at an address resolves its server there, and an existing tool is never replaced", async () => {
  const connection = await app.addConnection();
  const body = jsonBody({ $ref: "thing.json" });
  const document = openApi({ "GET /a": {}, "POST /b": { requestBody: body } }, { servers: [{ url: "/v2" }] });
  connection.api.answer = ({ url }, response) =>
    json(response, url === "/thing.json" ? { properties: { n: {} } } : document);
  const { id, api } = await openImport();
  const listing = await api.read({ id, url: `${connection.api.url}/api.json` });
  expect(listing).toMatchObject({
    addresses: [`${connection.api.url}/v2`],
    unread: { hosts: [new URL(connection.api.url).host] },
  });
  expect(connection.api.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ["/api.json", undefined],
  ]);
  await api.read({ id, followsReferences: true });

  await api.save({ id, connectionId: connection.id, picks: [{ index: 0 }] });
  const { rejected } = await api.save({ id, connectionId: connection.id, picks: [{ index: 0 }, { index: 1 }] });
  expect(rejected).toMatchObject([{ name: "get_a", reason: expect.stringContaining("already has") }]);
  const { saved } = await api.save({ id, connectionId: connection.id, picks: [{ index: 1 }] });
  expect(JSON.parse(app.core.revisions.get(saved[0].toolId, 1).source)).toMatchObject({
    config: { endpoint: "/v2/b" },
    input_schema: { properties: { n: {} } },
  });
});

test("a GraphQL schema goes to the endpoint that is given for it, if that lies under the connection", async () => {
  const { id: connectionId } = await app.addConnection();
  const { id, api } = await openImport("type Query { ping: String }");
  await api.read({ id });
  const previewAt = (endpoint) => api.preview({ id, target: { connectionId }, pick: { index: 0, endpoint } });
  expect(JSON.parse((await previewAt("/graphql")).source).config.endpoint).toBe("/graphql");
  expect((await previewAt("https://other.example/graphql")).reason).toContain("within the connection's base URL");
});

test("an import that is cancelled part of the way leaves no draft and no connection", async () => {
  const routes = Array.from({ length: 250 }, (_, index) => [`GET /${index}`, {}]);
  const { id, api, events, callerWith } = await openImport(openApi(Object.fromEntries(routes)));
  await api.read({ id });
  const counts = () => [app.core.tools.all().length, app.core.connections.all().length];
  const before = counts();
  const cancel = new AbortController();
  const connection = { account_alias: "Cancelled", base_url: "https://billing.example" };
  const saving = callerWith(cancel.signal).save({ id, connection, picks: routes.map((_, index) => ({ index })) });
  while ((await events.next()).value.progress.step !== "saving");
  expect(counts()).not.toEqual(before);
  cancel.abort();
  await expect(saving).rejects.toThrow("aborted");
  expect(counts()).toEqual(before);

  await api.close({ id });
  await expect(api.read({ id })).rejects.toThrow("has ended");
});

test("an import and convert remove a collection's token from the requests that quote it", async () => {
  const token = "live-7Hq2xW9k";
  const noAuth = { auth: { type: "noauth" }, url: "https://quoted.example/verify" };
  const collection = {
    auth: { type: "bearer", bearer: [{ key: "token", value: "{{bearer}}" }] },
    variable: [{ key: "bearer", value: token }],
    item: [
      { name: "Me", request: "https://quoted.example/me" },
      { name: "Verify", request: { ...noAuth, method: "POST", body: { mode: "raw", raw: '{"jwt":"{{bearer}}"}' } } },
      { name: "Help", request: { ...noAuth, description: `Send ${token}.` } },
    ],
  };
  const { id, api } = await openImport(collection);
  const { operations } = await api.read({ id });
  const connection = { account_alias: "Quoted", base_url: "https://quoted.example" };
  const picks = operations.map((_, index) => ({ index }));
  expect((await api.save({ id, picks, connection, usesFoundCredential: true })).saved).toHaveLength(3);
  expect(filesContaining(app.dataDir, token)).toEqual([]);

  const dir = folderWith({ "collection.json": collection });
  const { stdout } = await runCommand(["convert", join(dir, "collection.json"), "--out", join(dir, "out")]);
  expect(stdout).toContain("Wrote 3 tools");
  expect([filesContaining(join(dir, "out"), token), stdout.includes(token)]).toEqual([[], false]);
});

test("an import removes the vault's secrets, and the one entered for its connection, from any source", async () => {
  await app.addConnection({ token_input: { token: "stored-1234" } });
  const schema = { properties: { a: { type: "string", example: "stored-1234", description: "Or typed-5678." } } };
  const operation = { operationId: "try stored-1234", description: "Use typed-5678.", requestBody: jsonBody(schema) };
  const { id, api } = await openImport(openApi({ "POST /a": operation }));
  await api.read({ id });
  const connection = {
    account_alias: "Typed",
    base_url: "https://typed.example",
    token_input: { token: "typed-5678" },
  };
  const fixed = await api.save({ id, picks: [{ index: 0, choices: { a: "typed-5678" } }], connection });
  expect(fixed.rejected).toMatchObject([{ reason: expect.stringContaining("A fixed value contains a secret") }]);
  expect((await api.save({ id, picks: [{ index: 0 }], connection })).saved).toMatchObject([{ name: "try" }]);
  expect(["stored-1234", "typed-5678"].flatMap((secret) => filesContaining(app.dataDir, secret))).toEqual([]);
});

test("the administrator decides which values of a command are secret", async () => {
  const [provider, key] = [await serve(), "4be1c07d92aa41f3b8d65e10c7f2a938"];
  const command = `curl ${provider.url}/door/sesame/state -H 'X-Commit: ${key}' -d pin=1234`;
  const { id, api } = await openImport(command);
  await api.read({ id });
  const target = { base_url: provider.url };
  const preview = () => api.preview({ id, target, pick: { index: 0 } });
  const { values } = await preview();
  expect(JSON.stringify(values)).not.toContain(key);
  for (const { key: valueKey, role } of values.filter(({ text }) => [null, "sesame", "1234"].includes(text)))
    await api.read({ id, mark: { key: valueKey, isSecret: role === "plain" } });
  const { source, name } = await preview();
  expect(JSON.parse(source).config).toMatchObject({ endpoint: "/state", headers: { "X-Commit": key } });
  expect(source).not.toMatch(/sesame|1234/);

  const connection = { account_alias: "Door", ...target };
  const outcome = await api.save({ id, picks: [{ index: 0 }], connection, usesFoundCredential: true });
  await app.publishSaved(app.core.tools.get(outcome.saved[0].toolId), "allow");
  await (await app.connect(app.addAgent({ connectionIds: [outcome.connectionId] }))).call(name, { pin: "1" });
  expect(provider.requests).toMatchObject([{ url: "/door/sesame/state", headers: { "x-commit": key }, body: "pin=1" }]);

  const dir = folderWith({ "command.txt": command });
  const options = ["--secret", "sesame", "pin", "--not-secret", "x-commit"];
  await runCommand(["convert", join(dir, "command.txt"), "--out", join(dir, "out"), ...options]);
  expect(readFileSync(join(dir, "out", `${name}.tool.json`), "utf8")).toBe(source);
});

test("an import saves as many drafts as were picked, or none", async () => {
  const { id: connectionId } = await app.addConnection();
  const parameters = [{ name: "limit", in: "query", schema: { type: "integer" } }];
  const { id, api } = await openImport(openApi({ "GET /a": {}, "GET /b": { parameters }, "GET /c": {} }));
  await api.read({ id });
  const save = (limit) => api.save({ id, connectionId, picks: [{ index: 0 }, { index: 1, choices: { limit } }] });
  const failed = await save("ten");
  expect(app.core.tools.ofConnection(connectionId)).toEqual([]);
  expect(failed.rejected).toMatchObject([{ index: 1, reason: expect.stringContaining("must be integer") }]);
  expect((await save("10")).saved).toHaveLength(2);
  const taken = expect.stringContaining("already has a tool");
  expect((await api.plan({ id, target: { connectionId } })).obstacles).toEqual([taken, taken, null]);
});
