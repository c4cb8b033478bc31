import {
  type ArgumentNode,
  type DocumentNode,
  Kind,
  type ObjectFieldNode,
  OperationTypeNode,
  parse,
  print,
  separateOperations,
  type TypeNode,
  visit,
} from "graphql";
import type { JsonObject } from "../../support/json.ts";
import { looksSecret } from "../../support/secret-spotting.ts";
import { type Input, leaveOut } from "../description.ts";
import { schemaLike } from "../recorded/examples.ts";
import { scalarSchemaOf } from "./scalars.ts";

export interface RecordedDocument {
  name: string;
  isMutation: boolean;
  query: string;
  inputs: Input[];
  /** The variables that stand where the document had a secret. */
  secretNames: string[];
}

/** The GraphQL document that a request sends, or null if the text is none. It stays fixed, and only its variables are inputs. */
export function readDocument(text: string, operationName: string, values: JsonObject): RecordedDocument | null {
  let whole: DocumentNode;
  try {
    whole = parse(text, { noLocation: true });
  } catch {
    return null;
  }
  const documents = separateOperations(whole);
  const document = Object.hasOwn(documents, operationName) ? documents[operationName] : whole;
  const [operation] = document?.definitions.filter((node) => node.kind === Kind.OPERATION_DEFINITION) ?? [];
  if (!document || !operation) return null;
  if (text.includes('"{{')) leaveOut("Its GraphQL document holds a {{variable}} with no value. Make that a $variable.");
  const declared = (operation.variableDefinitions ?? []).map(({ variable: { name }, type, defaultValue }): Input => ({
    in: "variable",
    name: name.value,
    schema: schemaOf(type, Object.hasOwn(values, name.value) ? values[name.value] : undefined),
    isRequired: type.kind === Kind.NON_NULL_TYPE && !defaultValue,
  }));
  const { query, secretNames } = withoutSecrets(
    document,
    declared.map(({ name }) => name),
  );
  return {
    name: operation.name?.value ?? "",
    isMutation: operation.operation === OperationTypeNode.MUTATION,
    query,
    inputs: [
      ...declared,
      ...secretNames.map((name): Input => ({ in: "variable", name, schema: { type: "string" }, isRequired: true })),
    ],
    secretNames,
  };
}

/** Puts a variable in the place of each secret. It stays undeclared, since its type on the server is not known. */
function withoutSecrets(document: DocumentNode, taken: string[]): Pick<RecordedDocument, "query" | "secretNames"> {
  const secretNames: string[] = [];
  const replace = (node: ArgumentNode | ObjectFieldNode): typeof node | undefined => {
    if (node.value.kind !== Kind.STRING || !looksSecret(node.name.value, node.value.value)) return undefined;
    let name = node.name.value;
    while (taken.includes(name) || secretNames.includes(name)) name += "_";
    secretNames.push(name);
    return { ...node, value: { kind: Kind.VARIABLE, name: { kind: Kind.NAME, value: name } } };
  };
  return { query: print(visit(document, { Argument: replace, ObjectField: replace })), secretNames };
}

/** With no schema at hand, only the example tells what an input type holds. */
function schemaOf(type: TypeNode, example: unknown): JsonObject {
  if (type.kind === Kind.NON_NULL_TYPE) return schemaOf(type.type, example);
  if (type.kind === Kind.LIST_TYPE) return { type: "array", items: schemaOf(type.type, [example].flat()[0]) };
  const named = scalarSchemaOf(type.name.value);
  return "description" in named ? { ...named, ...schemaLike(example) } : { ...schemaLike(example), ...named };
}
