import { isJsonObject } from "../../../main/support/json.ts";
import type { Subject } from "./condition-subjects.ts";

export interface ConditionTest {
  label: string;
  types: Subject["type"][];
  keyword: string;
  /** Its value is entered as chips. */
  isList?: boolean;
  /** The keyword's value, from the row's one text or its chips. Throws if they are invalid. */
  parse: (texts: string[], type: Subject["type"]) => unknown;
  format: (operand: unknown) => string[];
  /** Where this is false, the test is shown only if a stored condition uses it. */
  isOffered?: (subject: Subject) => boolean;
  /** Matches a text for which the test passes more than it seems to. */
  unsafeText?: RegExp;
}

const TEST_DEFINITIONS = {
  atMost: createBoundTest("is at most", "number", "maximum"),
  atLeast: createBoundTest("is at least", "number", "minimum"),
  is: {
    label: "is",
    types: ["boolean"],
    keyword: "const",
    parse: ([text]) => text === "true",
    format: (operand) => [String(operand)],
  },
  oneOf: createListTest("is one of", ["string", "number"], "enum"),
  noneOf: {
    ...createListTest("is none of", ["string", "number"], "not"),
    parse: (texts, type) => ({ enum: parseList(texts, type) }),
    format: (not) => formatList(isJsonObject(not) && not.enum),
    isOffered: (subject) => !isFreeText(subject),
  },
  noneOfIgnoringCase: { ...createListTest("is none of", ["string"], "noneOf"), isOffered: isFreeText },
  startsWith: { ...createAffixTest("starts with", (escaped) => `^${escaped}`), unsafeText: /\w@/ },
  endsWith: {
    ...createAffixTest("ends with", (escaped) => `${escaped}$`),
    isOffered: ({ isAddress }) => !isAddress,
    unsafeText: /@[^@]*\.[a-z]+\s*$/i,
  },
  maxLength: createBoundTest("has a length of at most", "string", "maxLength"),
  maxItems: createBoundTest("has a count of at most", "array", "maxItems"),
  addressDomains: {
    ...createListTest("every address is in domain", ["string", "array"], "addressDomains"),
    parse: (texts) =>
      parseList(
        texts.map((text) => text.trim().replace(/^@/, "")),
        "string",
      ),
    isOffered: ({ isEnum }) => !isEnum,
  },
} satisfies Record<string, ConditionTest>;

export type TestName = keyof typeof TEST_DEFINITIONS;
export const TESTS: Record<TestName, ConditionTest> = TEST_DEFINITIONS;
export const TEST_NAMES = Object.keys(TESTS) as TestName[];

/** The first is the default. */
export function listOfferedTests(subject: Subject): TestName[] {
  const names = TEST_NAMES.filter(
    (name) => TESTS[name].types.includes(subject.type) && (TESTS[name].isOffered?.(subject) ?? true),
  );
  return subject.isAddress ? [...new Set<TestName>(["addressDomains", ...names])] : names;
}

/** No separators: "1,000" is a thousand to some and one to others. */
export function parseNumber(text: string): number {
  if (!/^-?\d{1,15}(?:\.\d+)?$/.test(text.trim())) throw new Error("enter a number, such as 1500 or 49.95.");
  return Number(text);
}

function isFreeText({ type, isEnum }: Subject): boolean {
  return type === "string" && !isEnum;
}

function createBoundTest(label: string, type: Subject["type"], keyword: string): ConditionTest {
  return {
    label,
    types: [type],
    keyword,
    parse: ([text = ""]) => parseNumber(text),
    format: (bound) => [String(bound)],
  };
}

function createListTest(label: string, types: Subject["type"][], keyword: string): ConditionTest {
  return { label, types, keyword, isList: true, parse: parseList, format: formatList };
}

function createAffixTest(label: string, createPattern: (escaped: string) => string): ConditionTest {
  return {
    label,
    types: ["string"],
    keyword: "pattern",
    parse: ([text = ""]) => createPattern(parseText(text).replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&")),
    format: (pattern) => [String(pattern).replaceAll(/^\^|\\(.)|\$$/g, "$1")],
  };
}

function parseText(text: string): string {
  if (text.trim() === "") throw new Error("enter a value.");
  return text.trim();
}

function parseList(texts: string[], type: Subject["type"]): unknown[] {
  if (texts.length === 0) throw new Error("enter a value.");
  return [...new Set(texts.map((text) => (type === "number" ? parseNumber(text) : parseText(text))))];
}

function formatList(values: unknown): string[] {
  return Array.isArray(values) ? values.map(String) : [];
}
