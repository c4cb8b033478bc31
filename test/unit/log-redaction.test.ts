import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RequestError } from "../../main/egress/request-error.ts";
import { redactProperties, redactText } from "../../main/platform/log/redaction.ts";
import { registerSecrets } from "../../main/platform/log/secret-registry.ts";

test.each([
  ["Sent Bearer abc123def456 twice", "Sent [redacted] twice"],
  ["Sent Basic dXNlcjpwYXNzd29yZA== twice", "Sent [redacted] twice"],
  ["Key sk-a1B2c3D4e5F6g7H8i9J0 is wrong", "Key [redacted] is wrong"],
  [`Agent tb_${"a".repeat(43)} is unknown`, "Agent [redacted] is unknown"],
  ["GET https://user:p@ss@example.com/a", "GET https://[redacted]@example.com/a"],
  ["GET /a?page=2&api_key=abcdef&sort=up", "GET /a?page=2&api_key=[redacted]&sort=up"],
  ["Failed: url=/a?access_token=abcdef", "Failed: url=/a?access_token=[redacted]"],
  ['{"id":"7","password":"two words"}', '{"id":"7","password":"[redacted]"}'],
  ["POST /services/T0A/B0B/a1B2c3D4e5F6g7H8i9J0", "POST /services/T0A/B0B/[redacted]"],
  ["A -----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY----- B", "A [redacted] B"],
])("masks the well-known form in %j", (text, expected) => {
  expect(redactText(text)).toBe(expected);
});

test.each([
  "    at NamedSecrets.get (file:///app/node_modules/@scope/main/vault/named-secrets.ts:15:34)",
  "ENOSPC: no space left on device, write",
  "Basic authentication failed for tool 3f2b8c1e-9d4a-4f6b-8a7c-1e2d3c4b5a69",
])("leaves %j unchanged", (text) => {
  expect(redactText(text)).toBe(text);
});

test("masks a registered secret in raw, URL-encoded and JSON-escaped form, wherever it occurs", async () => {
  const secrets = fc.string({ unit: "grapheme", minLength: 8, maxLength: 20 }).map((text) => `Zq7x${text}`);
  const encoders = fc.constantFrom(String, encodeURIComponent, (text) => JSON.stringify(text).slice(1, -1));
  await fc.assert(
    fc.property(secrets, encoders, (secret, encode) => {
      registerSecrets("property test", [secret]);
      const text = `<${encode(secret)}>`;
      const error = new AggregateError([new Error(text)], text, { cause: new Error("Outer", { cause: text }) });
      expect(JSON.stringify(redactProperties({ error, nested: [{ [text]: text }] }))).not.toContain("Zq7x");
    }),
    { numRuns: 50 },
  );
});

test("masks a secret before truncating, a secret that extends another, and a short one as a whole word", () => {
  registerSecrets("test", ["first secret value", "first secret value, extended", "port"]);
  expect(redactText(`${" ".repeat(4085)}first secret value, extended`).trim()).toBe("[redacted]");
  expect(redactText("export port")).toBe("export [redacted]");
  expect(Buffer.byteLength(redactText("é ".repeat(100_000)))).toBeLessThanOrEqual(4096);
});

test("an owner that replaces its secret often does not evict the secrets of another", () => {
  registerSecrets("stable", ["stable value"]);
  for (let index = 0; index < 1000; index += 1) registerSecrets("rotating", [`value ${index} end`]);
  expect(redactText("stable value, value 999 end, value 0 end")).toBe("[redacted], [redacted], value 0 end");
});

test.each(["customer-data", '{"a": 1, "name": customer-data, "b": "more text here"}', '["customer", 😀]'])(
  "drops the excerpt of %j from a JSON syntax error",
  async (text) => {
    const error = await Promise.try(JSON.parse, text).catch((thrown) => thrown);
    expect(error.message).toContain("stomer");
    expect(redactText(error.message)).toBe("Invalid JSON");
  },
);

test("drops request and response data that errors and class instances carry", () => {
  const error = Object.assign(new Error("Failed", { cause: { body: "data" } }), { code: "E_X", config: "data" });
  const statusError = new RequestError("status", "HTTP 400: data", 400);
  expect(redactProperties({ error, statusError, bytes: Buffer.from("data"), apiKey: "abc", size: 1n })).toEqual({
    error: { name: "Error", code: "E_X", message: "Failed", stack: expect.any(String), cause: "[omitted]" },
    statusError: { name: "RequestError", code: "status", status: 400 },
    bytes: "[omitted]",
    apiKey: "[redacted]",
    size: "1",
  });
});

test("bounds a record with cycles and long lists", () => {
  const error = new Error("Cycle");
  error.cause = error;
  const list = Array(100_000).fill("x ".repeat(5000));
  expect(JSON.stringify(redactProperties({ error, list, list2: list })).length).toBeLessThan(300_000);
});
