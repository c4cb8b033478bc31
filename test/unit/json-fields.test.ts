import { expect, test } from "vitest";
import { readObject, textAt, withText, withValue } from "../../renderer/features/tools/http/json-fields.ts";

const FILE = '{\n  "name": "a",\n  "input_schema": {},\n  "config": {}\n}';

test.each([
  ['{"endpoint": "/x",}', {}],
  ['{\n  "endpoint": "/x" /* a, b */ ,\n}', {}],
  ['{"endpoint": "/x"}', {}],
  ['{"endpoint": "/x", "a": 1,}', { a: 1 }],
  ['{"a": 1, "endpoint": "/x",}', { a: 1 }],
  ['{"a": 1, "endpoint": "/x"}', { a: 1 }],
  ['{"a": 1, // One\n "endpoint": "/x", // Two\n}', { a: 1 }],
])("clearing a field of %j leaves JSON", (text, config) => {
  expect(readObject(withValue(`{ "config": ${text}, }`, ["config", "endpoint"], undefined))).toEqual({ config });
});

test.each(['{ "a": 1 } // see "docs"', '// see "docs"\n{\n  "a": 1\n}', '{ "a": 1 } /* see "docs" */ // And more\n'])(
  "the comment in %j is kept once, however often it is typed",
  (text) => {
    const path = ["input_schema"];
    const edited = withText(withText(FILE, path, text), path, text);
    expect(readObject(edited)).toEqual({ name: "a", input_schema: { a: 1 }, config: {} });
    expect([edited.split("docs").length, textAt(edited, path).includes("docs")]).toEqual([2, true]);
    expect(withText(edited, path, "{}")).toBe(FILE);
  },
);
