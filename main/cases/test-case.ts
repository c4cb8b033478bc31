import { z } from "zod";
import { METHODS } from "../egress/policy.ts";
import { pathOfInexactNumber } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";

export const MAX_CASE_NAME_LENGTH = 200;

const STATUS_RULE = "Use a status from 200 to 599.";
const jsonObject = z.record(z.string(), z.unknown(), "Write a JSON object, in curly brackets.");
const headersSchema = z.record(z.string().toLowerCase(), z.string("Write a header's value as text."));
const atMostOne = (...values: unknown[]): boolean => values.filter((value) => value !== undefined).length <= 1;

export const caseReplySchema = z
  .strictObject({
    status: z.int(STATUS_RULE).min(200, STATUS_RULE).max(599, STATUS_RULE).default(200),
    headers: headersSchema.optional(),
    body: z
      .unknown()
      .refine((body) => !pathOfInexactNumber(body), "Put a long number in quotes: a tool gets it as text anyway.")
      .optional()
      .describe("The reply, as JSON."),
    text: z.string("Write it as text.").optional().describe("A reply that is not JSON."),
    file: z
      .strictObject({ filename: z.string(), mimeType: z.string(), sizeBytes: z.int().min(0).max(LIMITS.fileBytes) })
      .optional()
      .describe("A download. Its bytes are not kept."),
  })
  .refine(({ body, text, file }) => atMostOne(body, text, file), 'Give only one of "body", "text" and "file".');
export type CaseReply = z.output<typeof caseReplySchema>;

const caseRequestSchema = z.strictObject({
  method: z.preprocess(
    (method) => (typeof method === "string" ? method.toUpperCase() : method),
    z.enum(METHODS, `Use one of ${METHODS.join(", ")}.`).default("GET"),
  ),
  path: z
    .string("Give the path.")
    .regex(/^\/[^?#]*$/, 'Start the path with /, and put its query in "query".')
    .describe("Relative to the connection's base URL."),
  query: z
    .record(z.string(), z.union([z.string(), z.array(z.string())], "Write each value as text, or a list of texts."))
    .optional()
    .describe("The whole query. Left out, it is not checked."),
  headers: headersSchema.optional().describe("Only the headers that are listed are checked."),
  body: z.unknown().optional().describe("The whole body, or null for none. Left out, it is not checked."),
  reply: caseReplySchema.prefault({}),
});
export type CaseRequest = z.output<typeof caseRequestSchema>;

export const testCaseSchema = z
  .strictObject({
    name: z
      .string("Enter a name.")
      .trim()
      .min(1, "Enter a name.")
      .max(MAX_CASE_NAME_LENGTH, `Use at most ${MAX_CASE_NAME_LENGTH} characters.`),
    input: jsonObject.default({}).describe("The arguments."),
    requests: z
      .array(caseRequestSchema, "Write a list, in square brackets.")
      .default([])
      .describe("Every request that the tool must make, each with its reply."),
    result: z.unknown().optional().describe("The whole result. Left out, the call only has to succeed."),
    error: z.string("Write it as text.").optional().describe("The call must fail, and its message must hold this."),
  })
  .refine(({ result, error }) => atMostOne(result, error), 'Give "result" or "error", not both.');
/** A call with everything that its provider answers, and what must come of it. */
export type TestCase = z.output<typeof testCaseSchema>;

export const caseListSchema = z
  .array(testCaseSchema, "Write a list, in square brackets.")
  .max(LIMITS.casesPerTool, `A tool has at most ${LIMITS.casesPerTool} cases.`);

/** `NAME.cases.json`. The descriptions are an editor's hover texts. */
export const casesFileSchema = z.strictObject(
  { $schema: z.string().optional(), cases: caseListSchema },
  { error: (issue) => (issue.code === "invalid_type" ? 'Write an object with a list of "cases".' : undefined) },
);

export function casesFileText(cases: TestCase[], $schema?: string): string {
  return `${JSON.stringify({ $schema, cases }, null, 2)}\n`;
}
