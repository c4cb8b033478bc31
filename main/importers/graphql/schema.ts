import {
  buildASTSchema,
  buildClientSchema,
  GraphQLError,
  type GraphQLField,
  type GraphQLInputType,
  type GraphQLSchema,
  type IntrospectionQuery,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
  isRequiredArgument,
  isRequiredInputField,
  parse,
  print,
} from "graphql";
import type { JsonObject } from "../../support/json.ts";
import { messageOf, Refusal } from "../../support/refusal.ts";
import { clip, counted } from "../../support/text.ts";
import { type Description, type Input, lazily, type Operation, type Request } from "../description.ts";
import { SchemaReader } from "../schema/schema-reader.ts";
import { scalarSchemaOf } from "./scalars.ts";
import { selectionOf } from "./selection.ts";
import { withWholeTypes } from "./whole-types.ts";

/** Makes an operation of each field of `Query` and `Mutation`, from SDL or the result of an introspection. */
export function readGraphQl(source: string | JsonObject): Description {
  const schema = build(source);
  const inputTypes = new Map<string, JsonObject>();
  const operationsOf = (kind: "query" | "mutation"): Operation[] =>
    Object.values((kind === "query" ? schema.getQueryType() : schema.getMutationType())?.getFields() ?? {}).map(
      (field) => ({
        id: field.name,
        method: kind.toUpperCase(),
        // The base URL is the endpoint itself.
        servers: [""],
        path: "",
        summary: field.deprecationReason ? `Deprecated: ${field.deprecationReason}` : "",
        description: field.description ?? `The GraphQL ${kind} ${field.name}.`,
        group: "",
        signIn: null,
        request: lazily(() => requestOf(kind, field, schema, inputTypes)),
      }),
    );
  const subscriptions = Object.keys(schema.getSubscriptionType()?.getFields() ?? {});
  return {
    format: "GraphQL",
    title: "",
    operations: [...operationsOf("query"), ...operationsOf("mutation")],
    schemas: new SchemaReader(),
    notes:
      subscriptions.length > 0
        ? [
            `${counted(subscriptions.length, "subscription")} left out, since a tool cannot subscribe: ${clip(subscriptions.join(", "), 500)}.`,
          ]
        : [],
  };
}

function build(source: string | JsonObject): GraphQLSchema {
  try {
    // Servers' own directives, such as those of a federation, are often used without being declared.
    return typeof source === "string"
      ? buildASTSchema(withWholeTypes(parse(source, { noLocation: true })), { assumeValid: true })
      : buildClientSchema(source as unknown as IntrospectionQuery, { assumeValid: true });
  } catch (error) {
    const line = error instanceof GraphQLError ? error.locations?.[0]?.line : undefined;
    throw new Refusal(
      "invalid",
      `${line ? `Line ${line}: ` : ""}This is not a valid GraphQL schema. ${clip(messageOf(error), 300)}`,
    );
  }
}

function requestOf(
  kind: string,
  field: GraphQLField,
  schema: GraphQLSchema,
  inputTypes: Map<string, JsonObject>,
): Request {
  const inParentheses = (items: string[]): string => (items.length > 0 ? `(${items.join(", ")})` : "");
  // A variable that is not given leaves the argument at the server's default.
  const variables = field.args.map(
    (each) => `$${each.name}: ${String(each.type).replace(/!$/, isRequiredArgument(each) ? "!" : "")}`,
  );
  const passed = field.args.map(({ name }) => `${name}: $${name}`);
  const { text, isPartial } = selectionOf(field.type, schema);
  return {
    method: "GRAPHQL",
    bodyType: "none",
    query: print(
      parse(`${kind} ${field.name}${inParentheses(variables)} { ${field.name}${inParentheses(passed)} ${text} }`),
    ),
    inputs: field.args.map((each): Input => ({
      in: "variable",
      name: each.name,
      schema: schemaOf(each.type, inputTypes),
      description: each.description ?? undefined,
      isRequired: isRequiredArgument(each),
    })),
    notes: isPartial
      ? ["Its document selects only the nearer fields, and none that needs arguments or is deprecated."]
      : [],
  };
}

/** Input types may refer to each other, so each is made once and kept in `known`. */
function schemaOf(type: GraphQLInputType, known: Map<string, JsonObject>): JsonObject {
  if (isNonNullType(type)) return schemaOf(type.ofType, known);
  if (isListType(type)) return { type: "array", items: schemaOf(type.ofType, known) };
  if (isEnumType(type)) return { type: "string", enum: type.getValues().map(({ name }) => name) };
  if (!isInputObjectType(type)) return scalarSchemaOf(type.name);
  let schema = known.get(type.name);
  if (!schema) {
    const fields = Object.values(type.getFields());
    const required = fields.filter(isRequiredInputField).map(({ name }) => name);
    schema = {
      type: "object",
      required,
      additionalProperties: false,
      ...(type.isOneOf && { minProperties: 1, maxProperties: 1 }),
    };
    known.set(type.name, schema);
    schema.properties = Object.fromEntries(
      // Null is how a mutation clears a field.
      fields.map((field) => [
        field.name,
        { allOf: [schemaOf(field.type, known)], description: field.description, nullable: !isNonNullType(field.type) },
      ]),
    );
  }
  return schema;
}
