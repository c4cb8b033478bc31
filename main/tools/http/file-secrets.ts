import { isJsonObject } from "../../support/json.ts";
import { looksSecret, mentionsSecret, pathHoldsSecret } from "../../support/secret-spotting.ts";
import type { SchemaFault } from "../schema/check-schema.ts";
import { endpointOf } from "./endpoint.ts";

const WHERE_SECRETS_BELONG =
  "looks like a secret. It belongs in the connection's sign-in (token_input in connection.json), where it is encrypted.";

const SCHEMA_FIELDS = ["input_schema", "output_schema"];
/** In a schema, only these hold a value of the property that they describe. */
const VALUE_KEYWORDS = ["default", "const"];
const LOGIN_IN_ADDRESS = /^(?:https?:\/\/|[\w+]+:\/\/[^/?#:]*:)[^/?#]*@/i;

/** Reads all of a file, whatever its shape, since a draft with other problems must not store a secret either. */
export function secretsInFile(source: string, file: unknown): SchemaFault[] {
  const faults = secretsAt([], "", file);
  // A comment, or the middle of a text such as a GraphQL document.
  const isElsewhere = faults.length === 0 && mentionsSecret(source);
  return isElsewhere ? [{ path: [], message: `Something in a comment or a text ${WHERE_SECRETS_BELONG}` }] : faults;
}

/** `name` is what the value would be sent as. */
function secretsAt(path: string[], name: string, value: unknown): SchemaFault[] {
  if (typeof value === "string") {
    const subjects = looksSecret(name, value) ? [`"${name || path.at(-1)}"`] : secretsInAddress(value.trim());
    return subjects.map((subject) => ({ path, message: `${subject} ${WHERE_SECRETS_BELONG}` }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => secretsAt([...path, `${index}`], name, item));
  if (!isJsonObject(value)) return [];
  const isSchema = SCHEMA_FIELDS.includes(path[0] ?? "") && !path.some((key) => VALUE_KEYWORDS.includes(key));
  const nameOf = (key: string): string => {
    if (isSchema) return VALUE_KEYWORDS.includes(key) ? (path.at(-1) ?? "") : "";
    // As in an entry of `parameters`, whose name may be a path into the body.
    const label = key === "value" ? (value.name ?? value.key) : undefined;
    return typeof label === "string" ? label.slice(label.lastIndexOf("/") + 1) : key;
  };
  return Object.entries(value).flatMap(([key, child]) => secretsAt([...path, key], nameOf(key), child));
}

function secretsInAddress(text: string): string[] {
  // A sentence that mentions a query is no address.
  const { path, query } = endpointOf({ endpoint: /^[^\s?]*\?|^[^\s]*\//.test(text) ? text : "" });
  return [
    ...(LOGIN_IN_ADDRESS.test(text) ? ["The address's password"] : []),
    ...(pathHoldsSecret(path) ? ["A part of the path"] : []),
    ...query.filter((pair) => looksSecret(...pair)).map(([name]) => `"${name}"`),
  ];
}
