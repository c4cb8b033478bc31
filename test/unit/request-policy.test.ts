import { posix } from "node:path";
import { unescape } from "node:querystring";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkRequest } from "../../main/egress/request.ts";
import { RequestError } from "../../main/egress/request-error.ts";
import { CUSTOM_API } from "../../main/providers/custom-api.ts";

const BASE = "https://billing.example/ops/v3";
const destination = {
  baseUrl: new URL(BASE),
  policy: CUSTOM_API.policy,
  credential: { headers: { "x-api-key": "header-secret" }, params: { api_key: "query-secret" }, secrets: [] },
};
const check = (options) => checkRequest(options, destination);
const FORM = { "Content-Type": "application/x-www-form-urlencoded" };

/** The checked request, or null if it was refused. Anything else that is thrown fails the test. */
function attempt(options) {
  try {
    return check(options);
  } catch (error) {
    if (error instanceof RequestError && error.failure === "refused") return null;
    throw error;
  }
}

const piecedFrom = (...pieces) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...pieces) },
        { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 2 }) },
      ),
      { maxLength: 8 },
    )
    .map((parts) => parts.join(""));
const inAnyCase = (...words) => fc.mixedCase(fc.constantFrom(...words));

describe("paths", () => {
  test.each([
    ["/invoices/42", `${BASE}/invoices/42`],
    ["invoices", `${BASE}/invoices`],
    ["/", `${BASE}/`],
    ["/invoices/", `${BASE}/invoices/`],
    ["/a b/é ", `${BASE}/a%20b/%C3%A9%20`],
    ["/projects/group%2Fname", `${BASE}/projects/group%2Fname`],
    ["/v1.2/.well-known/a..b/...", `${BASE}/v1.2/.well-known/a..b/...`],
    ["/users:batchGet", `${BASE}/users:batchGet`],
    ["/discount/100%25", `${BASE}/discount/100%25`],
    ["/@evil.example", `${BASE}/@evil.example`],
  ])("%j is sent to %s", (path, url) => {
    expect(check({ path }).url.href).toBe(url);
  });

  test.each([
    ["https://evil.example/x", "relative"],
    ["HTTP:evil.example", "relative"],
    ["//evil.example/x", "relative"],
    ["/invoices?status=open", '"params"'],
    ["/invoices#top", '"params"'],
    ["/a\\b", "backslash"],
    ["/a\r\nHost: evil.example", "control"],
    ["/a\tb", "control"],
    ["/invoices//notes", "empty segment"],
    ["/100%", "malformed"],
    ["/%c0%ae%c0%ae/admin", "malformed"],
    ["/\ud800", "malformed"],
    ["/%2525252525252e", "too many times"],
    ...[
      "..",
      "/../admin",
      "/a/./b",
      "/%2e%2E/admin",
      "/.%2e",
      "/%252e%252e/admin",
      "/a%2F..%2Fadmin",
      "/a%5C..%5Cadmin",
      "/..;x/admin",
      "/..%00/admin",
      "/..%20/admin",
      "/．．/admin",
      "．%2E/%25",
      "/%25u002e%25u002e/admin",
      "/%25c0%25ae%25c0%25ae/admin",
    ].map((path) => [path, '".." segments']),
  ])("%j is refused (%s)", (path, rule) => {
    expect(() => check({ path })).toThrow(rule);
  });

  test("no path leads outside the base URL, however often a server decodes it", async () => {
    const paths = piecedFrom(
      "/",
      "/",
      "/",
      ".",
      "..",
      "%2e",
      "%2E",
      "%2f",
      "%5c",
      "%25",
      "2e",
      "%252e",
      "\\",
      ";",
      "a",
      "@",
      ":",
      "//",
      "?",
      "#",
      "%3f",
      " ",
      "\t",
      "%00",
      "．",
      "／",
      "https:",
    );
    let allowedCount = 0;
    const staysInside = fc.property(paths, (path) => {
      const url = attempt({ path })?.url;
      if (!url) return;
      allowedCount += 1;
      expect([url.origin, url.username, url.search, url.hash]).toEqual(["https://billing.example", "", "", ""]);
      expect(new URL(url.href).href).toBe(url.href);
      for (let read = url.pathname, round = 0; round < 6; read = unescape(read).normalize("NFKC"), round += 1) {
        expect(`${posix.normalize(read.replaceAll("\\", "/").replaceAll(/;[^/]*/g, ""))}/`).toMatch(/^\/ops\/v3\//);
      }
    });
    await fc.assert(staysInside, { numRuns: 20_000 });
    expect(allowedCount).toBeGreaterThan(2000);
  });

  test("an encoded value stays one segment and arrives unchanged, or is refused", async () => {
    await fc.assert(
      fc.property(fc.string({ unit: "binary", minLength: 1 }), (value) => {
        const url = attempt({ path: `/items/${encodeURIComponent(value)}/notes` })?.url;
        fc.pre(url !== undefined);
        expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "ops", "v3", "items", value, "notes"]);
      }),
    );
  });
});

describe("parameters", () => {
  test("an array repeats its key, null is left out, and each value is encoded once", () => {
    const params = { status: ["new", "hold"], q: "a b+c&d=%20", zero: 0, no: false, empty: "", absent: null };
    expect(check({ path: "/", params }).url.search).toBe(
      "?status=new&status=hold&q=a%20b%2Bc%26d%3D%2520&zero=0&no=false&empty=",
    );
  });

  test("whatever is allowed arrives as written, and changes nothing else", async () => {
    const texts = piecedFrom("&", "=", "#", "?", "%26", "+", " ", "a", "api_key", "'", "\n", "/");
    await fc.assert(
      fc.property(fc.dictionary(texts, texts), (params) => {
        const url = attempt({ path: "/search", params })?.url;
        fc.pre(url !== undefined);
        expect([...url.searchParams]).toEqual(Object.entries(params));
        expect(url.origin + url.pathname + url.hash).toBe(`${BASE}/search`);
        expect(url.searchParams.has("api_key")).toBe(false);
      }),
    );
  });

  test("no spelling of a key replaces the credential or the method, in the query or in a form", async () => {
    const keys = fc.tuple(
      fc.constantFrom("", " ", "["),
      inAnyCase(
        "api_key",
        "api.key",
        "api key",
        "access_token",
        "oauth_token",
        "hapikey",
        "_method",
        ".method",
        "_HttpMethod",
      ),
      fc.constantFrom("", " ", "[]", "[0]", "]", "\0x"),
    );
    await fc.assert(
      fc.property(keys, (parts) => {
        const fields = { [parts.join("")]: "mine" };
        expect(() => check({ path: "/", params: fields })).toThrow("could replace");
        expect(() => check({ method: "POST", path: "/", headers: FORM, data: fields })).toThrow("could replace");
      }),
    );
  });

  test("keys that only resemble a reserved one are allowed", () => {
    expect(check({ path: "/", params: { method: "card", api_key_id: 1 } }).url.search).toBe(
      "?method=card&api_key_id=1",
    );
  });
});

describe("headers", () => {
  test("no spelling of a name replaces a credential, the host or the method", async () => {
    const names = inAnyCase(
      "authorization",
      "proxy-authorization",
      "cookie",
      "host",
      "x-api-key",
      "x-http-method-override",
      "x-http-method",
      "x-method-override",
      "x-forwarded-host",
      "x-original-url",
      "content-length",
      "transfer-encoding",
    );
    await fc.assert(
      fc.property(names, fc.constantFrom("-", "_", "."), fc.constantFrom("", " ", "\t", ":"), (name, dash, tail) => {
        expect(attempt({ path: "/", headers: { [name.replaceAll("-", dash) + tail]: "mine" } })).toBeNull();
      }),
    );
  });

  test.each([
    ["identity", true],
    ["GZIP;q=1.0, br", true],
    ["gzip, zstd", false],
    ["*", false],
  ])("Accept-Encoding may name only what can be read and masked: %s", (value, isAllowed) => {
    expect(attempt({ path: "/", headers: { "Accept-Encoding": value } }) !== null).toBe(isAllowed);
  });

  test("no name or value can start another header", async () => {
    const texts = piecedFrom("x", "x", "x-note", "\r", "\n", "\r\n", ": ", "Authorization", "\0", "\u010a", "\u2028");
    let allowedCount = 0;
    await fc.assert(
      fc.property(texts, texts, (name, value) => {
        const headers = attempt({ path: "/", headers: { [name]: value } })?.headers;
        if (!headers) return;
        allowedCount += 1;
        const lines = Buffer.from(
          Object.entries(headers)
            .map((header) => header.join(": "))
            .join("\n"),
          "latin1",
        ).toString("latin1");
        expect(lines.split(/[\r\n]/)).toEqual([`${name.toLowerCase()}: ${value}`, "accept: application/json"]);
        expect(lines).not.toMatch(/^authorization:/im);
      }),
      { numRuns: 10_000 },
    );
    expect(allowedCount).toBeGreaterThan(50);
  });
});

describe("options", () => {
  test.each([
    [{ path: "/", url: "https://evil.example" }, '"url" is not an option'],
    [{ path: "/", socketPath: "/run/x.sock" }, '"socketPath" is not an option'],
    [{ method: "GET" }, '"path" is required'],
    [{ path: "" }, '"path" is empty'],
    ["/invoices", "one object of options"],
    [{ path: "/", method: "TRACE" }, '"method" must be one of'],
    [{ path: "/", params: { filter: { a: 1 } } }, '"params.filter" must be text'],
    [{ path: "/", params: { q: "\ud800" } }, "surrogate"],
    [{ path: "/", headers: { "X-A": "1", "x-a": "2" } }, "given twice"],
    [{ path: "/", responseType: "file" }, "moves no files"],
    [{ path: "/", data: { a: 1 } }, "has no body"],
    [{ path: "/", method: "POST", headers: { "Content-Type": "text/xml" }, data: "<a/>" }, "not as text/xml"],
    [
      {
        path: "/",
        method: "POST",
        headers: { "Content-Type": "application/json;,application/x-www-form-urlencoded" },
        data: "&_method=DELETE&",
      },
      "not as",
    ],
  ])("%j is refused", (options, rule) => {
    expect(() => check(options)).toThrow(rule);
  });

  test.each([
    [{ a: [1, null] }, '{"a":[1,null]}'],
    [false, "false"],
    [null, "null"],
    ["text", '"text"'],
  ])("data %j is sent as JSON", (data, body) => {
    expect(check({ method: "put", path: "/", data })).toMatchObject({
      method: "PUT",
      body,
      headers: { "content-type": "application/json" },
    });
  });

  test("data is form-encoded where the request names that type", () => {
    expect(check({ method: "POST", path: "/", headers: FORM, data: { q: "late & unpaid", id: [1, 2] } }).body).toBe(
      "q=late%20%26%20unpaid&id=1&id=2",
    );
  });

  test("only GET and HEAD read", () => {
    const reads = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"].filter(
      (method) => check({ method, path: "/" }).effect === "read",
    );
    expect(reads).toEqual(["GET", "HEAD"]);
  });

  test("any JSON at all is either checked or refused", async () => {
    const options = fc.record(
      {
        method: fc.jsonValue(),
        path: fc.oneof(fc.constant("/"), fc.jsonValue()),
        params: fc.jsonValue(),
        headers: fc.jsonValue(),
        data: fc.jsonValue(),
      },
      { requiredKeys: ["path"] },
    );
    await fc.assert(
      fc.property(options, (given) => {
        expect(attempt(given)?.url.origin ?? "https://billing.example").toBe("https://billing.example");
      }),
    );
  });
});

describe("limits", () => {
  test.each([
    ["a body", 256 * 1024, "256 KiB", (size) => ({ method: "POST", path: "/", data: `é${"x".repeat(size - 4)}` })],
    ["a URL", 16 * 1024, "16 KiB", (size) => ({ path: "/", params: { q: "x".repeat(size - `${BASE}/?q=`.length) } })],
    ["headers", 16 * 1024, "16 KiB", (size) => ({ path: "/", headers: { "x-a": "x".repeat(size - 3) } })],
  ])("%s may have %i bytes and no more", (_, limit, named, optionsOfSize) => {
    expect(attempt(optionsOfSize(limit))).not.toBeNull();
    expect(() => check(optionsOfSize(limit + 1))).toThrow(named);
  });
});
