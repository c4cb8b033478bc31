import { unescape } from "node:querystring";
import { isDeepStrictEqual } from "node:util";
import type { Effect } from "../egress/policy.ts";
import { isJsonObject } from "../support/json.ts";
import { clip } from "../support/text.ts";
import { type Ending, endingOf, type SeenRequest } from "./recording.ts";
import type { CaseReply, CaseRequest, TestCase } from "./test-case.ts";

const SHOWN_VALUE_BYTES = 120;

export interface CaseOutcome {
  /** Empty if the case passes. */
  differences: string[];
  /** The case as it would have to read to pass. Null if a request had no reply. */
  actual: TestCase | null;
  /** Each as `GET /path`. */
  reached: string[];
}

/** Answers one replay's requests from its case, and notes where the tool departs from it. */
export class Expectations {
  readonly #unused: Set<CaseRequest>;
  readonly #made: CaseRequest[] = [];
  readonly #reached: string[] = [];
  readonly #differences: string[] = [];
  #lastWrite = -1;
  #lackedReply = false;

  constructor(private readonly testCase: TestCase) {
    this.#unused = new Set(testCase.requests);
  }

  /** Null if the case has no such request. Reads may come in any order, since a tool may send them side by side. */
  replyTo(seen: SeenRequest, effect: Effect): CaseReply | null {
    const label = labelOf(seen);
    this.#reached.push(label);
    const candidates = [...this.#unused].filter((each) => isSamePlace(each, seen));
    const expected = candidates.find((each) => isDeepStrictEqual(each, asChecked(each, seen))) ?? candidates[0];
    if (!expected) {
      this.#lackedReply = true;
      this.#differences.push(`It sent ${label}, which the case does not expect.`);
      return null;
    }
    this.#unused.delete(expected);
    const made = asChecked(expected, seen);
    this.#made.push(made);
    for (const part of ["query", "headers", "body"] as const) {
      const difference = differenceIn(part, expected[part], made[part]);
      if (difference) this.#differences.push(`${label}: ${difference}`);
    }
    if (effect === "write") {
      const position = this.testCase.requests.indexOf(expected);
      if (position < this.#lastWrite) this.#differences.push(`${label} came after a write that it should precede.`);
      this.#lastWrite = position;
    }
    return expected.reply;
  }

  outcomeAt(ending: Ending): CaseOutcome {
    const reached = this.#reached;
    const unsent = [...this.#unused].map((each) => `It did not send ${labelOf(each)}.`);
    if (this.#lackedReply) return { differences: [...this.#differences, ...unsent], actual: null, reached };

    const { name, input, result, error } = this.testCase;
    const seen = endingOf(ending);
    const difference = this.#differenceAtEnd(seen);
    return {
      differences: [...this.#differences, ...unsent, ...(difference ? [difference] : [])],
      actual: { name, input, requests: this.#made, ...(difference ? seen : { result, error }) },
      reached,
    };
  }

  #differenceAtEnd(seen: Pick<TestCase, "result" | "error">): string | undefined {
    const { result, error } = this.testCase;
    if (seen.error === undefined) {
      return error === undefined ? differenceIn("result", result, seen.result) : "It succeeded, but should fail.";
    }
    if (error === undefined) return `It failed: ${seen.error}`;
    return seen.error.includes(error) ? undefined : `It failed with another message: ${seen.error}`;
  }
}

function labelOf({ method, path }: Pick<CaseRequest, "method" | "path">): string {
  return `${method} ${path}`;
}

/** A path may be typed with or without its percent-escapes, but an escaped slash is no slash. */
function isSamePlace(expected: CaseRequest, { method, path }: SeenRequest): boolean {
  const spelt = (text: string): unknown => text.split("/").map((segment) => unescape(segment));
  return expected.method === method && isDeepStrictEqual(spelt(expected.path), spelt(path));
}

/** What was seen of the parts that the case checks. */
function asChecked(expected: CaseRequest, seen: SeenRequest): CaseRequest {
  const { query, headers, body } = expected;
  const listed = Object.entries(seen.headers).filter(([name]) => Object.hasOwn(headers ?? {}, name));
  return {
    ...expected,
    ...(query !== undefined && { query: seen.query }),
    ...(headers !== undefined && { headers: Object.fromEntries(listed) }),
    ...(body !== undefined && { body: seen.body }),
  };
}

/** Names the first value that differs. What the case leaves out altogether is not checked. */
function differenceIn(subject: string, expected: unknown, seen: unknown): string | undefined {
  return expected === undefined ? undefined : firstDifference(subject, expected, seen);
}

function firstDifference(path: string, expected: unknown, seen: unknown): string | undefined {
  const areAlike = [isJsonObject, Array.isArray].some((is) => is(expected) && is(seen));
  if (!areAlike) return expected === seen ? undefined : `${path} is ${shown(seen)}, but should be ${shown(expected)}.`;
  const [ours, theirs] = [new Map(Object.entries(expected ?? {})), new Map(Object.entries(seen ?? {}))];
  return new Set([...ours.keys(), ...theirs.keys()])
    .values()
    .map((key) => firstDifference(`${path}.${key}`, ours.get(key), theirs.get(key)))
    .find((difference) => difference !== undefined);
}

function shown(value: unknown): string {
  return value === undefined ? "absent" : clip(JSON.stringify(value), SHOWN_VALUE_BYTES);
}
