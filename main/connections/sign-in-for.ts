import type { JsonObject } from "../support/json.ts";
import type { ConnectionInput } from "./connection.ts";
import type { PathSecret } from "./path-secret.ts";

export type Pairs = [name: string, value: string][];

export type SignIn = Pick<ConnectionInput, "auth_type" | "auth_options" | "auth_schema" | "token_input">;

export interface SentSecrets {
  headers: Pairs;
  params: Pairs;
  path?: PathSecret;
}

/** The plainest kind of sign-in that sends exactly these. */
export function signInFor({ headers, params, path }: SentSecrets): SignIn {
  const inPath: Pairs = path ? [["Secret in the path", path.secret]] : [];
  const all = [...inPath, ...headers, ...params];
  if (!all[0]) return { auth_type: "none" };
  if (all.length === 1 && !path) {
    const [name, value] = all[0];
    const [, scheme, token = ""] =
      (name.toLowerCase() === "authorization" && /^(Bearer|Basic) +(\S+)$/.exec(value.trim())) || [];
    const [, username, password = ""] = /^([^:]+):(.*)$/s.exec(Buffer.from(token, "base64").toString()) ?? [];
    if (scheme === "Bearer") return { token_input: { token } };
    if (scheme === "Basic" && username) return { token_input: { username, password } };
    return { token_input: { key: value }, auth_options: { in: headers.length > 0 ? "header" : "query", name } };
  }
  const fieldOf = (pair: Pairs[number]): string => `secret_${all.indexOf(pair) + 1}`;
  const templates = (pairs: Pairs): JsonObject =>
    Object.fromEntries(pairs.map((pair) => [pair[0], `{${fieldOf(pair)}}`]));
  return {
    auth_options: {
      headers: templates(headers),
      params: templates(params),
      ...(path && { path: path.template.replaceAll("{path}", `{${fieldOf(all[0])}}`) }),
    },
    auth_schema: {
      required: all.map(fieldOf),
      properties: Object.fromEntries(all.map((pair) => [fieldOf(pair), { title: pair[0], writeOnly: true }])),
    },
    token_input: Object.fromEntries(all.map((pair) => [fieldOf(pair), pair[1]])),
  };
}
