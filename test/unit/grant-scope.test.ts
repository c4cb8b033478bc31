import { expect, test } from "vitest";
import { isInScope } from "../../main/approvals/grant-scope.ts";

const APPROVED = { id: 7, comment: { body: "a", public: false }, tags: ["x"] };

test.each([
  [{}, true],
  [{ comment: { public: false, body: "b" } }, true],
  [{ comment: { public: false } }, true],
  [{ comment: { body: "a", public: true } }, false],
  [{ comment: { body: "a", public: false, extra: 1 } }, false],
  [{ comment: "a" }, false],
  [{ id: "7" }, false],
  [{ tags: ["x", "y"] }, false],
  [{ extra: null }, false],
  [JSON.parse('{ "__proto__": 1 }'), false],
])("with comment.body widened, the change %j is in scope: %s", (change, expected) => {
  const scope = { widenedPaths: [["comment", "body"]], conditions: null };
  expect(isInScope(scope, APPROVED, { ...APPROVED, ...change })).toBe(expected);
});
