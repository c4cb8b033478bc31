import { z } from "zod";

const text = (what: string): z.ZodString => z.string(`${what} must be text.`);
const schemaObject = (what: string): z.ZodRecord<z.ZodString, z.ZodUnknown> =>
  z.record(z.string(), z.unknown(), `${what} must be a JSON object.`);

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "GRAPHQL"] as const;
export const TIMEOUT_MS = { min: 1000, max: 30_000 };
const TIMEOUT_RULE = `timeout_ms must be a whole number from ${TIMEOUT_MS.min} to ${TIMEOUT_MS.max}.`;

/** The styles of OpenAPI, `commaDelimited` for a list whose commas are encoded, and `json` for JSON text. */
export const STYLES_BY_PLACE = {
  path: ["simple", "label", "matrix", "json"],
  query: ["form", "spaceDelimited", "pipeDelimited", "deepObject", "json"],
  header: ["simple", "json"],
  body: ["form", "commaDelimited", "spaceDelimited", "pipeDelimited", "deepObject", "json"],
  whole_body: [],
} as const;

const parameterSchema = z.strictObject({
  from: text("from")
    .min(1, "Name the argument.")
    .optional()
    .describe("The argument whose value is sent. Give this or value."),
  value: z.json().optional().describe("A fixed value, which the agent neither sees nor changes."),
  in: z.enum(["path", "query", "header", "body", "whole_body"], "in must be path, query, header, body or whole_body."),
  name: text("name")
    .min(1)
    .optional()
    .describe('The name on the wire, if it differs. In a JSON body, "/ticket/comment/body" nests.'),
  style: z.enum([...STYLES_BY_PLACE.path, ...STYLES_BY_PLACE.body], "That is not a style.").optional(),
  explode: z.boolean("explode must be true or false.").optional().describe("Whether a list repeats its name."),
});
export type Parameter = z.infer<typeof parameterSchema>;

const configSchema = z.strictObject(
  {
    endpoint: text("endpoint")
      .trim()
      .default("")
      .describe("The path under the connection's base URL. Each {name} takes an argument."),
    base_url: text("base_url").trim().optional().describe("What endpoint joins. It must lie within the connection's."),
    method: z.preprocess(
      (method) => (typeof method === "string" ? method.trim().toUpperCase() : method),
      z.enum(METHODS, `method must be one of ${METHODS.join(", ")}.`).default("POST"),
    ),
    headers: z
      .record(z.string(), text("A header's value"), "The headers must be a JSON object.")
      .default({})
      .describe("Credentials belong to the connection, not here."),
    timeout_ms: z.int(TIMEOUT_RULE).min(TIMEOUT_MS.min, TIMEOUT_RULE).max(TIMEOUT_MS.max, TIMEOUT_RULE).default(10_000),
    query: text("query").optional().describe("The GraphQL document, for the method GRAPHQL."),
    parameters: z
      .array(parameterSchema, "parameters must be a list.")
      .default([])
      .describe(
        "Places, renames and fixes values. Other arguments go to the query for GET and DELETE, else to the body.",
      ),
    body_type: z.enum(["json", "form", "none"], 'body_type must be "json", "form" or "none".').default("json"),
    result: text("result").trim().optional().describe("A JMESPath expression that picks what the agent gets."),
  },
  { error: (issue) => (issue.code === "invalid_type" ? "Give config, as a JSON object." : undefined) },
);
export type HttpConfig = z.infer<typeof configSchema>;

/** `NAME.tool.json`. The descriptions are the editor's hover texts. */
export const toolFileSchema = z.strictObject(
  {
    $schema: z.string().optional(),
    name: z
      .string("Give the tool a name.")
      .trim()
      .min(1, "Give the tool a name.")
      .max(200, "Use at most 200 characters.")
      .describe("A function name such as find_invoice, or a title from which one is made."),
    title: text("title").optional(),
    description: text("description")
      .trim()
      .max(500, "A description has at most 500 characters.")
      .optional()
      .describe("Tells an agent what the tool does, and when to use it."),
    config: configSchema.refine(
      ({ body_type, parameters }) => body_type !== "none" || !parameters.some((each) => each.in.endsWith("body")),
      { path: ["body_type"], error: 'A parameter goes to the body, so body_type must be "json" or "form".' },
    ),
    input_schema: schemaObject("The input schema").default({}).describe("JSON Schema of the arguments."),
    output_schema: schemaObject("The output schema").nullish().describe("JSON Schema that each result must match."),
  },
  { error: (issue) => (issue.code === "invalid_type" ? "A tool file holds one JSON object." : undefined) },
);
export type ToolFile = z.infer<typeof toolFileSchema>;
