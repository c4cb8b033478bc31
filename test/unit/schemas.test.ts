import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkSchema } from "../../main/tools/schema/check-schema.ts";
import { checkArguments } from "../../main/tools/schema/check-value.ts";
import { checkablePartOf } from "../../main/tools/schema/checkable-part.ts";

const objectOf = (properties, more = {}) => ({ type: "object", properties, additionalProperties: false, ...more });
const faultsOf = (schema) => checkSchema(schema, "input").map(({ message }) => message);
const deepSchema = (levels, wrap = (a) => objectOf({ a }), leaf = { type: "string" }) =>
  levels === 1 ? leaf : wrap(deepSchema(levels - 1, wrap, leaf));
const nested = (levels) => (levels === 1 ? [] : [nested(levels - 1)]);

describe("a schema", () => {
  test.each([
    objectOf({
      a: { type: "string", format: "email", pattern: "^\\p{L}+@[a-z.]+$", examples: ["a@b.c"], deprecated: true },
    }),
    objectOf(
      { a: { type: "array", items: [{ type: "string" }] } },
      { $schema: "http://json-schema.org/draft-07/schema#" },
    ),
    objectOf(
      { a: { prefixItems: [{ $ref: "#/$defs/id" }] } },
      { $id: "https://a.example/s", $defs: { id: { type: ["string", "null"] } } },
    ),
    objectOf({ pattern: { type: "string" }, $async: { const: { $ref: "https://a.example" } } }),
  ])("is accepted: %j", (schema) => {
    expect(faultsOf(schema)).toEqual([]);
  });

  test.each([
    [objectOf({}, { $async: true }), "$async is not allowed"],
    [objectOf({}, { $schema: "http://json-schema.org/draft-04/schema#" }), "2020-12 or draft-07"],
    [objectOf({}, { anyOf: [{}] }), "at its root"],
    [objectOf({}, { $ref: "#" }), "cannot be used"],
    [objectOf({ a: { $ref: "https://a.example/schema.json" } }), "inside this schema"],
    [objectOf({ a: { $ref: "#/$defs/missing" } }), "cannot be used"],
    [objectOf({ a: { type: "text" } }), "allowed values"],
    [objectOf({ a: { format: "e-mail" } }), 'unknown format "e-mail"'],
    [objectOf({ a: { pattern: "^(?!admin)" } }), "linear time"],
    [objectOf({ a: { prefixItems: [{ pattern: "(a)\\1" }] } }), "linear time"],
    [objectOf({ a: { pattern: "\\_" } }), "Escape only"],
    [{ type: "string", additionalProperties: false }, 'type: "object"'],
  ])("is refused: %j", (schema, message) => {
    expect(faultsOf(schema)).toEqual([expect.stringContaining(message)]);
  });

  test("may have 64 KiB and no more", () => {
    const ofSize = (size) =>
      objectOf({}, { description: "x".repeat(size - JSON.stringify(objectOf({}, { description: "" })).length) });
    expect(faultsOf(ofSize(65_536))).toEqual([]);
    expect(faultsOf(ofSize(65_537))).toEqual([expect.stringContaining("64 KiB")]);
  });

  test.each([
    ["objects", (levels) => deepSchema(levels)],
    ["lists", (levels) => objectOf({ a: deepSchema(levels - 1, (items) => ({ type: "array", items })) })],
    ["a default", (levels) => objectOf({ a: { default: nested(levels) } })],
    ["an example", (levels) => objectOf({}, { examples: [nested(levels)] })],
    ["a const in its deepest schema", (levels) => deepSchema(32, undefined, { const: nested(levels) })],
  ])("may have 32 levels of %s and no more", (_, schemaOf) => {
    expect(faultsOf(schemaOf(32))).toEqual([]);
    for (const levels of [33, 1000]) expect(faultsOf(schemaOf(levels))).toEqual([expect.stringContaining("32 levels")]);
  });

  test("of any JSON at all gives faults or none, and never an exception", async () => {
    const keywords = fc.constantFrom(
      "type",
      "items",
      "properties",
      "pattern",
      "$ref",
      "enum",
      "default",
      "required",
      "format",
      "allOf",
      "patternProperties",
    );
    await fc.assert(
      fc.property(fc.dictionary(keywords, fc.jsonValue()), (property) => {
        expect(checkSchema(objectOf({ a: property }), "input")).toBeInstanceOf(Array);
      }),
      { numRuns: 300 },
    );
  });
});

describe("the checkable part of someone else's schema", () => {
  const ADMIN = { pattern: "^(?=admin)" };
  const DIGITS = { pattern: "^[0-9]+$" };
  const check = (schema, a) =>
    checkArguments(checkablePartOf(objectOf({ a: schema }, { $defs: { ADMIN, DIGITS } })), { a });

  test.each([
    [{ oneOf: [{ format: "objectid" }, { format: "slug" }] }, "abc"],
    [{ oneOf: [ADMIN, DIGITS] }, "123"],
    [{ oneOf: [{ $ref: "#/$defs/ADMIN" }, DIGITS], anyOf: [{ type: "string" }] }, "123"],
    [{ properties: { b: { oneOf: [ADMIN, DIGITS] }, c: { $ref: "#/properties/a/properties/b/oneOf/1" } } }, { c: "1" }],
    [{ not: ADMIN }, "bob"],
    [{ not: { properties: { b: { $ref: "#/$defs/ADMIN" } } } }, { b: "bob" }],
    [{ if: ADMIN, else: { minLength: 1 }, ...JSON.parse('{ "then": { "minLength": 9 } }') }, "bob"],
    [
      {
        if: { properties: { b: ADMIN }, required: ["b"] },
        else: { properties: { c: {} } },
        unevaluatedProperties: false,
      },
      { c: 1 },
    ],
    [{ contains: ADMIN, maxContains: 1 }, ["admin", "bob"]],
    [{ nullable: true, allOf: [{ type: "string" }] }, null],
  ])("%j still accepts %j", (schema, a) => {
    expect(check(schema, a)).toEqual({ a });
  });

  test.each([
    [{ oneOf: [{ $ref: "#/$defs/DIGITS" }, { type: "string" }] }, "123"],
    [{ not: DIGITS, ...ADMIN }, "123"],
    [{ oneOf: [{ type: "string", ...ADMIN }, { type: "null" }] }, 1],
    [{ nullable: true, allOf: [{ type: "string" }] }, 1],
  ])("%j still refuses %j", (schema, a) => {
    expect(() => check(schema, a)).toThrow("Invalid arguments");
  });
});

describe("arguments", () => {
  const schema = objectOf(
    {
      id: { type: "string", pattern: "^INV-[0-9]+$" },
      limit: { type: "integer", default: 10 },
      price: { type: "number", multipleOf: 0.01 },
      status: { enum: ["open", "paid"] },
      email: { type: "string", format: "email" },
      lines: {
        type: "array",
        uniqueItems: true,
        items: objectOf({ sku: { type: "string" }, n: {} }, { required: ["sku"] }),
      },
      any: {},
    },
    { required: ["id"] },
  );
  const check = (more) => checkArguments(schema, { id: "INV-1", ...more });

  test("get their defaults, and the caller's object is left alone", () => {
    const given = { id: "INV-1", price: 19.99 };
    expect(checkArguments(schema, given)).toEqual({ id: "INV-1", price: 19.99, limit: 10 });
    expect(given).toEqual({ id: "INV-1", price: 19.99 });
  });

  test.each([
    [{ id: undefined }, '"id" is required'],
    [{ id: "INV-1\n" }, '"id" must match pattern "^INV-[0-9]+$" (pattern)'],
    [{ limit: "5" }, '"limit" must be integer (type)'],
    [{ price: 19.995 }, '"price" must be multiple of 0.01'],
    [{ status: "late" }, '"status" must be one of ["open","paid"]'],
    [{ email: "nobody" }, '"email" must match format "email"'],
    [{ lines: [{ sku: "a" }, {}] }, '"lines.1.sku" is required'],
    [
      {
        lines: [
          { sku: "a", n: 1 },
          { n: 1, sku: "a" },
        ],
      },
      '"lines" must not have duplicate items',
    ],
    [{ admin: true }, '"admin" is not a known field'],
    [{ any: [{ id: 2 ** 53 }] }, '"any.0.id" is too large to be exact'],
    [{ any: JSON.parse("-1e999") }, '"any" is too large to be exact'],
  ])("%j are refused by field and rule", (more, message) => {
    expect(() => check(more)).toThrow(message);
  });

  test("may hold the largest exact integer", () => {
    expect(check({ limit: 2 ** 53 - 1 }).limit).toBe(9007199254740991);
  });

  test("do not satisfy `required` with an inherited name", () => {
    expect(() => checkArguments(objectOf({ toString: {} }, { required: ["toString"] }), {})).toThrow("is required");
  });

  test("lose the wait_for_previous that a client adds, unless the tool declares it", () => {
    expect(check({ wait_for_previous: true })).toEqual({ id: "INV-1", limit: 10 });
    expect(checkArguments(objectOf({ wait_for_previous: {} }), { wait_for_previous: true })).toEqual({
      wait_for_previous: true,
    });
  });

  test("are checked against their own schema when two share an $id", () => {
    const [text, number] = ["string", "number"].map((type) =>
      objectOf({ a: { type } }, { $id: "https://a.example/s" }),
    );
    expect([checkArguments(text, { a: "1" }), checkArguments(number, { a: 1 })]).toEqual([{ a: "1" }, { a: 1 }]);
  });

  test("may have 1 MiB and 64 levels, and no more", () => {
    const ofSize = (size) => ({ any: "x".repeat(size - '{"id":"INV-1","any":""}'.length) });
    expect(check(ofSize(2 ** 20)).id).toBe("INV-1");
    expect(() => check(ofSize(2 ** 20 + 1))).toThrow("1 MiB");
    expect(check({ any: nested(63) }).id).toBe("INV-1");
    expect(() => check({ any: nested(64) })).toThrow("64 levels");
  });

  test("may have 8,192 characters in a format and take 250,000 $ref steps, and no more", () => {
    const emailOf = (length) => ({ email: "@a.example".padStart(length, "a") });
    expect(check(emailOf(8192)).email).toHaveLength(8192);
    expect(() => check(emailOf(8193))).toThrow('format "email"');

    const numbers = objectOf({ a: { items: { $ref: "#/$defs/n" } } }, { $defs: { n: { type: "number" } } });
    expect(checkArguments(numbers, { a: Array(250_000).fill(1) }).a).toHaveLength(250_000);
    expect(() => checkArguments(numbers, { a: Array(250_001).fill(1) })).toThrow("takes too long");
  });

  test("cannot stall a schema that refers to itself", () => {
    const branch = (op) => objectOf({ items: { type: "array", items: { $ref: "#/$defs/filter" } }, op: { const: op } });
    const filters = objectOf(
      { a: { $ref: "#/$defs/filter" } },
      { $defs: { filter: { anyOf: [branch("and"), branch("or")] } } },
    );
    const filter = (depth) => ({ items: depth === 0 ? [] : [filter(depth - 1)], op: "or" });
    expect([faultsOf(filters), checkArguments(filters, { a: filter(8) })]).toEqual([[], { a: filter(8) }]);
    expect(() => checkArguments(filters, { a: filter(30) })).toThrow("takes too long");
  });

  // Each of these would take years, or minutes, with ajv's own engines; the test would time out.
  test.each([
    [{ pattern: "^(a+)+$" }, `${"a".repeat(100_000)}!`],
    [{ format: "url" }, `http://${"a:".repeat(200_000)} `],
    [{ format: "email" }, `${"a.".repeat(200_000)} `],
    [{ uniqueItems: true }, Array.from({ length: 100_000 }, (_, index) => [Math.max(index, 1)])],
  ])("cannot stall the check of %j", (rule, a) => {
    expect(() => checkArguments(objectOf({ a: rule }), { a })).toThrow("Invalid arguments");
  });
});
