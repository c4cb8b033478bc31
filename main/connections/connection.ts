import { z } from "zod";
import { providerOf } from "../providers/providers.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { refuseField } from "../support/refusal.ts";
import { sealedRecordSchema } from "../vault/sealed-table.ts";
import { authSettingsSchema, authTypeImpliedBy, authTypeSchema, tidyAuth } from "./auth.ts";
import { tidyProviderAndUrl } from "./base-url.ts";
import { commandInputSchema, tidyCommand } from "./command.ts";
import { networkInputSchema, PROXY_LOGIN_FIELDS, tidyNetwork } from "./network.ts";
import { checkOwnPolicy, ownPolicySchema } from "./own-policy.ts";
import { tokenInputSchema } from "./token-input.ts";

const jsonObject = z.record(z.string(), z.unknown(), "Write an object, in curly brackets.");

/** A connection as the form and `connection.json` give it. */
export const connectionInputSchema = z.strictObject({
  provider: z.string().trim().toLowerCase().min(1).max(60).default("custom"),
  account_alias: z.string("Enter a name.").trim().min(1, "Enter a name.").max(80, "Use at most 80 characters."),
  production: z.boolean().default(false),
  base_url: z.string("Enter the API's address.").max(2000, "Use at most 2000 characters.").default(""),
  ...commandInputSchema.shape,
  auth_type: z.string().toLowerCase().pipe(authTypeSchema).optional(),
  auth_options: jsonObject.nullish(),
  auth_schema: jsonObject.nullish(),
  /** Left out to keep the stored secrets. */
  token_input: tokenInputSchema.optional(),
  /** Left out of a new connection, each is the app's default. */
  ...networkInputSchema.shape,
  policy: ownPolicySchema.default({}),
  tool_prefix: z
    .string()
    .trim()
    .regex(/^[\w-]{0,32}$/, "Use at most 32 letters, digits, _ or -.")
    .default(""),
  log_bodies: z.boolean().default(true),
});
export type ConnectionInput = z.output<typeof connectionInputSchema>;

const settingsSchema = z
  .object({
    provider: z.string(),
    account_alias: z.string(),
    production: z.boolean(),
    /** Empty for a command. */
    base_url: z.url().or(z.literal("")),
    command: z.string().default(""),
    args: z.array(z.string()).default([]),
    proxy_url: z.string().default(""),
    ca_file: z.string().default(""),
    policy: ownPolicySchema.default({}),
    tool_prefix: z.string(),
    log_bodies: z.boolean(),
  })
  .and(authSettingsSchema);
/** Everything about a connection that is not secret. */
export type ConnectionSettings = z.infer<typeof settingsSchema>;

export const connectionSchema = sealedRecordSchema.extend({
  /** The name by which folders and commands know the connection. */
  key: z.string(),
  settings: settingsSchema,
  /** `token_input` or `env`, encrypted for this connection and origin. Null until it has been entered again. */
  secret: z.base64().nullable(),
});
export type Connection = z.infer<typeof connectionSchema>;

export function settingsFrom(input: ConnectionInput): ConnectionSettings {
  const { account_alias, production, policy, tool_prefix, log_bodies } = input;
  const place = tidyProviderAndUrl(input.provider, input.base_url, input.command);
  const command = tidyCommand(input, place.provider);
  const auth = tidyAuth(input, place);
  if (command.command !== "" && auth.auth_type !== "none")
    refuseField("auth_type", "A command takes its secrets in env.");
  checkOwnPolicy(providerOf(place), policy);
  return {
    account_alias,
    production,
    ...place,
    ...command,
    ...auth,
    ...tidyNetwork(input),
    policy,
    tool_prefix,
    log_bodies,
  };
}

/** The input that makes some changes, and keeps the rest. */
export function amended(settings: ConnectionSettings, changes: Partial<ConnectionInput>): ConnectionInput {
  const namesSecrets = Object.keys(changes.token_input ?? {}).some((name) => !PROXY_LOGIN_FIELDS.includes(name));
  // The values of a custom sign-in can have any names, so they imply nothing.
  const implied = namesSecrets && settings.auth_type !== "custom" ? authTypeImpliedBy(changes) : settings.auth_type;
  const auth_type = changes.auth_type ?? (changes.command ? "none" : implied);
  const dropped = {
    ...(auth_type !== settings.auth_type && { auth_options: null, auth_schema: null }),
    ...(changes.command && { base_url: "" }),
    ...(changes.base_url && { command: "", args: [] }),
  };
  return parseOrRefuse(connectionInputSchema, { ...settings, ...dropped, ...changes, auth_type });
}
