import { GraphQLError } from "graphql/error";
import { type DocumentNode, Kind, OperationTypeNode, parse, visit } from "graphql/language";
import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { placedArguments } from "../http/place-values.ts";
import type { HttpConfig } from "../http/tool-file.ts";
import type { SchemaFault } from "../schema/check-schema.ts";
import type { GraphQlPlan } from "./operation.ts";

interface Checked {
  plan: GraphQlPlan | null;
  faults: SchemaFault[];
  advice: SchemaFault[];
}

const atQuery = (message: string): SchemaFault => ({ path: ["config", "query"], message });
const rejected = (message: string): Checked => ({ plan: null, faults: [atQuery(message)], advice: [] });
const propertiesOf = (schema: unknown): JsonObject =>
  isJsonObject(schema) && isJsonObject(schema.properties) ? schema.properties : {};

/** Checks a document as far as that can be done without the server's schema. */
export function checkDocument(config: HttpConfig, inputSchema: JsonObject): Checked {
  const { query = "" } = config;
  const document = parseOrExplain(query);
  if (typeof document === "string") return rejected(document);
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  const [operation] = document.definitions.filter((node) => node.kind === Kind.OPERATION_DEFINITION);
  if (!operation || document.definitions.length > fragments.length + 1) {
    return rejected("The document must hold exactly one query or mutation, and any fragments that it uses.");
  }
  if (operation.operation === OperationTypeNode.SUBSCRIPTION) return rejected("A tool cannot subscribe. Use a query.");

  const [used, spread] = [new Set<string>(), new Set<string>()];
  visit(document, {
    Variable: ({ name }) => void used.add(name.value),
    FragmentSpread: ({ name }) => void spread.add(name.value),
  });
  const definitions = operation.variableDefinitions ?? [];
  const declared = definitions.map(({ variable }) => variable.name.value);
  const isNested = "variables" in propertiesOf(inputSchema);
  const holder = isNested ? propertiesOf(inputSchema).variables : inputSchema;
  const pathOfValues = ["input_schema", "properties", ...(isNested ? ["variables", "properties"] : [])];
  const isClosed = isJsonObject(holder) && holder.additionalProperties === false;
  const hasFallback = (name: string): boolean =>
    definitions.some(
      (node) => node.variable.name.value === name && (node.defaultValue ?? node.type.kind !== Kind.NON_NULL_TYPE),
    );
  const placed = [...placedArguments(config)];

  const missingFragments = spread.difference(new Set(fragments.map(({ name }) => name.value)));
  const unsupplied = [...used].filter((name) => isClosed && !(name in propertiesOf(holder)) && !hasFallback(name));
  const unused = Object.keys(propertiesOf(holder)).filter(
    (name) => !used.has(name) && (isNested || !placed.includes(name)),
  );
  const strays = isNested
    ? Object.keys(propertiesOf(inputSchema)).filter((name) => name !== "variables" && !placed.includes(name))
    : [];
  const undeclared = [...used].filter((name) => !declared.includes(name));
  return {
    plan: {
      query,
      isMutation: operation.operation === OperationTypeNode.MUTATION,
      declared,
      undeclared,
      isNested,
      placed,
    },
    faults: [
      ...Array.from(missingFragments, (name) => atQuery(`The document does not define the fragment ${name}.`)),
      ...unsupplied.map((name) =>
        atQuery(`No argument gives $${name}. Add "${name}" under ${pathOfValues.join(".")}.`),
      ),
      ...strays.map((name) => ({
        path: ["input_schema", "properties", name],
        message: `"${name}" would be sent nowhere. Move it under variables.`,
      })),
    ],
    advice: unused.map((name) => ({
      path: [...pathOfValues, name],
      message: `The document has no $${name}, so this is not sent.`,
    })),
  };
}

function parseOrExplain(query: string): DocumentNode | string {
  if (query.trim() === "") return "Give the GraphQL document as config.query.";
  try {
    return parse(query);
  } catch (error) {
    if (!(error instanceof GraphQLError)) return "The document nests too deeply. Flatten it.";
    const [{ line, column } = { line: 1, column: 1 }] = error.locations ?? [];
    return `${error.message} (Line ${line}, column ${column} of the document.)`;
  }
}
