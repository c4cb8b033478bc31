import { isJsonObject, type JsonObject } from "../../../main/support/json.ts";
import { type ConditionRow, createRow } from "./condition-rows.ts";
import { listSubjects, type Subject } from "./condition-subjects.ts";
import type { TestName } from "./condition-tests.ts";

/** One argument on the form of a timed grant. */
export interface GrantRow {
  subject: Subject;
  /** Undefined if the approved call omits the argument. */
  approvedValue: unknown;
  rule: "pinned" | "any" | ConditionRow;
}

/** Every argument starts pinned. An open schema may not declare all that the call has. */
export function createGrantRows({ properties }: JsonObject, approvedInput: JsonObject): GrantRow[] {
  const declared = isJsonObject(properties) ? properties : {};
  const undeclared = Object.keys(approvedInput).filter((name) => !Object.hasOwn(declared, name));
  const subjects = listSubjects({
    properties: { ...declared, ...Object.fromEntries(undeclared.map((name) => [name, {}])) },
  });
  return subjects.map((subject) => ({ subject, approvedValue: getValue(approvedInput, subject.path), rule: "pinned" }));
}

/** A test starts from the approved value where that makes sense. */
export function createRule(
  { subject, approvedValue }: GrantRow,
  choice: "pinned" | "any" | TestName,
): GrantRow["rule"] {
  if (choice === "pinned" || choice === "any") return choice;
  const row = createRow(subject, choice);
  if (typeof approvedValue !== subject.type) return row;
  const text = String(approvedValue);
  if (choice === "oneOf") return { ...row, chips: [text] };
  return ["atMost", "atLeast", "is"].includes(choice) ? { ...row, text } : row;
}

function getValue(input: JsonObject, path: string[]): unknown {
  return path.reduce<unknown>(
    (node, key) => (isJsonObject(node) && Object.hasOwn(node, key) ? node[key] : undefined),
    input,
  );
}
