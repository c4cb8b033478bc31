import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseAddressDomains } from "../../main/approvals/address-list.ts";
import { checkConditions } from "../../main/approvals/check-conditions.ts";
import { meetsConditions } from "../../main/approvals/conditions.ts";
import {
  createConditions,
  createRow,
  describeConditions,
  findRowWarning,
  parseRows,
} from "../../renderer/features/approvals/condition-rows.ts";
import { listSubjects } from "../../renderer/features/approvals/condition-subjects.ts";
import { listOfferedTests } from "../../renderer/features/approvals/condition-tests.ts";

const INPUT_SCHEMA = {
  type: "object",
  properties: {
    amount: { type: ["integer", "string"] },
    to: { type: "string" },
    ids: { type: "array" },
    comment: { type: "object", properties: { public: { type: "boolean" } } },
    anything: {},
    name: { type: "string" },
    cc: { type: "array", items: { type: "string", format: "email" } },
    currency: { enum: ["USD", "GBP", "EUR"] },
    "a/b c": { $ref: "#/$defs/price" },
  },
  $defs: { price: { properties: { code: { $ref: "#/$defs/code" } } }, code: { type: "string", pattern: "^[A-Z]{3}$" } },
};
const SUBJECTS = listSubjects(INPUT_SCHEMA);
const on = (name, schema) => ({ properties: { [name]: schema } });
const findSubject = (name) => SUBJECTS.find(({ path }) => path.join(".") === name);
const row = (name, testName, text, chips = []) => ({ ...createRow(findSubject(name), testName), text, chips });
const filterPassing = (conditions, name, values) =>
  values.filter((value) => meetsConditions(conditions, { [name]: value }));

test.each([
  [
    on("amount", { maximum: 50 }),
    [{ amount: 50 }],
    [{ amount: 51 }, { amount: "5" }, { amount: null }, { amount: [1] }, {}],
  ],
  [on("to", { not: { enum: ["ceo"] } }), [{ to: "clerk" }], [{ to: "ceo" }, { to: ["ceo"] }, { to: null }, {}]],
  [on("ids", { items: { maximum: 9 } }), [{ ids: [1, 9] }], [{ ids: [1, "99"] }, { ids: "99" }]],
  [
    on("comment", on("public", { const: false })),
    [{ comment: { public: false } }],
    [{ comment: { public: true } }, { comment: {} }, { comment: "x" }, { comment: [] }, {}],
  ],
  [
    { anyOf: [on("amount", { maximum: 5 }), on("to", { const: "me" })] },
    [{ to: "me" }, { amount: 5 }],
    [{}, { amount: "9" }],
  ],
  [on("constructor", { not: { const: "x" } }), [], [{}]],
])("%j passes only what it says", (conditions, passing, failing) => {
  const passed = [...passing, ...failing].filter((input) => meetsConditions(conditions, input));
  expect(passed).toEqual(passing);
});

test("no value but a small number passes a maximum", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (amount) => {
      expect(meetsConditions(on("amount", { maximum: 50 }), { amount })).toBe(
        typeof amount === "number" && amount <= 50,
      );
    }),
  );
});

test.each([
  [{}, "must test a value"],
  [{ properties: {} }, "must test a value"],
  [on("amount", true), "must test a value"],
  [on("amount", { type: "number" }), "must test a value"],
  [on("amuont", { maximum: 5 }), 'no argument "amuont"'],
  [on("amount", { max: 5 }), /max/],
  [{ if: on("amount", { maximum: 5 }) }, /"if"/],
  [on("amount", { not: { minimum: 5 } }), '"not" can hold only'],
  [on("currency", { not: { const: "usd" } }), 'currency can never be "usd"'],
  [on("currency", { noneOf: ["USD, GBP"] }), 'currency can never be "USD, GBP"'],
  [on("amount", { enum: [1, 1.5] }), "amount can never be 1.5"],
  [on("comment", on("public", { const: "false" })), 'comment.public can never be "false"'],
  [on("cc", { items: { not: { enum: ["ceo"] } } }), 'cc can never be "ceo"'],
  [on("a/b c", on("code", { not: { enum: ["USD", "gbp"] } })), 'a/b c.code can never be "gbp"'],
  [on("amount", { minimum: 0, maximum: -5 }), "no number is at least 0 and at most -5"],
  [on("to", { addressDomains: [] }), "one or more strings"],
  [on("to", { noneOf: "ceo" }), "one or more strings"],
  [on("to", { addressDomains: ["boss@ourshop.example"] }), "not an ASCII domain name"],
])("%j is refused", (conditions, message) => {
  expect(() => checkConditions(conditions, INPUT_SCHEMA)).toThrow(message);
});

test("a draft-07 schema's values are checked too", () => {
  const inputSchema = { ...INPUT_SCHEMA, $schema: "http://json-schema.org/draft-07/schema#", $id: "urn:example:input" };
  checkConditions(on("a/b c", on("code", { const: "USD" })), inputSchema);
  expect(() => checkConditions(on("currency", { const: "usd" }), inputSchema)).toThrow("can never be");
});

describe("addressDomains", () => {
  const CONDITIONS = on("to", { addressDomains: ["OurShop.example"] });

  test("passes lists in which every address is in the domain", () => {
    const passing = [
      "boss@ourshop.example",
      " a+b@OURSHOP.example;o'neil@ourshop.example, ",
      'Zoë Ng <z@ourshop.example>, "Doe, Jane" <j@ourshop.example>, <k@ourshop.example>',
      ["a@ourshop.example", "b@ourshop.example, c@ourshop.example"],
    ];
    const failing = [
      "x@elsewhere.example, boss@ourshop.example",
      "x@elsewhere.example boss@ourshop.example",
      "boss@ourshop.example <x@elsewhere.example>",
      '"x@elsewhere.example" <boss@ourshop.example>',
      '"x@elsewhere.example"@ourshop.example',
      "x%elsewhere.example@ourshop.example",
      "=?utf-8?q?x=40elsewhere.example?= <boss@ourshop.example>",
      "boss@ourshop.example (x@elsewhere.example)",
      "boss@ourshop.example\r\nBcc: x@elsewhere.example",
      "boss@ourshop.example\n",
      "boss@ourshop.example.elsewhere.example",
      "boss@notourshop.example",
      "boss@mail.ourshop.example",
      "root, boss@ourshop.example",
      ["boss@ourshop.example", "x@elsewhere.example"],
      [["boss@ourshop.example"]],
      "",
      [],
      null,
      undefined,
    ];
    expect(filterPassing(CONDITIONS, "to", [...passing, ...failing])).toEqual(passing);
  });

  test("finds the domain after every @ of a list that it accepts", async () => {
    const parts = ["a@ourshop.example", "x@elsewhere.example", "<a@ourshop.example>", "Ann", ...', ;<>"()@\\\n:'];
    let acceptedCount = 0;
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...parts), maxLength: 5 }), (text) => {
        const domains = parseAddressDomains(text);
        if (!domains) return;
        acceptedCount += 1;
        expect(domains).toEqual(Array.from(text.matchAll(/@([^\s,;>]*)/g), ([, domain]) => domain.toLowerCase()));
      }),
      { numRuns: 3000 },
    );
    expect(acceptedCount).toBeGreaterThan(50);
  });
});

describe("the form", () => {
  test("gives an upper bound a lower bound of 0", () => {
    const conditions = createConditions([row("amount", "atMost", "50")]);
    expect(filterPassing(conditions, "amount", [-5000, -1, 0, 50, 51])).toEqual([0, 50]);
    expect(describeConditions(conditions)).toBe("amount is at most 50 and at least 0");
  });

  test("splits a typed list, and excludes free text in any letter case and inside a list", () => {
    expect(listOfferedTests(findSubject("name"))).toContain("noneOfIgnoringCase");
    const conditions = createConditions([row("name", "noneOfIgnoringCase", 'usd, GBP; "Acme, Inc."')]);
    const values = ["USD", " gbp ", "EUR, USD", "acme, inc.", ["EUR"], 5, undefined, "Acme", "EUR"];
    expect(filterPassing(conditions, "name", values)).toEqual(["Acme", "EUR"]);
  });

  test("offers the domain test for addresses, and refuses a test of one end of them", () => {
    expect(["to", "cc", "name"].map((name) => createRow(findSubject(name)).test)).toEqual([
      "addressDomains",
      "addressDomains",
      "oneOf",
    ]);
    expect(listOfferedTests(findSubject("to"))).not.toContain("endsWith");
    for (const unsafe of [row("name", "endsWith", "@ourshop.example"), row("to", "startsWith", "boss@")])
      expect(() => createConditions([unsafe])).toThrow('Use "every address is in domain"');
  });

  test.each([
    [on("amount", { maximum: 50 }), "amount", -5000, "any negative number"],
    [on("name", { not: { enum: ["usd"] } }), "name", "USD", "another letter case"],
    [on("to", { pattern: "@a\\.example$" }), "to", "x@b.example, y@a.example", "Other recipients"],
  ])("keeps the meaning of the stored %j, and warns about it", (conditions, name, value, warning) => {
    const rows = parseRows(conditions, SUBJECTS);
    expect([createConditions(rows), meetsConditions(conditions, { [name]: value })]).toEqual([conditions, true]);
    expect(findRowWarning(rows[0])).toContain(warning);
  });

  test("makes conditions that are accepted, mean what the rows say, and read back as those rows", () => {
    const rows = [
      row("amount", "atMost", "50"),
      row("amount", "noneOf", "", ["13", "-1"]),
      row("to", "startsWith", "a+"),
      row("to", "endsWith", "example.com"),
      row("ids", "maxItems", "2"),
      row("comment.public", "is", "false"),
    ];
    const conditions = createConditions(rows);
    checkConditions(conditions, INPUT_SCHEMA);
    expect(parseRows(conditions, SUBJECTS)).toMatchObject(rows);
    const good = { amount: 5, to: "a+b@example.com", ids: [], comment: { public: false } };
    const changes = [
      {},
      { amount: 13 },
      { to: "a+@exampleXcom" },
      { to: "a+@example.com\n" },
      { to: "aa@example.com" },
    ];
    expect(changes.map((change) => meetsConditions(conditions, { ...good, ...change }))).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
  });

  test("never splits a number at its comma", () => {
    expect(createConditions([row("amount", "oneOf", "1, 500")])).toEqual(on("amount", { enum: [1, 500] }));
    expect(() => createConditions([row("amount", "noneOf", "1,000")])).toThrow("enter a number");
  });

  test("takes any text literally", async () => {
    const text = fc.string({ unit: fc.constantFrom(..."\\^$.*+?()[]{}|-/é a"), minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.property(
        text.filter((each) => each === each.trim()),
        text,
        (start, to) => {
          const rows = [row("to", "startsWith", start)];
          expect(meetsConditions(createConditions(rows), { to })).toBe(to.startsWith(start));
          expect(parseRows(createConditions(rows), SUBJECTS)).toMatchObject(rows);
        },
      ),
      { numRuns: 200 },
    );
  });

  test.each(["", "1,000", "50 EUR", "0x10", "1e3"])("refuses the amount %j", (text) => {
    expect(() => createConditions([row("amount", "atMost", text)])).toThrow("amount is at most: enter a number");
  });

  test.each([
    on("to", { enum: [" a"] }),
    on("to", { pattern: "^a.*" }),
    on("anything", { const: 1 }),
    { anyOf: [on("ids", { maxItems: 1 })] },
  ])("leaves %j to JSON, since rows would change its meaning", (conditions) =>
    expect(parseRows(conditions, SUBJECTS)).toBeNull(),
  );
});
