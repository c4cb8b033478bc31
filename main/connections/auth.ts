import { z } from "zod";
import { HEADER_NAME, isTransportHeader } from "../egress/headers.ts";
import { type Credential, NO_CREDENTIAL } from "../egress/policy.ts";
import { providerOf } from "../providers/providers.ts";
import type { JsonObject } from "../support/json.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { refuseField } from "../support/refusal.ts";
import { isPlainText } from "../support/secret-spotting.ts";
import type { ConnectionSettings } from "./connection.ts";
import {
  checkCustomAuth,
  checkCustomValues,
  customCredential,
  customFieldsOf,
  customOptionsSchema,
} from "./custom-auth.ts";
import { checkOAuthSecrets, needsPrivateKey, oauthOptionsSchema, tidyOAuthOptions } from "./oauth/options.ts";
import { basicAuth, echoesOf, pastedToken, secretOfLogin, secretText, type TokenInput } from "./token-input.ts";

export const authTypeSchema = z.enum(
  ["none", "bearer", "api_key", "basic_auth", "oauth2", "custom"],
  "Use none, bearer, api_key, basic_auth, oauth2 or custom.",
);
export type AuthType = z.infer<typeof authTypeSchema>;

const apiKeyOptionsSchema = z
  .strictObject({
    in: z.enum(["header", "query"], 'Use "header" or "query".').default("header"),
    name: z.string().trim().min(1, "Enter the name under which the key is sent.").max(200).default("X-API-Key"),
  })
  .refine((options) => options.in === "query" || (HEADER_NAME.test(options.name) && !isTransportHeader(options.name)), {
    path: ["name"],
    error: "A key cannot be sent in a header of that name.",
  });

/** How a connection signs in, short of the secrets. */
export const authSettingsSchema = z.discriminatedUnion("auth_type", [
  z.object({ auth_type: z.literal(["none", "bearer", "basic_auth"]), auth_options: z.null() }),
  z.object({ auth_type: z.literal("api_key"), auth_options: apiKeyOptionsSchema }),
  z.object({ auth_type: z.literal("oauth2"), auth_options: oauthOptionsSchema }),
  z.object({
    auth_type: z.literal("custom"),
    auth_options: customOptionsSchema,
    auth_schema: z.record(z.string(), z.unknown()).nullable(),
  }),
]);
type AuthSettings = z.infer<typeof authSettingsSchema>;

interface AuthInput {
  auth_type?: AuthType;
  auth_options?: JsonObject | null;
  auth_schema?: JsonObject | null;
  token_input?: TokenInput;
}

const SECRETS = {
  none: z.strictObject({}),
  bearer: z.strictObject({ token: pastedToken("token").overwrite((token) => token.replace(/^Bearer\s+/i, "")) }),
  api_key: z.strictObject({ key: pastedToken("key") }),
  basic_auth: z.strictObject({
    username: secretText("user name")
      .trim()
      .min(1, "Enter the user name.")
      .regex(/^[^:]*$/, "Enter a user name without a colon."),
    password: secretText("password").default(""),
  }),
};

export function authTypeImpliedBy({ token_input = {}, auth_options, auth_schema }: AuthInput): AuthType {
  if (auth_schema || auth_options?.headers || auth_options?.path) return "custom";
  if ("client_id" in token_input || auth_options?.grant) return "oauth2";
  if (auth_options?.params) return "custom";
  if ("token" in token_input) return "bearer";
  if ("key" in token_input) return "api_key";
  return "username" in token_input || "password" in token_input ? "basic_auth" : "none";
}

export function tidyAuth(input: AuthInput, place: Pick<ConnectionSettings, "provider" | "base_url">): AuthSettings {
  const { title, signIn } = providerOf(place);
  const auth_type = input.auth_type ?? authTypeImpliedBy(input);
  const offered = new Set(signIn.map((method) => method.auth_type));
  if (!offered.has(auth_type)) refuseField("auth_type", `${title} signs in with ${[...offered].join(" or ")}.`);
  if (input.auth_schema && auth_type !== "custom")
    refuseField("auth_schema", "Only the auth_type custom has a schema.");
  const parse = <T>(schema: z.ZodType<T>): T => parseOrRefuse(schema, input.auth_options ?? {}, "auth_options");
  switch (auth_type) {
    case "api_key":
      return { auth_type, auth_options: parse(apiKeyOptionsSchema) };
    case "oauth2":
      return { auth_type, auth_options: tidyOAuthOptions(input.auth_options ?? {}, place, input.token_input) };
    case "custom": {
      const [auth_options, auth_schema] = [parse(customOptionsSchema), input.auth_schema ?? null];
      checkCustomAuth(auth_options, auth_schema);
      return { auth_type, auth_options, auth_schema };
    }
    default:
      parse(z.strictObject({}));
      return { auth_type, auth_options: null };
  }
}

/** The names that `token_input` can have under `settings`, apart from the proxy's login. */
export function listSecretNames(settings: ConnectionSettings): string[] {
  if (settings.auth_type === "oauth2")
    return ["client_id", "client_secret", ...(needsPrivateKey(settings) ? ["private_key"] : [])];
  if (settings.auth_type === "custom")
    return customFieldsOf(settings.auth_options, settings.auth_schema).map(({ name }) => name);
  return Object.keys(SECRETS[settings.auth_type].shape);
}

export function checkTokenInput(settings: ConnectionSettings, entered: TokenInput): TokenInput {
  if (settings.auth_type === "oauth2") return checkOAuthSecrets(settings, entered);
  if (settings.auth_type === "custom") return checkCustomValues(settings.auth_options, settings.auth_schema, entered);
  const secrets = parseOrRefuse<TokenInput>(SECRETS[settings.auth_type], entered, "token_input");
  const { tidyUsername } = providerOf(settings);
  return secrets.username && tidyUsername ? { ...secrets, username: tidyUsername(secrets.username) } : secrets;
}

/** OAuth has no standing credential: its tokens come from a `TokenSource`. */
export function credentialFor(settings: AuthSettings, secrets: TokenInput): Credential {
  const { token = "", key = "", username = "", password = "" } = secrets;
  switch (settings.auth_type) {
    case "none":
    case "oauth2":
      return NO_CREDENTIAL;
    case "bearer":
      return { headers: { authorization: `Bearer ${token}` }, params: {}, secrets: [token] };
    case "api_key": {
      const { in: place, name } = settings.auth_options;
      const echoes = echoesOf(key);
      if (place === "query") return { headers: {}, params: { [name]: key }, secrets: echoes };
      return { headers: { [name.toLowerCase()]: key }, params: {}, secrets: echoes };
    }
    case "basic_auth": {
      const { authorization, echoes } = basicAuth(username, password);
      const secret = secretOfLogin(username, password);
      const account = secret === username || looksGenerated(username) ? undefined : username;
      return { headers: { authorization }, params: {}, secrets: [secret, ...echoes], account };
    }
    case "custom":
      return customCredential(settings.auth_options, settings.auth_schema, secrets);
  }
}

/** Such a user name may be a key and is not shown. It may as well be an id that replies need, so it is not masked. */
function looksGenerated(username: string): boolean {
  return /^[\w.+/=-]{16,}$/.test(username) && !isPlainText(username);
}
