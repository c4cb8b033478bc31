import type { Reply } from "../../egress/reply.ts";
import { listErrorMessages } from "../../egress/status-error.ts";
import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { clip } from "../../support/text.ts";
import type { RequestOptions } from "../http/place-values.ts";

/** What Validate found in a document, so that most calls need no parser. */
export interface GraphQlPlan {
  query: string;
  isMutation: boolean;
  declared: string[];
  undeclared: string[];
  /** Whether the values stand under the argument `variables`, or are the arguments themselves. */
  isNested: boolean;
  /** The arguments that the endpoint, the headers or `parameters` take. */
  placed: string[];
}

const ACCEPT = "application/graphql-response+json, application/json;q=0.9";

export async function graphQlRequest(
  { query, declared, undeclared, isNested, placed }: GraphQlPlan,
  input: JsonObject,
  buildRequest: (placedArguments: JsonObject) => RequestOptions,
): Promise<RequestOptions> {
  const only = (names: string[], values: unknown): JsonObject =>
    Object.fromEntries(Object.entries(isJsonObject(values) ? values : {}).filter(([name]) => names.includes(name)));
  const values = isNested ? input.variables : input;
  const document =
    undeclared.length > 0
      ? (await import("./literals.ts")).withLiterals(query, undeclared, only(undeclared, values))
      : query;
  const { path, params, headers } = buildRequest(only(placed, input));
  const hasAccept = Object.keys(headers).some((name) => name.toLowerCase() === "accept");
  const data = { query: document, variables: declared.length > 0 ? only(declared, values) : undefined };
  return { method: "POST", path, params, headers: hasAccept ? headers : { ...headers, accept: ACCEPT }, data };
}

/** In GraphQL, a 2xx does not mean success. Gives the error text, or null if this reply is a success. */
export function failureIn(
  { isMutation }: GraphQlPlan,
  { status, data: body }: Reply,
  pickFields: ((body: unknown) => unknown) | null,
): string | null {
  const { data, errors } = isJsonObject(body) ? body : ({} as JsonObject);
  const hasErrors = errors !== undefined && errors !== null && !(Array.isArray(errors) && errors.length === 0);
  if (!hasErrors && isJsonObject(data)) return null;
  // With errors and no `data` at all, the server did not begin to run it.
  const mayHaveRun = isMutation && !(hasErrors && data === undefined);
  const lines = [
    hasErrors
      ? "The GraphQL server reported errors."
      : `The server answered HTTP ${status}, but not with a GraphQL result.`,
    ...(mayHaveRun ? ["The mutation may have taken effect, in whole or in part. Check before trying again."] : []),
  ];
  if (!pickFields) lines.push(hasErrors ? JSON.stringify({ errors, data }) : clip(JSON.stringify(body), 2048));
  else if (hasErrors)
    lines.push(JSON.stringify({ errors: listErrorMessages(errors), data: pickPartialData(data, pickFields) }));
  return lines.join("\n");
}

function pickPartialData(data: unknown, pickFields: (body: unknown) => unknown): unknown {
  try {
    return isJsonObject(data) ? pickFields({ data }) : undefined;
  } catch {
    // Partial data need not fit the expression, and the errors say more.
    return undefined;
  }
}
