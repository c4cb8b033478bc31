import { isJsonObject, type JsonObject, nestsDeeperThan, pathOfInexactNumber } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { messageOf } from "../../support/refusal.ts";
import { readTypedJson } from "../../support/typed-json.ts";
import { locate, locateAdvice } from "../json-findings.ts";
import { functionNameFor } from "../names.ts";
import { checkSchema, type SchemaFault } from "../schema/check-schema.ts";
import { pointerToPath } from "../schema/check-value.ts";
import { walkSchema } from "../schema/walk.ts";
import type { Definition } from "../tool.ts";
import type { Home, Validation } from "../tool-kind.ts";
import { adviseOnFile, describeEndpoint } from "./advice.ts";
import { checkConfig } from "./check-config.ts";
import { secretsInFile } from "./file-secrets.ts";
import { type ToolFile, toolFileSchema } from "./tool-file.ts";

/** Until these are objects, the form cannot show the file and nobody can tell whether it holds a secret. */
const MUST_BE_OBJECTS = ["", "config", "config.headers", "input_schema", "output_schema"];

/** Everything that Validate says about an HTTP or GraphQL tool. */
export async function checkFile(source: string, home: Home | undefined): Promise<Validation> {
  const json = readTypedJson(source);
  const nothing = { advice: [], definition: null, build: null };
  if (json.fault)
    return { ...nothing, problems: [json.fault], whyNotSaved: `Line ${json.fault.line}: ${json.fault.message}` };

  if (nestsDeeperThan(json.value, 2 * LIMITS.argumentLevels)) {
    const message = "This nests too deeply.";
    return { ...nothing, problems: locate([{ path: [], message }], json), whyNotSaved: message };
  }

  const secrets = secretsInFile(source, json.value);
  const { data: file, error } = toolFileSchema.safeParse(json.value);
  if (!file || secrets.length > 0) {
    const faults = (error?.issues ?? []).map((issue) => {
      const [unknownKey] = issue.code === "unrecognized_keys" ? issue.keys : [];
      const path = issue.path.map(String);
      return unknownKey
        ? { path: [...path, unknownKey], message: `There is no field "${unknownKey}" here.` }
        : { path, message: issue.message };
    });
    const [blocking] = [...secrets, ...faults.filter(({ path }) => MUST_BE_OBJECTS.includes(path.join(".")))];
    return { ...nothing, problems: locate([...secrets, ...faults], json), whyNotSaved: blocking?.message };
  }

  const { config, output_schema } = file;
  const inputSchema = closed(file.input_schema);
  const within = (field: string, faults: SchemaFault[]): SchemaFault[] =>
    faults.map(({ path, message }) => ({ path: [field, ...path], message }));
  const schemaFaults = within("input_schema", checkSchema(inputSchema, "open input"));
  const graphql =
    config.method === "GRAPHQL"
      ? (await import("../graphql/check-document.ts")).checkDocument(config, inputSchema)
      : null;
  const faults = [
    ...schemaFaults,
    ...(output_schema ? within("output_schema", checkSchema(output_schema, "output")) : []),
    ...checkConfig(config, inputSchema, home),
    ...inexactNumbers(file),
    ...(graphql?.faults ??
      (config.query ? [{ path: ["config", "query"], message: "Only the method GRAPHQL has a query." }] : [])),
    ...(await pickFaults(config.result)),
  ];

  const definition = definitionOf(file, inputSchema, graphql ? !graphql.plan?.isMutation : config.method === "GET");
  const advice = schemaFaults.length > 0 ? [] : adviseOnFile(config, definition, home);
  const program = { config: JSON.stringify(config), ...(graphql && { graphql: JSON.stringify(graphql.plan) }) };
  return {
    problems: locate(faults, json),
    advice: locateAdvice([...advice, ...(graphql?.advice ?? [])], source, json),
    paths: locate(describeEndpoint(config, home), json),
    definition,
    build: faults.length === 0 ? { definition, program } : null,
  };
}

function definitionOf(file: ToolFile, inputSchema: JsonObject, readOnly: boolean): Definition {
  const name = functionNameFor(file.name);
  const title = file.title ?? (name === file.name ? undefined : file.name);
  const description = file.description || title || name;
  return { name, title, description, inputSchema, outputSchema: file.output_schema ?? undefined, readOnly };
}

/** An agent can send only what the schema lists, unless the schema says otherwise. */
function closed(schema: JsonObject): JsonObject {
  const close = (object: JsonObject): JsonObject => ({
    ...object,
    additionalProperties: object.additionalProperties ?? false,
  });
  const { properties } = schema;
  const variables = isJsonObject(properties) ? properties.variables : undefined;
  const hasVariables = isJsonObject(properties) && isJsonObject(variables) && "properties" in variables;
  return close({
    type: "object",
    ...schema,
    ...(hasVariables && { properties: { ...properties, variables: close(variables) } }),
  });
}

/** Fixed values and defaults are sent, so they must have kept their digits. A schema's bounds need not. */
function inexactNumbers({ config, input_schema }: ToolFile): SchemaFault[] {
  const faults: SchemaFault[] = [];
  const check = (path: string[], value: unknown): void => {
    const rest = pathOfInexactNumber(value);
    const message = "This number is too large to be exact, and would be sent changed. Write it as a string, in quotes.";
    if (rest) faults.push({ path: [...path, ...rest], message });
  };
  for (const [index, { value }] of config.parameters.entries())
    check(["config", "parameters", `${index}`, "value"], value);
  walkSchema(input_schema, (node, pointer) =>
    check(["input_schema", ...pointerToPath(pointer), "default"], node.default),
  );
  return faults;
}

async function pickFaults(expression: string | undefined): Promise<SchemaFault[]> {
  try {
    if (expression) (await import("@jmespath-community/jmespath")).compile(expression);
    return [];
  } catch (error) {
    const message = `This is not JMESPath (${messageOf(error)}). Try "items[].{id: id, name: name}".`;
    return [{ path: ["config", "result"], message }];
  }
}
