import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connectionInputSchema } from "../../main/connections/connection.ts";
import { json } from "../fakes/api.ts";
import { makeCertificates } from "../fakes/network.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { previewImport } from "../support/import-preview.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const ui = app.windowApi();
const { connections } = app.core;

const BASIC = { token_input: { username: "ann@example.com", password: "old-password" } };
const OAUTH = {
  auth_options: {
    grant: "authorization_code",
    token_url: "https://id.example.com/token",
    authorization_url: "https://id.example.com/authorize",
  },
  token_input: { client_id: "old-id", client_secret: "old-secret" },
};
const CUSTOM = {
  auth_options: { headers: { "X-Tenant": "{tenant}", "X-Key": "{key}" } },
  token_input: { tenant: "old-tenant", key: "old-key-1234" },
};
const PROXY = {
  proxy_url: "http://proxy.example.com:8080",
  token_input: { token: "old-token", proxy_username: "old-user", proxy_password: "old-proxy-password" },
};

/** Submits the edit form with `changes`, and returns the secrets that are stored afterward. */
async function saveForm({ id }, changes) {
  const { version, settings } = connections.get(id);
  await ui.connections.update({ ...settings, ...changes, id, version });
  return connections.accountOf(connections.get(id)).secrets;
}

describe("an empty secret field", () => {
  test.each(Object.entries({ BASIC, OAUTH, CUSTOM, PROXY }))("keeps its stored value (%s)", async (_, fields) => {
    const connection = await app.addConnection(fields);
    const expected = { ...fields.token_input };
    const names = Object.keys(expected);
    const emptyForm = Object.fromEntries(names.map((name) => [name, ""]));
    for (const [index, editedNames] of [[], ...names.map((name) => [name]), names].entries()) {
      const entered = Object.fromEntries(editedNames.map((name) => [name, `new-${name}-${index}`]));
      Object.assign(expected, entered);
      expect(await saveForm(connection, { token_input: { ...emptyForm, ...entered } })).toEqual(expected);
    }
  });

  test("is filled in for Test connection, which saves nothing", async () => {
    const { id, settings, api } = await app.addConnection(BASIC);
    await ui.connections.test({ ...settings, id, path: "", token_input: { username: "bob", password: "" } });
    expect(api.requests[0].headers.authorization).toBe(`Basic ${btoa("bob:old-password")}`);
    expect(connections.accountOf(connections.get(id)).secrets).toEqual(BASIC.token_input);
  });

  test("keeps its value under a new base path, and under templates that drop another field", async () => {
    const connection = await app.addConnection(CUSTOM);
    const changes = { base_url: `${connection.api.url}/v2`, auth_options: { headers: { "X-Key": "{key}" } } };
    expect(await saveForm(connection, { ...changes, token_input: { key: "" } })).toEqual({ key: "old-key-1234" });
  });

  test("is refused, and neither sent nor erased, once its recipient changes", async () => {
    const { ca } = await makeCertificates("Another CA");
    const unmasking = {
      type: "object",
      properties: { tenant: { type: "string" }, key: { type: "string", writeOnly: false } },
    };
    for (const { fields, changes, emptyName } of [
      { fields: BASIC, changes: { base_url: "https://other.example.com" }, emptyName: "password" },
      { fields: BASIC, changes: { proxy_url: "http://proxy.example.com" }, emptyName: "password" },
      { fields: BASIC, changes: { ca_file: ca }, emptyName: "password" },
      {
        fields: OAUTH,
        changes: { auth_options: { ...OAUTH.auth_options, token_url: "https://id.example.com/other" } },
        emptyName: "client_secret",
      },
      { fields: CUSTOM, changes: { auth_schema: unmasking }, emptyName: "key" },
    ]) {
      const token_input = { ...fields.token_input, [emptyName]: "" };
      await expect(saveForm(await app.addConnection(fields), { ...changes, token_input })).rejects.toMatchObject({
        cause: { message: expect.stringContaining("again"), details: { field: `token_input.${emptyName}` } },
      });
    }
  });

  test("is deleted only if it is marked for removal", async () => {
    const connection = await app.addConnection(OAUTH);
    expect(await saveForm(connection, { removedSecretNames: ["client_secret"] })).toEqual({ client_id: "old-id" });
    expect((await ui.connections.list()).find(({ id }) => id === connection.id).secretNames).toEqual(["client_id"]);
  });

  test("keeps a command's other variables, but not for another command", async () => {
    const server = {
      provider: "mcp",
      account_alias: "Local",
      command: "no-such-server",
      env: { A: "1", B: "2", C: "3" },
    };
    const connection = connections.create(connectionInputSchema.parse(server));
    const changes = { env: { A: "new" }, removedSecretNames: ["C"], confirmedCommand: "A=… B=… no-such-server" };
    expect(await saveForm(connection, changes)).toEqual({ A: "new", B: "2" });
    expect(await saveForm(connection, { production: true })).toEqual({ A: "new", B: "2" });
    await expect(saveForm(connection, { args: ["other"], env: { A: "1" } })).rejects.toThrow("Enter B again");
  });

  test("keeps the other half of the default proxy's login", async () => {
    const { proxy_url } = PROXY;
    onTestFinished(() => app.core.networkDefaults.set({}));
    const setLogin = async (proxy_username, proxy_password) => {
      await ui.settings.setNetwork({ proxy_url, token_input: { proxy_username, proxy_password } });
      return Object.values(app.core.networkDefaults.loginFor(proxy_url));
    };
    await setLogin("ann", "first");
    expect([await setLogin("bob", ""), await setLogin("", "second")]).toEqual([
      ["bob", "first"],
      ["bob", "second"],
    ]);
  });
});

test("saving reports the waiting approvals that it ends", async () => {
  const { connection, agent, call } = await app.setUp(REFUND_TOOL, { permission: "ask" });
  const result = call({ amount: 1 });
  await app.promptOf(agent);
  const { id, version, settings } = connection;
  const renamed = await ui.connections.update({ ...settings, id, version, account_alias: "Renamed" });
  expect([renamed.endedApprovalCount, app.promptsOf(agent).length]).toEqual([0, 1]);
  const rotated = await ui.connections.update({
    ...renamed.settings,
    id,
    version: renamed.version,
    token_input: { token: "new" },
  });
  expect([rotated.endedApprovalCount, (await result).isError, app.promptsOf(agent)]).toEqual([1, true, []]);
});

test("the window refuses a duplicate name, but stored duplicates stay editable", async () => {
  const [first, duplicate] = [
    await app.addConnection({ account_alias: "Our Shop" }),
    await app.addConnection({ account_alias: "Our Shop" }),
  ];
  const message = 'already named "Our Shop"';
  await expect(ui.connections.create({ account_alias: " our  SHOP", base_url: first.api.url })).rejects.toThrow(
    message,
  );
  await expect(saveForm(await app.addConnection(), { account_alias: "Our Shop" })).rejects.toThrow(message);
  await saveForm(duplicate, { production: true });
  expect(connections.get(duplicate.id).settings.production).toBe(true);
  expect(connections.createUniqueName("Our Shop")).toBe("Our Shop 2");
});

describe("Test connection", () => {
  test("accepts a query, a fragment, and a URL under the base URL only", async () => {
    const { id, settings, api } = await app.addConnection();
    const base_url = `${api.url}/v1`;
    const testPath = async (path) =>
      (await ui.connections.test({ ...settings, base_url, id, path, token_input: { token: "t" } })).verdict;
    for (const path of ["/me?x=1", "me?x=1&x=a%20b#top", `${base_url}/me?x=1`, "?x=1"])
      expect(await testPath(path)).toBe("ok");
    for (const path of [`${api.url}/v10/me`, "/../me?x=1"]) expect(await testPath(path)).toBe("invalid");
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: fc.constantFrom(..."/?#&=.%a\\") }), async (path) =>
        ["ok", "invalid"].includes(await testPath(path)),
      ),
      { numRuns: 40 },
    );
    const urls = api.requests.map(({ url }) => url);
    expect(urls.slice(0, 4)).toEqual(["/v1/me?x=1", "/v1/me?x=1&x=a%20b", "/v1/me?x=1", "/v1/?x=1"]);
    expect(urls.filter((url) => !url.startsWith("/v1/"))).toEqual([]);
  });

  test.each([
    [500, "/", "error of its own"],
    [429, "/me", "rate limiting"],
    [302, "/", "redirected"],
    [404, "/me", "no such path"],
    [400, "/me", "rejected"],
    [404, "/", "try a path such as /me"],
  ])("explains HTTP %i for %s", async (status, path, expected) => {
    const connection = await app.addConnection();
    connection.api.answer = (_, response) => json(response, {}, status);
    expect((await app.testConnection(connection, path)).headline).toContain(expected);
  });
});

describe("a typed path", () => {
  function createHomeDirectory(files) {
    const directory = writeFiles(makeTempDir(), files);
    for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, directory);
    onTestFinished(() => {
      vi.unstubAllEnvs();
      removeDir(directory);
    });
    return directory;
  }

  test("of a CA file can start with ~, in the form and in connection.json", async () => {
    const { ca } = await makeCertificates("Home CA");
    createHomeDirectory({
      "ca.pem": ca,
      "tools/shop/connection.json": { base_url: "https://shop.example.com", ca_file: "~/ca.pem" },
    });
    for (const ca_file of ["~/ca.pem", '"~/ca.pem"'])
      expect(await ui.settings.certificateNames({ ca_file })).toEqual(["Home CA"]);
    expect((await previewImport(app, "~/tools")).connections[0].otherRecipients).toEqual(["also trusting Home CA"]);
  });

  test("that fails is explained without a system code", async () => {
    const directory = createHomeDirectory({ file: "" });
    await app.addConnection();
    const { backups, folders, settings } = app.windowApi({ restartWith: () => undefined });
    const [missing, underFile] = [join(directory, "none", "x"), join(directory, "file", "x")];
    for (const [request, expected] of [
      [() => settings.certificateNames({ ca_file: missing }), "does not exist"],
      [() => backups.create({ path: missing }), "its directory does not exist"],
      [() => backups.create({ path: directory, replace: true }), "is a directory"],
      [() => backups.restore({ path: directory, passphrase: "" }), "is a directory"],
      [() => backups.restore({ path: underFile, passphrase: "" }), "is a file, not a directory"],
      [() => folders.export({ path: join(directory, "file"), force: false }), "is a file, not a directory"],
      [() => previewImport(app, underFile), "is a file, not a directory"],
    ])
      await expect(request()).rejects.toThrow(expected);
  });
});
