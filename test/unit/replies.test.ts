import { randomBytes } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MASK, Masker } from "../../main/egress/masking.ts";
import { parseJsonReply } from "../../main/egress/reply.ts";
import { retryDelayMs } from "../../main/egress/retry.ts";

const inJson = (text) => JSON.stringify(text).slice(1, -1);
const ENCODERS = {
  raw: (text) => text,
  percent: encodeURIComponent,
  lowerPercent: (text) => encodeURIComponent(text).replaceAll(/%../g, (escape) => escape.toLowerCase()),
  everyByte: (text) => Buffer.from(text).toString("hex").replaceAll(/../g, "%$&"),
  form: (text) => new URLSearchParams({ "": text }).toString().slice(1),
  twicePercent: (text) => encodeURIComponent(encodeURIComponent(text)),
  json: inJson,
  php: (text) => inJson(text).replaceAll("/", "\\/"),
  unicode: (text) => text.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  twiceJson: (text) => inJson(inJson(text)),
};

test("a secret is masked in every encoding, and nothing around it is touched", async () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'ab25%\\"/+= &é😀u'), minLength: 8, maxLength: 30 });
  await fc.assert(
    fc.property(secrets, fc.constantFrom(...Object.values(ENCODERS)), (secret, encode) => {
      expect(new Masker([secret]).mask(`<${encode(secret)}|${encode(secret)}>`)).toBe(`<${MASK}|${MASK}>`);
    }),
  );
});

test("secrets are masked from 8 characters on", () => {
  expect(new Masker(["1234567", "abcdefgh"]).mask("1234567 abcdefgh abcdefg")).toBe(`1234567 ${MASK} abcdefg`);
});

test("a secret that overlaps a false start is found", () => {
  expect(new Masker(["aaaaaaaab"]).mask("aaaaaaaaaab")).toBe(`aa${MASK}`);
});

test("a token of 16,000 characters is masked", () => {
  const token = randomBytes(12_000).toString("base64");
  expect(new Masker([token]).mask(`t=${encodeURIComponent(token)};`)).toBe(`t=${MASK};`);
});

test("a secret in JSON is masked as a value, a key or a number, and the JSON stays whole", () => {
  const masker = new Masker(["12345678"]);
  expect(parseJsonReply('{"12345678":[12345678,"x12345678",7]}', masker)).toEqual({ [MASK]: [MASK, `x${MASK}`, 7] });
});

test("integers beyond 2^53 keep every digit, and other numbers stay numbers", () => {
  const text =
    '[9007199254740991,9007199254740992,-9007199254740993,123456789012345678901234567890,0.1234567890123456,1e21,"9007199254740993"]';
  expect(parseJsonReply(text, null)).toEqual([
    9007199254740991,
    "9007199254740992",
    "-9007199254740993",
    "123456789012345678901234567890",
    0.1234567890123456,
    1e21,
    "9007199254740993",
  ]);
});

test("a long integer is kept wherever JSON can put it", async () => {
  const spacing = fc.constantFrom("", " ", "\n", "\t", "\r\n");
  const integer = fc.bigInt({ min: 2n ** 53n, max: 10n ** 30n }).chain((n) => fc.constantFrom(`${n}`, `-${n}`));
  await fc.assert(
    fc.property(spacing, integer, (gap, digits) => {
      for (const place of ["N", "[N]", '["a",N]', '{"a":N}']) {
        expect(parseJsonReply(place.replace("N", gap + digits), null)).toEqual(
          JSON.parse(place.replace("N", `"${digits}"`)),
        );
      }
    }),
  );
});

test("a read is retried on 429 and 503, ever later, and never sooner than Retry-After says", () => {
  expect([1, 2, 3, 7].map((attempt) => retryDelayMs(503, undefined, attempt))).toEqual([250, 500, 1000, 16_000]);
  expect(retryDelayMs(429, "0", 3)).toBe(1000);
  expect(retryDelayMs(429, "7", 1)).toBe(7000);
  expect(retryDelayMs(429, "Thu, 01 Jan 2015 00:00:00 GMT", 1)).toBe(250);
  expect(retryDelayMs(429, new Date(Date.now() + 30_000).toUTCString(), 1)).toBeGreaterThan(20_000);
  expect(retryDelayMs(500, "1", 1)).toBeNull();
});
