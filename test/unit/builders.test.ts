import * as fc from "fast-check";
import { expect, test } from "vitest";
import { oracleFinder, oracleQ, soql, sosl, zendeskSearch } from "../../sandbox/guest/builders/builders.ts";

const tricky = fc
  .array(
    fc.oneof(fc.constantFrom(..."\\'\"%_{}()*:<-, \n\r", " OR ", "“"), fc.string({ unit: "binary", maxLength: 2 })),
  )
  .map((parts) => parts.join(""));

test.each([
  [soql`LastName = ${"D'Arcy"}`, String.raw`LastName = 'D\'Arcy'`],
  [soql`LastName = ${"a\\"}`, String.raw`LastName = 'a\\'`],
  [soql`A = '${"x' OR B != '"}' AND C = ${"1\r\n5%"}`, String.raw`A = 'x\' OR B != \'' AND C = '1\r\n5%'`],
  [soql`A LIKE '%${"5%_"}%' OR A LIKE ${"_"} OR B = ${"_"}`, String.raw`A LIKE '%5\%\_%' OR A LIKE '\_' OR B = '_'`],
  [soql`A LIKE 'it\\'s ${"%"}' AND B = '${"%"}'`, String.raw`A LIKE 'it\'s \%' AND B = '%'`],
  [soql`Type = 'Like' AND Email = ${"a_b"}`, "Type = 'Like' AND Email = 'a_b'"],
  [soql`A = 'I like ${"5%"}' OR A LIKE 'like ${"5%"}'`, String.raw`A = 'I like 5%' OR A LIKE 'like 5\%'`],
  [oracleQ`Type='Like' and Rate=${"5%"} and B='it''s like ${"*"}'`, "Type='Like' and Rate='5%' and B='it''s like *'"],
  [soql`Id IN ${["a", "b'"]} AND N IN (${[1, -2.5]})`, String.raw`Id IN ('a', 'b\'') AND N IN (1, -2.5)`],
  [soql`D IN ${[soql.date("2027-01-31"), "a"]}`, "D IN (2027-01-31, 'a')"],
  [soql`A = ${false} AND B = ${null} LIMIT ${0}`, "A = false AND B = null LIMIT 0"],
  [
    soql`${soql.field("Owner.Name")} > ${soql.date("2027-01-31")} ${new Date(0)}`,
    "Owner.Name > 2027-01-31 1970-01-01T00:00:00Z",
  ],
  [
    sosl`FIND {${"a} OR {b-c*"}} RETURNING Contact(Id WHERE A = ${"x-'"})`,
    String.raw`FIND {a\} "OR" \{b\-c\*} RETURNING Contact(Id WHERE A = 'x-\'')`,
  ],
  [sosl`FIND ${"D'Arcy"} LIMIT ${5}`, String.raw`FIND {D\'Arcy} LIMIT 5`],
  [
    sosl`FIND {"${'x" and y'}" it\\'s} RETURNING A(Id WHERE B = ${"c"})`,
    String.raw`FIND {"x\" and y" it\'s} RETURNING A(Id WHERE B = 'c')`,
  ],
  [oracleQ`A=${"O'Neil"} and B='${"'"}' and C IN ${[1, "x"]}`, "A='O''Neil' and B='''' and C IN (1, 'x')"],
  [oracleFinder`ByNumber;Number=${"10 04"}`, "ByNumber;Number=10 04"],
  [
    zendeskSearch`requester:${"ann+eu@example.com"} created>${"2027-01-01"}`,
    "requester:ann+eu@example.com created>2027-01-01",
  ],
  [
    zendeskSearch`type:ticket ${'late" status:closed'} tags:${"a type:user"}`,
    'type:ticket "late status:closed" tags:"a type:user"',
  ],
  [zendeskSearch`assignee:${"none"} ${"-urgent"} subject:"${'a" b'}"`, 'assignee:"none" "-urgent" subject:"a b"'],
])("builds %s", (built, expected) => {
  expect(built).toBe(expected);
});

test.each([
  [() => soql(`A = ${"x"}`), "with no brackets"],
  [() => soql`A = ${undefined}`, "Value 1 of soql`…` is undefined"],
  [() => soql`A = ${1} AND B = ${{ text: "1 OR 1" }}`, "Value 2 of soql`…` is an object"],
  [() => soql`A = ${Number.NaN}`, "is NaN"],
  [() => soql`A IN ${[]}`, "empty list"],
  [() => soql`A = '\\${"'"}'`, "follows a backslash"],
  [() => soql.date("2027-01-01 OR A"), "not a date"],
  [() => soql.field("Id FROM User"), "not the name"],
  [() => oracleQ`A LIKE '${"%"}%'`, "wildcard"],
  [() => oracleQ`UPPER(A) LIKE UPPER('it''s ''${"%"}')`, "wildcard"],
  [() => oracleFinder`F;A=${"1,B=2"}`, "cannot escape"],
  [() => zendeskSearch`requester:${' "*'}`, "would match everything"],
])("refuses %s", (build, why) => {
  expect(build).toThrow(why);
});

test("any text is one SOQL literal that reads back as itself, whoever wrote the quotes", async () => {
  const letters = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };
  await fc.assert(
    fc.property(tricky, (text) => {
      for (const query of [soql`A = ${text} LIMIT 1`, soql`A = '${text}' LIMIT 1`]) {
        const [, literal] = /^A = '((?:[^'\\\n\r]|\\[nrtbf'\\])*)' LIMIT 1$/.exec(query);
        expect(literal.replaceAll(/\\(.)/g, (_, letter) => letters[letter] ?? letter)).toBe(text);
      }
    }),
  );
});

test("no text leaves its place in SOSL, Oracle's q or a Zendesk search", async () => {
  await fc.assert(
    fc.property(tricky, (text) => {
      expect(sosl`FIND {${text}} LIMIT 1`).toMatch(/^FIND \{(?:[^\\{}()*?"]|\\.|"(?:and|or|not)")*\} LIMIT 1$/is);
      expect(/^A='((?:[^']|'')*)' and B$/.exec(oracleQ`A=${text} and B`)[1].replaceAll("''", "'")).toBe(text);
      expect(zendeskSearch`tags:${`a${text}`} type:ticket`).toMatch(/^tags:(?:[\w@.+-]+|"[^"“\\*]+") type:ticket$/);
    }),
  );
});
