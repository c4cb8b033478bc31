import { echoesOf } from "../connections/token-input.ts";
import type { JsonObject } from "../support/json.ts";
import { isDefaultPassword } from "../support/secret-spotting.ts";
import { walkSchema } from "../tools/schema/walk.ts";
import {
  type Description,
  type Input,
  lazily,
  leaveOut,
  listIn,
  objectIn,
  type Operation,
  type Request,
} from "./description.ts";
import { MIN_SECRET_LENGTH, SecretSet } from "./secret-set.ts";
import { isSampleCredential } from "./suggest-connection.ts";

const ELLIPSIS = "…";
const VALUE_KEYWORDS = ["examples", "default", "const", "enum", "pattern"];

/** The secrets of all operations, since one request may quote the credential of another. */
export function collectSecrets({ operations, credentials = [] }: Description): SecretSet {
  const sent = [...credentials, ...operations.flatMap((each) => each.credentials ?? each.pathSecret?.secret ?? [])];
  const secrets = [...new Set(sent)]
    .flatMap(echoesOf)
    .filter(
      (secret) => secret.length >= MIN_SECRET_LENGTH && !isSampleCredential(secret) && !isDefaultPassword(secret),
    );
  const classified = operations.flatMap(({ values = [] }) => values.filter(({ role }) => role !== "plain"));
  return new SecretSet([...secrets, ...classified.map(({ value }) => value)]);
}

/** A value that contains a secret becomes a required argument, so that the request does not silently lose it. */
export function redactOperation(operation: Operation, secrets: SecretSet): Operation {
  if (secrets.isEmpty) return operation;
  const { id, path, summary, description, group } = operation;
  return {
    ...operation,
    id: secrets.replace(id, ""),
    path: secrets.replace(path, "{secret}"),
    summary: secrets.replace(summary, ELLIPSIS),
    description: secrets.replace(description, ELLIPSIS),
    group: secrets.replace(group, ELLIPSIS),
    request: lazily(() => {
      const request = operation.request();
      return "reason" in request
        ? leaveOut(secrets.replace(request.reason, ELLIPSIS))
        : redactRequest(request, secrets);
    }),
  };
}

/** Changes `schema` in place. It is converted JSON Schema, since a source's own may be behind a `$ref`. */
export function redactSchema(schema: JsonObject, secrets: SecretSet): void {
  if (secrets.isEmpty) return;
  walkSchema(schema, (node) => {
    for (const keyword of VALUE_KEYWORDS) if (secrets.isFoundIn(node[keyword])) delete node[keyword];
    if (typeof node.description === "string") node.description = secrets.replace(node.description, ELLIPSIS);
    if (node.required) node.required = listIn(node.required).filter((name) => !secrets.isFoundIn(name));
    for (const properties of [node.properties, node.patternProperties].map(objectIn)) {
      for (const name of Object.keys(properties)) {
        if (secrets.isFoundIn(name.replaceAll("\\", ""))) delete properties[name];
      }
    }
  });
}

function redactRequest(request: Request, secrets: SecretSet): Request {
  if (secrets.isFoundIn(request.query)) leaveOut("Its GraphQL document contains a secret. Make that a $variable.");
  const notes = request.notes.map((note) => secrets.replace(note, ELLIPSIS));
  const inputs = request.inputs.flatMap((input): Input[] => {
    const { name, value, fallback, schema = { type: "string" } } = input;
    if (secrets.isFoundIn(name)) {
      notes.push("A field whose name contains a secret is left out.");
      return [];
    }
    const description = input.description && secrets.replace(input.description, ELLIPSIS);
    if (!secrets.isFoundIn([value, fallback])) return [{ ...input, description }];
    notes.push(`The value of "${name}" may be a secret, and is not kept.`);
    return [{ ...input, description, schema, value: undefined, fallback: undefined, isRequired: true }];
  });
  return { ...request, inputs, notes };
}
