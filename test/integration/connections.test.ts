import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort, json, SECRET } from "../fakes/api.ts";
import { makeCertificates, startFakeNetwork } from "../fakes/network.ts";
import { holdClock, until } from "../support/clock.ts";
import { filesContaining, makeTempDir, removeDir } from "../support/files.ts";
import { ANY_REQUEST_TOOL, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const TOKEN = { token: SECRET };

describe("a proxy and a CA", () => {
  async function setUp(fieldsFor = ({ settings }) => settings, options) {
    const network = await startFakeNetwork(options);
    onTestFinished(network.close);
    network.hosts["api.example.com"] = (_, response) => json(response, { id: "1" });
    const connection = { base_url: "https://api.example.com", ...(await fieldsFor(network)) };
    return { network, ...(await app.setUp(REFUND_TOOL, { connection })) };
  }
  const REFUND = { amount: 1 };

  test.each([false, true])(
    "carry requests through one kept-alive tunnel (the proxy on TLS: %s)",
    async (proxyOverTls) => {
      const { network, call } = await setUp(undefined, { proxyOverTls });
      expect([(await call(REFUND)).isError, (await call(REFUND)).isError]).toEqual([false, false]);
      expect(network.tunnels).toEqual([{ target: "api.example.com:443", given: undefined }]);
    },
  );

  test("a CA vouches only for its own connection, only for the right name, and whatever the environment says", async () => {
    vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { network, call, connection } = await setUp();
    await call(REFUND);
    const other = await makeCertificates("Another CA");
    for (const changes of [
      { ca_file: "" },
      { ca_file: other.ca },
      { ca_file: network.ca, base_url: "https://api.example.org" },
    ]) {
      app.amend(connection, { ...changes, token_input: TOKEN });
      expect((await call(REFUND)).text).toMatch(/nothing was sent.*No trusted TLS/);
    }
    expect(network.requests).toHaveLength(1);
  });

  test("a CA file is copied when saved, without its key, however it was written", async () => {
    const dir = makeTempDir();
    onTestFinished(() => removeDir(dir));
    const path = join(dir, "ca.pem");
    const other = await makeCertificates("Another CA");
    const { call, connection } = await setUp(({ settings, ca }) => {
      writeFileSync(path, `\uFEFFBag Attributes\n${other.caKey}\n${other.ca}\n${ca}`.replaceAll("\n", "\r\n"));
      return { ...settings, ca_file: path };
    });
    writeFileSync(path, "");
    expect((await call(REFUND)).isError).toBe(false);
    expect(connection.settings.ca_file.match(/BEGIN [A-Z ]+/g)).toEqual(["BEGIN CERTIFICATE", "BEGIN CERTIFICATE"]);
  });

  test("a proxy's password goes to the vault and the proxy alone, and outlasts a new token", async () => {
    const { network, call, connection } = await setUp(({ settings }) => ({
      ...settings,
      proxy_url: settings.proxy_url.replace("//", "//me:pr0xy%40secret@"),
    }));
    network.proxyLogin = "me:pr0xy@secret";
    app.amend(connection, { token_input: { token: "rotated" } });
    expect((await call(REFUND)).isError).toBe(false);
    expect(connection.settings.proxy_url).toBe(network.settings.proxy_url);
    expect(network.requests[0].headers).not.toHaveProperty("proxy-authorization");
    expect(filesContaining(app.dataDir, "pr0xy")).toEqual([]);

    app.amend(connection, { token_input: { proxy_username: "me", proxy_password: "wrong" } });
    expect((await call(REFUND)).text).toMatch(/nothing was sent.*another user name or password \(HTTP 407\)/);
    app.amend(connection, { token_input: { proxy_username: "me", proxy_password: "pr0xy@secret" } });
    await call(REFUND);
    expect(network.requests[1].headers.authorization).toBe("Bearer rotated");
  });

  test.each([
    ["refuses", (socket) => socket.end("HTTP/1.1 401 Unauthorized\r\ncontent-length: 2\r\n\r\n{}")],
    ["poses as the provider", (socket) => socket.end("HTTP/1.1 201 Created\r\ncontent-length: 2\r\n\r\n{}")],
    ["hangs up", (socket) => socket.destroy()],
  ])("a proxy that %s is blamed, and the write was not sent", async (_, answer) => {
    const { network, call, connection } = await setUp();
    network.proxyAnswer = answer;
    expect((await call(REFUND)).text).toMatch(/nothing was sent. The proxy/);
    expect((await app.testConnection(connection)).verdict).toBe("proxy");
  });

  test("a write that is cut off inside a tunnel has an unknown outcome", async () => {
    const { network, call } = await setUp();
    network.hosts["api.example.com"] = (_, response) => response.destroy();
    expect((await call(REFUND)).text).toMatch(/outcome unknown.*connection to api.example.com failed/);
  });

  test("a proxy that is down is blamed, and one that is silent does not outlast the call", async () => {
    const { network, call, connection, agent } = await setUp(({ settings }) => ({
      ...settings,
      policy: { limits: { seconds: 1 } },
    }));
    network.proxyAnswer = () => undefined;
    holdClock();
    const result = call(REFUND);
    await until(() => network.tunnels.length === 1);
    vi.advanceTimersByTime(1000);
    vi.useRealTimers();
    expect((await result).text).toBe("The call was stopped at its limit of 1 s. Nothing was sent.");
    expect(app.callsOf(agent)[0].details.exchanges[0].error).toContain("The proxy failed");
    app.amend(connection, { proxy_url: `127.0.0.1:${await freePort()}`, token_input: TOKEN });
    expect(await app.testConnection(connection)).toMatchObject({
      verdict: "proxy",
      detail: expect.stringContaining("refused the connection"),
    });
  });

  test("the app's defaults reach new connections only, but a new proxy password reaches all", async () => {
    const { networkDefaults } = app.core;
    onTestFinished(() => networkDefaults.set({}));
    const { network, call } = await setUp(({ settings }) =>
      networkDefaults.set(settings, { proxy_username: "me", proxy_password: "old" }),
    );
    network.proxyLogin = "me:new";
    expect((await call(REFUND)).text).toContain("HTTP 407");
    networkDefaults.set({ ...network.settings, ca_file: "" }, { proxy_username: "me", proxy_password: "new" });
    expect((await call(REFUND)).isError).toBe(false);
    networkDefaults.set({ ca_file: network.ca });
    app.core.transport.close();
    expect((await call(REFUND)).isError).toBe(false);
    expect((await app.addConnection({ ca_file: "" })).settings).toMatchObject({ proxy_url: "", ca_file: "" });
  });
});

describe("custom sign-in", () => {
  const CUSTOM = {
    auth_options: {
      headers: { "X-Tenant": "{tenant}", Authorization: "Key {tenant}:{api_key}", "X-Team": "{team}" },
      params: { sig: "{api_key}", v: "{version}" },
    },
    auth_schema: {
      type: "object",
      required: ["tenant", "api_key"],
      properties: {
        tenant: { type: "string", pattern: "^[a-z-]+$" },
        api_key: { type: "string", title: "API key" },
        team: { type: "string" },
        version: { type: "integer", minimum: 2, default: 2 },
      },
    },
    token_input: { tenant: "acme-europe", api_key: ` ${SECRET}\n` },
  };

  test("fills its templates, masks only secrets, and keeps tools off its names", async () => {
    const { call, api } = await app.setUp(ANY_REQUEST_TOOL, { connection: CUSTOM });
    api.answer = ({ headers }, response) => json(response, headers.authorization);
    expect(JSON.parse((await call({ options: { path: "/" } })).text).data).toBe("Key acme-europe:[redacted]");
    const [{ url, headers }] = api.requests;
    expect([url, headers["x-tenant"], headers.authorization, headers["x-team"]]).toEqual([
      `/?sig=${encodeURIComponent(SECRET)}&v=2`,
      "acme-europe",
      `Key acme-europe:${SECRET}`,
      undefined,
    ]);
    for (const options of [
      { headers: { "x-tenant": "other" } },
      { headers: { X_Team: "other" } },
      { params: { SIG: "x" } },
    ]) {
      expect((await call({ options: { path: "/", ...options } })).text).toContain("nothing was sent");
    }
  });

  test.each([
    [{ tenant: "acme" }, "token_input.api_key", "Enter the API key"],
    [{ tenant: "ACME", api_key: "k" }, "token_input.tenant", "must match pattern"],
    [{ tenant: "acme", api_key: "k", version: 1 }, "token_input.version", "must be >= 2"],
    [{ tenant: "acme", api_key: "k", version: "two" }, "token_input.version", "must be integer"],
    [{ tenant: "acme", api_key: "a\r\nHost: x" }, "token_input.api_key", "line break"],
    [{ tenant: "acme", api_key: "k", other: "x" }, "token_input.other", "no such field"],
  ])("refuses %j at its field", async (token_input, field, message) => {
    await expect(app.addConnection({ ...CUSTOM, token_input })).rejects.toMatchObject({
      details: { field },
      message: expect.stringContaining(message),
    });
  });
});

test("a connection's policy lowers limits, and names POSTs that a read-only tool may send", async () => {
  const source = toolSource(
    "search",
    'for (const path of input.paths) await http.request({ method: "POST", path, data: "x".repeat(input.size) });',
    {
      properties: { paths: { type: "array" }, size: { type: "integer", default: 1 } },
      extra: "readOnly: true,",
    },
  );
  const policy = { reads: ["/search"], limits: { requests: 2, request_bytes: 10, reply_bytes: 100 } };
  const { call, api } = await app.setUp(source, { connection: { policy } });
  expect((await call({ paths: ["/search", "/search"] })).isError).toBe(false);
  expect((await call({ paths: ["/refunds"] })).text).toContain("is readOnly");
  expect((await call({ paths: ["/search"], size: 9 })).text).toContain("larger than 10 bytes");
  expect((await call({ paths: ["/search", "/search", "/search"] })).text).toContain("at most 2 requests");
  api.answer = (_, response) => json(response, "x".repeat(99));
  expect((await call({ paths: ["/search"] })).text).toContain("larger than 100 bytes");
  expect(api.requests).toHaveLength(5);
});
