import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { fetchDocument } from "../../main/egress/fetch-document.ts";
import { NO_CREDENTIAL } from "../../main/egress/policy.ts";
import { Transport } from "../../main/egress/transport.ts";
import { freePort, startFakeApi } from "../fakes/api.ts";
import { startFakeNetwork } from "../fakes/network.ts";

const DIRECT = { proxyUrl: "", ca: "" };
const get = (url, terms) =>
  fetchDocument(url, { route: DIRECT, maxBytes: 1024, signal: new AbortController().signal, ...terms });

async function serve(answer) {
  const site = await startFakeApi(answer);
  onTestFinished(site.close);
  return site;
}

test("follows redirects with no cookie, and decodes the document", async () => {
  const contentType = "text/plain; charset=iso-8859-1";
  const site = await serve(({ url }, response) =>
    url === "/old"
      ? response.writeHead(301, { location: "/new#part", "set-cookie": "session=1" }).end("Moved")
      : response
          .writeHead(200, { "content-type": contentType, "content-encoding": "gzip" })
          .end(gzipSync(Buffer.from("Café", "latin1"))),
  );
  const url = site.url.replace("127.0.0.1", "localhost");
  expect(await get(`${url}/old`)).toEqual({ text: "Café", url: `${url}/new`, contentType });
  expect(Object.keys(site.requests[1].headers).join()).not.toMatch(/cookie|authorization|referer/);
});

test.each([
  ["a loop", (response) => response.writeHead(302, { location: "/" }).end(), "redirects more than 5 times"],
  ["a missing page", (response) => response.writeHead(404).end(), "answered HTTP 404 Not Found."],
  ["a sign-in", (response) => response.writeHead(401).end(), "fetched without signing in"],
  ["an announced size", (response) => response.writeHead(200, { "content-length": 1025 }).write("a"), "than 1 KiB"],
  [
    "a small file that unpacks large",
    (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("a".repeat(100_000))),
    "larger than 1 KiB",
  ],
  ["a cut reply", (response) => response.write("half", () => response.destroy()), "The connection to 127.0.0.1"],
])("names the cause for %s", async (_, answer, message) => {
  const site = await serve((_request, response) => answer(response));
  await expect(get(site.url)).rejects.toThrow(message);
});

test("names a host that refuses the connection", async () => {
  await expect(get(`http://127.0.0.1:${await freePort()}`)).rejects.toThrow("refused the connection");
});

test("stops when it is cancelled, and when its time is up", async () => {
  const stop = new AbortController();
  const site = await serve((_, response) => response.write("a", () => stop.abort(new Error("Cancelled"))));
  await expect(get(site.url, { signal: stop.signal })).rejects.toThrow("Cancelled");

  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  site.answer = (_, response) => response.write("a", () => vi.advanceTimersByTime(31_000));
  await expect(get(site.url)).rejects.toThrow("did not send the document within 31 s");
});

test("takes the proxy and the CA, and what the proxy reaches cannot redirect to this computer", async () => {
  const network = await startFakeNetwork();
  onTestFinished(network.close);
  const route = { proxyUrl: network.settings.proxy_url, ca: network.ca };
  const moves = { "/old": "/new", "/inwards": "https://127.0.0.1/" };
  network.hosts["docs.example.com"] = ({ path }, response) =>
    moves[path] ? response.writeHead(302, { location: moves[path] }).end() : response.end("Docs");

  expect(await get("docs.example.com/old", { route })).toMatchObject({ url: "https://docs.example.com/new" });
  await expect(get("docs.example.com/inwards", { route })).rejects.toThrow("private network or this computer");
  expect(new Set(network.tunnels.map(({ target }) => target))).toEqual(new Set(["docs.example.com:443"]));
});

test("the transport dials the addresses that it is given, and looks nothing up", async () => {
  const site = await serve(({ headers }, response) => response.end(headers.host));
  const url = new URL(site.url.replace("127.0.0.1", "pinned.invalid"));
  const addresses = [{ address: "127.0.0.1", family: 4 }];
  const terms = { credential: NO_CREDENTIAL, route: DIRECT, signal: new AbortController().signal, addresses };
  const reply = await new Transport().send({ method: "GET", url, headers: {} }, terms);
  expect(await text(reply.body)).toBe(url.host);
});
