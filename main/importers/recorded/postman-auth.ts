import type { Pairs } from "../../connections/sign-in-for.ts";
import { basicAuth } from "../../connections/token-input.ts";
import type { JsonObject } from "../../support/json.ts";
import { looksSecret } from "../../support/secret-spotting.ts";
import { objectIn, textIn } from "../description.ts";
import type { Recorded } from "./recorded.ts";

/** What the `auth` of a request, a folder or a collection sends. */
export function credentialsOf(
  auth: JsonObject,
  reveal: (value: unknown) => string,
  notes: string[],
): Recorded["credentials"] {
  const type = textIn(auth.type);
  const { token, accessToken, username, password, key, value, in: place } = getAuthFields(auth);
  const header = (name: string, text: string): Recorded["credentials"] => ({ headers: [[name, text]], params: [] });
  switch (type) {
    case "bearer":
    case "oauth2":
      if (type === "oauth2") notes.push("Its OAuth settings are not imported, only its access token.");
      return header("Authorization", `Bearer ${reveal(token ?? accessToken) || "{{token}}"}`);
    case "basic":
      return header("Authorization", basicAuth(reveal(username) || "{{username}}", reveal(password)).authorization);
    case "apikey": {
      const pair: Pairs[number] = [reveal(key) || "X-API-Key", reveal(value) || "{{key}}"];
      return place === "query" ? { headers: [], params: [pair] } : header(...pair);
    }
    default:
      if (type !== "" && type !== "noauth") notes.push(`Its sign-in, ${type}, is of a kind that cannot be imported.`);
      return { headers: [], params: [] };
  }
}

/** Includes the secrets that are not sent, such as an OAuth client secret, and those of unsupported types. */
export function listAuthSecrets(auth: JsonObject, reveal: (value: unknown) => string): string[] {
  const { headers, params } = credentialsOf(auth, reveal, []);
  const fields = Object.entries(getAuthFields(auth)).filter(([name, value]) => looksSecret(name, reveal(value)));
  return [...[...headers, ...params].map(([, value]) => value), ...fields.map(([, value]) => reveal(value))];
}

function getAuthFields(auth: JsonObject): JsonObject {
  const fields = auth[textIn(auth.type)];
  // Version 2.1 has a list of keys and values where 2.0 has an object.
  if (!Array.isArray(fields)) return objectIn(fields);
  return Object.fromEntries(fields.map(objectIn).map(({ key, value }) => [textIn(key), value]));
}
