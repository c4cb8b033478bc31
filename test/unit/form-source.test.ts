import * as fc from "fast-check";
import { expect, test } from "vitest";
import { HTTP_EXAMPLE } from "../../renderer/features/tools/http/examples.ts";
import { formatFixedValue, parseFixedValue } from "../../renderer/features/tools/http/fixed-value.ts";
import {
  createIncompleteValue,
  setMethod,
  toDocumentText,
  toFormSource,
} from "../../renderer/features/tools/http/form-source.ts";
import { readObject, withValue } from "../../renderer/features/tools/http/json-fields.ts";

const jsonLikeText = fc.string({ unit: fc.constantFrom(...'{}[]":,\\/*$& \na1\u2028😀') });

test("incomplete JSON stands in the document as typed", () => {
  const source = withValue(HTTP_EXAMPLE, ["config", "headers"], createIncompleteValue('{ "X-Region": "e'));
  expect(toDocumentText(source)).toContain('"headers": /* incomplete */ { "X-Region": "e /* end incomplete */');
});

test("any incomplete text in several fields survives the round trip through the document", async () => {
  await fc.assert(
    fc.property(jsonLikeText, jsonLikeText, (headers, schema) => {
      const withHeaders = withValue(HTTP_EXAMPLE, ["config", "headers"], createIncompleteValue(headers));
      const source = withValue(withHeaders, ["input_schema"], createIncompleteValue(schema));
      expect(toFormSource(toDocumentText(source))).toBe(source);
    }),
    { numRuns: 30 },
  );
});

test("markers inside a string are plain text", () => {
  const source = withValue(HTTP_EXAMPLE, ["description"], '"a": /* incomplete */ 1 /* end incomplete */');
  expect(toFormSource(source)).toBe(source);
});

test("any GraphQL document survives other methods and other edits", async () => {
  await fc.assert(
    fc.property(jsonLikeText, (query) => {
      const post = setMethod(withValue(HTTP_EXAMPLE, ["config", "query"], query), "POST", query);
      const put = setMethod(withValue(post, ["config", "endpoint"], undefined), "PUT", undefined);
      expect(readObject(put).config).not.toHaveProperty("query");
      const restored = setMethod(put, "GRAPHQL", undefined);
      expect([readObject(restored).config.query, restored.endsWith("}\n")]).toEqual([query, true]);
    }),
    { numRuns: 30 },
  );
});

test.each([
  ["90210", "string", "90210"],
  ["true", "string", "true"],
  ['"a"', "string", '"a"'],
  ["90210", "json", 90_210],
  ["[1]", "json", [1]],
  ["007", "json", createIncompleteValue("007")],
  ["12345678901234567890", "json", createIncompleteValue("12345678901234567890")],
])("the fixed value %s of type %s keeps its text and type", (text, type, expected) => {
  expect(parseFixedValue(text, type)).toEqual(expected);
  expect(formatFixedValue(expected)).toEqual({ text, type });
});
