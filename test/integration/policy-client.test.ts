import { brotliCompressSync, gzipSync } from "node:zlib";
import { generate } from "selfsigned";
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { credentialFor } from "../../main/connections/auth.ts";
import { testConnection } from "../../main/connections/test-connection.ts";
import { Transport } from "../../main/egress/transport.ts";
import { createCall } from "../../main/execution/pipeline/pipeline.ts";
import { ADMINISTRATOR_PRINCIPAL } from "../../main/execution/pipeline/principal.ts";
import { HttpClient } from "../../main/execution/runtimes/http-client.ts";
import { CUSTOM_API } from "../../main/providers/custom-api.ts";
import { json, SECRET, startFakeApi } from "../fakes/api.ts";

const MiB = 2 ** 20;
const GET = { path: "/items" };
const POST = { method: "POST", path: "/items", data: { a: 1 } };
const BEARER = credentialFor({ auth_type: "bearer", auth_options: null }, { token: SECRET });

const transport = new Transport();
afterAll(() => transport.close());
afterEach(() => void vi.unstubAllEnvs());

async function setUp(answer, { credential = BEARER, tls, readOnly = false, timeoutMs = 60_000 } = {}) {
  const api = await startFakeApi(answer, tls);
  onTestFinished(api.close);
  const destination = {
    baseUrl: new URL(`${api.url}/v1`),
    policy: CUSTOM_API.policy,
    route: { proxyUrl: "", ca: "" },
    credential,
  };
  const tool = { origin: "built-in", name: "test", definition: { readOnly } };
  const call = createCall({ principal: ADMINISTRATOR_PRINCIPAL, tool, mode: "live", arguments: {}, services: null });
  const abort = () => call.lifecycle.abortRequests();
  call.deadline.start(timeoutMs, abort);
  onTestFinished(() => call.deadline.cancel());
  const client = new HttpClient(call, destination, transport);
  const { journal } = call;
  return {
    api,
    destination,
    journal,
    exchanges: journal.exchanges,
    abort,
    request: (options) => client.request(options),
  };
}

const replying =
  (body, headers = {}, status = 200) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);
const JSON_TYPE = { "content-type": "application/json" };

async function selfSigned() {
  const { private: key, cert } = await generate([{ name: "commonName", value: "127.0.0.1" }], {
    keyType: "ec",
    algorithm: "sha256",
  });
  return { key, cert };
}

test.each([
  ["", "[redacted]"],
  ["X", "[redacted]"],
  ["api_token", "[redacted]"],
  ["a-real-password", "9f3c1e7ab04d52c8e61f"],
])("an echoed user name is masked only where it is the key, beside the password %j", async (password, seen) => {
  const username = "9f3c1e7ab04d52c8e61f";
  const typedHeader = { auth_type: "api_key", auth_options: { in: "header", name: "Authorization" } };
  for (const credential of [
    credentialFor({ auth_type: "basic_auth", auth_options: null }, { username, password }),
    credentialFor(typedHeader, { key: `Basic ${btoa(`${username}:${password}`)}` }),
  ]) {
    const { request } = await setUp(replying(username), { credential });
    expect((await request(GET)).data).toBe(seen);
  }
});

describe("what is sent", () => {
  test.each([
    ["none", null, {}, "/v1/items?q=1", {}],
    ["bearer", null, { token: "t0ken" }, "/v1/items?q=1", { authorization: "Bearer t0ken" }],
    ["api_key", { in: "header", name: "X-Key" }, { key: "k3y" }, "/v1/items?q=1", { "x-key": "k3y" }],
    ["api_key", { in: "query", name: "api key" }, { key: "k&3/y" }, "/v1/items?q=1&api%20key=k%263%2Fy", {}],
    [
      "basic_auth",
      null,
      { username: "zoë", password: "p:w" },
      "/v1/items?q=1",
      { authorization: "Basic em/DqzpwOnc=" },
    ],
  ])("%s %j signs in, and adds nothing else", async (authType, options, tokenInput, url, headers) => {
    const { api, request, exchanges } = await setUp(undefined, {
      credential: credentialFor({ auth_type: authType, auth_options: options }, tokenInput),
    });
    await request({ path: "/items", params: { q: 1 } });
    const { host: _host, connection: _connection, "accept-encoding": _encodings, ...sent } = api.requests[0].headers;
    expect([api.requests[0].url, sent]).toEqual([
      url,
      { accept: "application/json", "user-agent": "Toolbooth", ...headers },
    ]);
    expect(exchanges[0].request).toMatchObject({
      url: `${api.url}/v1/items?q=1`,
      headers: { accept: "application/json" },
    });
  });

  test("the URL and the body that were checked are the ones that arrive", async () => {
    const { api, request, exchanges } = await setUp();
    await request({ method: "PATCH", path: "/a b/é/[x]|'%2F", params: { "k[]": "'é' +" }, data: ' "text" ' });
    expect(api.url + api.requests[0].url).toBe(exchanges[0].request.url);
    expect(api.requests[0]).toMatchObject({ body: '" \\"text\\" "', headers: { "content-type": "application/json" } });
  });

  test("a DELETE can carry a body", async () => {
    const { api, request } = await setUp();
    await request({ method: "DELETE", path: "/items", data: ["é"] });
    expect(api.requests).toMatchObject([{ method: "DELETE", body: '["é"]' }]);
  });

  test("a POST with no data claims no content type", async () => {
    const { api, request } = await setUp();
    await request({ method: "POST", path: "/items" });
    expect(api.requests[0].headers).not.toHaveProperty("content-type");
  });

  test("a readOnly tool sends no write", async () => {
    const { api, request } = await setUp(undefined, { readOnly: true });
    await expect(request(POST)).rejects.toThrow("this tool is readOnly");
    await request(GET);
    expect(api.requests.map(({ method }) => method)).toEqual(["GET"]);
  });

  test("a write that cannot be put on record is not sent", async () => {
    const { api, request, journal } = await setUp();
    journal.attachLogRecord({ save: () => expect.unreachable("disk full") });
    await expect(request(POST)).rejects.toThrow("disk full");
    expect(api.requests).toEqual([]);
  });

  test("proxy variables are ignored", async () => {
    const [{ api, request }, { api: proxy }] = [await setUp(), await setUp()];
    for (const name of ["http_proxy", "HTTP_PROXY", "all_proxy"]) vi.stubEnv(name, proxy.url);
    for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
    await request(GET);
    expect([api.requests.length, proxy.requests.length]).toEqual([1, 0]);
  });

  test("an untrusted certificate gets nothing, even with NODE_TLS_REJECT_UNAUTHORIZED=0", async () => {
    const { api, request } = await setUp(undefined, { tls: await selfSigned() });
    vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
    await expect(request(POST)).rejects.toThrow(/nothing was sent.*No trusted TLS/);
    expect(api.requests).toEqual([]);
  });

  test("a redirect is not followed", async () => {
    const { api: elsewhere } = await setUp();
    const { request } = await setUp(replying("", { location: elsewhere.url }, 307));
    await expect(request(GET)).rejects.toMatchObject({ status: 307, message: expect.stringContaining("not followed") });
    expect(elsewhere.requests).toEqual([]);
  });
});

describe("what comes back", () => {
  test.each([
    ["an empty reply", replying(undefined, JSON_TYPE, 204), null],
    ["HTML", replying("<p>{}</p>", { "content-type": "text/html" }), "<p>{}</p>"],
    ["JSON with no content type", replying('{"a":1}'), '{"a":1}'],
    [
      "a +json type with a BOM",
      replying('\uFEFF{"a":1}', { "content-type": "application/vnd.api+JSON; charset=utf-8" }),
      { a: 1 },
    ],
    ["Latin-1", replying(Buffer.from("café", "latin1"), { "content-type": "text/plain; charset=ISO-8859-1" }), "café"],
    ["Brotli", replying(brotliCompressSync("[1]"), { ...JSON_TYPE, "content-encoding": "br" }), [1]],
    ["a long id", replying('{"id":9007199254740993}', JSON_TYPE), { id: "9007199254740993" }],
  ])("%s", async (_, answer, data) => {
    expect((await (await setUp(answer)).request(GET)).data).toEqual(data);
  });

  test("a compressed reply that is cut short is an error, and an empty one is empty", async () => {
    const gzipped = { "content-encoding": "gzip" };
    const { api, request } = await setUp(replying(gzipSync("a,b\n".repeat(5000)).subarray(0, -12), gzipped));
    await expect(request(GET)).rejects.toThrow("could not be decompressed");
    api.answer = replying(undefined, gzipped, 204);
    expect((await request(GET)).data).toBeNull();
  });

  test("malformed JSON is an error, and can be read as text", async () => {
    const { request } = await setUp(replying('{"a":', JSON_TYPE));
    await expect(request(GET)).rejects.toThrow("claims to be JSON");
    expect((await request({ ...GET, responseType: "text" })).data).toBe('{"a":');
  });

  test("only the headers of the pass list", async () => {
    const { request } = await setUp(
      replying("", { etag: "e1", "set-cookie": "s=1", "www-authenticate": "Basic", "x-internal": "1" }),
    );
    expect(await request(GET)).toEqual({
      ok: true,
      status: 200,
      headers: { etag: "e1", date: expect.any(String) },
      data: null,
    });
  });

  test("an error has the status and the provider's message, in at most 2 KiB", async () => {
    const { api, request } = await setUp();
    const heading = "HTTP 400 Bad Request: ";
    const fitting = "é".repeat((2048 - heading.length) / 2);
    api.answer = replying(fitting, {}, 400);
    await expect(request(GET)).rejects.toMatchObject({ status: 400, message: heading + fitting });
    api.answer = replying(`${fitting}x`, {}, 400);
    await expect(request(GET)).rejects.toMatchObject({ message: `${heading}${fitting.slice(2)}…` });
  });

  test.each([200, 401])("an echoed credential is masked in a %i, in body, headers and record", async (status) => {
    const credential = credentialFor(
      { auth_type: "basic_auth", auth_options: null },
      { username: "administrator", password: SECRET },
    );
    const echo = ({ headers }, response) =>
      json(response, { user: "administrator", header: headers.authorization, raw: SECRET }, status, {
        location: `/?p=${encodeURIComponent(SECRET)}`,
      });
    const { request, exchanges } = await setUp(echo, { credential });
    const seen = JSON.stringify([await request(GET).catch((error) => error.message), exchanges]);
    expect(seen).toMatch(/administrator.*Basic \[redacted\].*\[redacted\]/);
    expect(seen).not.toMatch(/canary|YWRtaW5pc3RyYXRvcj/);
  });

  test("a credential at the place where an error is cut is masked first", async () => {
    const { request } = await setUp(replying("x".repeat(2012) + SECRET.repeat(5), {}, 400));
    await expect(request(GET)).rejects.toMatchObject({ message: expect.not.stringContaining("canary") });
  });
});

describe("retries, and the fate of a write", () => {
  const busyOnce = (status, retryAfter) => {
    let count = 0;
    return (_, response) => json(response, {}, (count += 1) === 1 ? status : 200, { "retry-after": retryAfter });
  };

  test.each([429, 503])("a read is retried on %i, and a write is not", async (status) => {
    const reading = await setUp(busyOnce(status, "0"));
    expect(await reading.request(GET)).toMatchObject({ status: 200 });
    const writing = await setUp(busyOnce(status, "0"));
    await expect(writing.request(POST)).rejects.toMatchObject({ status });
    expect([reading.api.requests.length, writing.api.requests.length]).toEqual([2, 1]);
  });

  test("a Retry-After beyond the deadline gives the error at once", async () => {
    const { request } = await setUp(busyOnce(429, "61"));
    await expect(request(GET)).rejects.toMatchObject({ status: 429 });
  });

  test("when a kept-alive connection dies, a read is sent again and a write is not", async () => {
    const { api, request } = await setUp();
    const { answer } = api;
    const dieOnce = (_, response) => {
      api.answer = answer;
      response.destroy();
    };
    await request(GET);
    api.answer = dieOnce;
    expect(await request(GET)).toMatchObject({ status: 200 });
    api.answer = dieOnce;
    await expect(request(POST)).rejects.toThrow("outcome unknown");
    expect(api.requests.map(({ method }) => method)).toEqual(["GET", "GET", "GET", "POST"]);
  });

  test.each([
    ["cut off", (_, response) => response.destroy(), "outcome unknown", "unknown"],
    ["answered by a gateway's timeout", replying("", {}, 504), "outcome unknown", "unknown"],
    ["answered with a server error", replying("", {}, 500), "outcome unknown", "unknown"],
    [
      "answered with a change of protocol",
      replying("", { connection: "upgrade", upgrade: "x" }, 101),
      "outcome unknown",
      "unknown",
    ],
    ["rejected", replying("No such invoice", {}, 404), /^HTTP 404 Not Found: No such invoice$/, "rejected"],
    [
      "accepted with half a reply",
      (_, response) => response.writeHead(201, { "content-length": 9 }).write("{", () => response.destroy()),
      "The write succeeded (HTTP 201)",
      "succeeded",
    ],
  ])("a write that is %s says so", async (_, answer, message, fate) => {
    const { api, request, exchanges } = await setUp(answer);
    await expect(request(POST)).rejects.toThrow(message);
    expect([exchanges[0].fate, api.requests.length]).toEqual([fate, 1]);
  });

  test("a write that never left says that nothing was sent", async () => {
    const { api, request, exchanges } = await setUp();
    await api.close();
    await expect(request(POST)).rejects.toThrow(/nothing was sent.*refused the connection/);
    expect(exchanges[0].fate).toBe("not-sent");
  });

  test("a dripping reply ends with its call", async () => {
    const { request, abort } = await setUp((_, response) =>
      response.writeHead(200).write("drip", () => setTimeout(abort, 50)),
    );
    await expect(request(GET)).rejects.toThrow("was stopped");
  });
});

describe("limits", () => {
  const ofSize = ({ url }, response) => response.end("x".repeat(Number(url.split("/").at(-1))));

  test("one call makes 10 requests and no more", async () => {
    const { api, request } = await setUp();
    const outcomes = await Promise.allSettled(Array.from({ length: 11 }, () => request(GET)));
    expect(outcomes.map(({ status }) => status)).toEqual([...Array(10).fill("fulfilled"), "rejected"]);
    expect([outcomes[10].reason.message, api.requests.length]).toEqual([
      expect.stringContaining("at most 10 requests"),
      10,
    ]);
  });

  test("one reply has 1 MiB and no more", async () => {
    expect((await (await setUp(ofSize)).request({ path: `/${MiB}` })).data).toHaveLength(MiB);
    await expect((await setUp(ofSize)).request({ path: `/${MiB + 1}` })).rejects.toThrow("larger than 1 MiB");
  });

  test("that counts after decompression", async () => {
    const zipped = (size) => setUp(replying(gzipSync(Buffer.alloc(size, "x")), { "content-encoding": "gzip" }));
    expect((await (await zipped(MiB)).request(GET)).data).toHaveLength(MiB);
    await expect((await zipped(MiB + 1)).request(GET)).rejects.toThrow("larger than 1 MiB");
  });

  test("all replies have 2 MiB and no more", async () => {
    const { request } = await setUp(ofSize);
    for (const size of [MiB, MiB - 1, 1]) expect((await request({ path: `/${size}` })).data).toHaveLength(size);
    await expect(request({ path: "/1" })).rejects.toThrow("larger than 2 MiB");
  });
});

describe("Test connection", () => {
  const verdictOf = ({ destination }) => testConnection(transport, CUSTOM_API, destination, "/me");

  test.each([
    [200, "ok", "Connected as ops@example.com"],
    [401, "sign-in", "did not accept the credentials"],
    [403, "permission", "may not read"],
    [404, "reachable", "The server answered"],
  ])("tells what a %i means", async (status, verdict, headline) => {
    const connection = await setUp((_, response) => json(response, { user: { email: "ops@example.com" } }, status));
    expect(await verdictOf(connection)).toMatchObject({ verdict, headline: expect.stringContaining(headline) });
  });

  test.each([
    ["ann", "a-password", { email: "ann@example.com" }, "Connected as ann@example.com"],
    ["ann", "a-password", { status: "up" }, "Connected as ann"],
    ["zoë+eu@example.com", "a-password", [], "Connected as zoë+eu@example.com"],
    ["FINANCE_INTEGRATION_USER2", "a-password", "up", "Connected as FINANCE_INTEGRATION_USER2"],
    ["shortkey", "", {}, "Connected"],
    ["shortkey", "X", {}, "Connected"],
    ["9f3c1e7ab04d52c8e61f", "api_token", {}, "Connected"],
  ])("with the Basic sign-in %s:%s and the reply %j says: %s", async (username, password, reply, headline) => {
    const credential = credentialFor({ auth_type: "basic_auth", auth_options: null }, { username, password });
    const connection = await setUp((_, response) => json(response, reply), { credential });
    expect(await verdictOf(connection)).toMatchObject({ verdict: "ok", headline });
  });

  test("tells TLS and network failures apart", async () => {
    const [untrusted, closed] = [await setUp(undefined, { tls: await selfSigned() }), await setUp()];
    await closed.api.close();
    expect([(await verdictOf(untrusted)).verdict, (await verdictOf(closed)).verdict]).toEqual(["tls", "network"]);
  });
});
