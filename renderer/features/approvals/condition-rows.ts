import { isJsonObject, type JsonObject } from "../../../main/support/json.ts";
import { type Subject, SUBJECT_TYPES } from "./condition-subjects.ts";
import { listOfferedTests, parseNumber, TEST_NAMES, type TestName, TESTS } from "./condition-tests.ts";
import { listItems } from "./split-list.ts";

const UNSAFE_TEST = `this tests only one end of a list of addresses. Use "${TESTS.addressDomains.label}".`;

/** One line of the form, such as "amount", "is at most", "50". */
export interface ConditionRow {
  subject: Subject;
  test: TestName;
  /** For a list, what is typed after the last chip. */
  text: string;
  chips: string[];
  /** Goes with "is at most". Empty for none. */
  lowerBound: string;
  /** It is as it was stored, and keeps its meaning even if the form would now refuse it. */
  isStored?: boolean;
}

export function createRow(subject: Subject, test = listOfferedTests(subject)[0] ?? "oneOf"): ConditionRow {
  return { subject, test, text: test === "is" ? "false" : "", chips: [], lowerBound: "0" };
}

/** Null for no rows. Throws an error that names the row if its value is invalid. */
export function createConditions(rows: ConditionRow[]): JsonObject | null {
  const schemas = rows.map((row) => {
    const { path } = row.subject;
    try {
      if (isUnsafe(row) && !row.isStored) throw new Error(UNSAFE_TEST);
      return path.reduceRight((inner, name) => ({ properties: { [name]: inner } }), createKeywords(row));
    } catch (error) {
      throw new Error(`${path.join(".")} ${TESTS[row.test].label}: ${(error as Error).message}`, { cause: error });
    }
  });
  return schemas.length > 1 ? { allOf: schemas } : (schemas[0] ?? null);
}

/** Null if the form cannot say exactly what `conditions` say. */
export function parseRows(conditions: JsonObject, subjects: Subject[]): ConditionRow[] | null {
  return parseNode(conditions, [], (path) => subjects.filter((subject) => isEqual(subject.path, path)));
}

/** In the form's words where it has any, and otherwise as JSON. */
export function describeConditions(conditions: JsonObject): string {
  const rows = parseNode(conditions, [], (path) => SUBJECT_TYPES.map((type) => ({ path, type })));
  return rows?.map(describeRow).join("; ") ?? JSON.stringify(conditions);
}

/** What passes the row, although its words suggest otherwise. */
export function findRowWarning(row: ConditionRow): string | undefined {
  const { subject, test, lowerBound } = row;
  if (isUnsafe(row)) return `Other recipients can pass: ${UNSAFE_TEST}`;
  if (test === "atMost" && lowerBound.trim() === "") return "With no lower bound, any negative number passes this row.";
  if (test === "noneOf" && !listOfferedTests(subject).includes(test))
    return "The same value in another letter case passes this row.";
  return undefined;
}

function isUnsafe({ test, text }: ConditionRow): boolean {
  return TESTS[test].unsafeText?.test(text) ?? false;
}

function createKeywords({ subject: { type }, test, text, chips, lowerBound }: ConditionRow): JsonObject {
  const { keyword, isList, parse } = TESTS[test];
  const operand = parse(isList ? [...chips, ...listItems(text, type === "number")] : [text], type);
  const hasLowerBound = test === "atMost" && lowerBound.trim() !== "";
  return { ...(hasLowerBound && { minimum: parseNumber(lowerBound) }), [keyword]: operand };
}

function parseNode(node: unknown, path: string[], findSubjects: (path: string[]) => Subject[]): ConditionRow[] | null {
  if (!isJsonObject(node)) return null;
  const parts = Object.entries(node).flatMap(([keyword, value]) => {
    if (keyword === "allOf" && Array.isArray(value)) return value.map((each) => parseNode(each, path, findSubjects));
    if (keyword === "properties" && isJsonObject(value))
      return Object.entries(value).map(([name, child]) => parseNode(child, [...path, name], findSubjects));
    if (keyword === "minimum" && "maximum" in node) return [];
    const keywords = { ...(keyword === "maximum" && { minimum: node.minimum }), [keyword]: value };
    const row = findSubjects(path)
      .flatMap((subject) => listCandidateRows(subject, keyword, keywords))
      .find((candidate) => hasKeywords(candidate, keywords));
    return [row ? [row] : null];
  });
  return parts.every((part) => part !== null) ? parts.flat() : null;
}

function listCandidateRows(subject: Subject, keyword: string, keywords: JsonObject): ConditionRow[] {
  const lowerBound = JSON.stringify(keywords.minimum) ?? "";
  return TEST_NAMES.filter((test) => TESTS[test].keyword === keyword && TESTS[test].types.includes(subject.type)).map(
    (test) => {
      const texts = TESTS[test].format(keywords[keyword]);
      const value = TESTS[test].isList ? { chips: texts } : { text: texts.join() };
      return { ...createRow(subject, test), ...value, ...(test === "atMost" && { lowerBound }), isStored: true };
    },
  );
}

function hasKeywords(row: ConditionRow, keywords: JsonObject): boolean {
  try {
    return isEqual(createKeywords(row), keywords);
  } catch {
    return false;
  }
}

function describeRow({ subject: { path, type }, test, text, chips, lowerBound }: ConditionRow): string {
  const { label, isList } = TESTS[test];
  const values = isList ? chips.map((chip) => (type === "number" ? chip : JSON.stringify(chip))).join(", ") : text;
  const suffix = test === "atMost" && lowerBound !== "" ? ` and at least ${lowerBound}` : "";
  return `${path.join(".")}${test === "addressDomains" ? ":" : ""} ${label} ${values}${suffix}`;
}

function isEqual(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
