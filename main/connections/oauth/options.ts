import { createPrivateKey, type KeyObject } from "node:crypto";
import { z } from "zod";
import { providerOf } from "../../providers/providers.ts";
import { portSchema } from "../../store/settings.ts";
import type { JsonObject } from "../../support/json.ts";
import { parseOrRefuse } from "../../support/parse.ts";
import { DEFAULT_CALLBACK_PORT } from "../../support/ports.ts";
import { refuseField } from "../../support/refusal.ts";
import { parsePasted, parseSecureUrl } from "../base-url.ts";
import type { ConnectionSettings } from "../connection.ts";
import { pastedToken, secretText, type TokenInput } from "../token-input.ts";

/** Fields of the protocol itself, which `params` must not replace. */
const PROTOCOL_FIELDS =
  /^(?:client_|code|grant_type$|redirect_uri$|response_(?:type|mode)$|state$|scope$|assertion$|refresh_token$)/;

const grantSchema = z.enum(
  ["authorization_code", "client_credentials", "jwt_bearer"],
  "Use authorization_code, client_credentials or jwt_bearer.",
);
export type Grant = z.infer<typeof grantSchema>;

const text = z.string("Write the value as text.").trim().max(2000).optional();

export const oauthOptionsSchema = z.strictObject({
  grant: grantSchema,
  /** Built-in providers know their own. */
  authorization_url: text,
  token_url: text,
  scopes: z.array(z.string()).optional(),
  client_auth: z.enum(["basic", "body", "private_key_jwt"], "Use basic, body or private_key_jwt.").optional(),
  callback_port: portSchema.optional(),
  /** Of a JWT. */
  subject: text,
  audience: text,
  key_id: text,
  /** Added to the first request of the grant, such as `access_type` or `audience`. */
  params: z
    .record(z.string(), z.string("Write each value as text.").max(2000), "Write an object.")
    .refine(
      (params) => !Object.keys(params).some((name) => PROTOCOL_FIELDS.test(name)),
      "OAuth sets that field itself.",
    )
    .optional(),
});
export type OAuthOptions = z.infer<typeof oauthOptionsSchema>;
export type OAuthSettings = Extract<ConnectionSettings, { auth_type: "oauth2" }>;

type Place = Pick<ConnectionSettings, "provider" | "base_url">;

/** Keeps only what was stated, so that a provider's own endpoints follow the base URL. */
export function tidyOAuthOptions(typed: JsonObject, place: Place, secrets: TokenInput = {}): OAuthOptions {
  const { title, signIn, oauth, unusableGrants } = providerOf(place);
  const offered = signIn.flatMap((method) => method.grant ?? []);
  const stated = Object.fromEntries(Object.entries(typed).filter(([, value]) => value !== "" && value !== undefined));
  const isUnattended = secrets.client_secret && !stated.authorization_url && offered.includes("client_credentials");
  stated.grant ??=
    (secrets.private_key && "jwt_bearer") || (isUnattended ? "client_credentials" : "authorization_code");
  // The built-in vendors' pages show commas between scopes. Some other APIs want them sent.
  if (typeof stated.scopes === "string") stated.scopes = stated.scopes.split(oauth ? /[\s,]+/ : /\s+/).filter(Boolean);
  const options = parseOrRefuse(oauthOptionsSchema, stated, "auth_options");

  const { grant, subject } = options;
  if (oauth && options.scopes?.length === 0) refuseField("auth_options.scopes", "Name a scope, or leave scopes out.");
  if (!offered.includes(grant)) {
    refuseField("auth_options.grant", unusableGrants?.[grant] ?? `${title} has the grants ${offered.join(" and ")}.`);
  }
  if (grant === "jwt_bearer" && oauth && !subject) refuseField("auth_options.subject", "Enter the user's name.");
  if (oauth?.signInHostExample && !options.scopes?.length) {
    refuseField("auth_options.scopes", `Copy the scope from ${title}'s application.`);
  }
  if (isDiscovered({ ...place, auth_options: options })) return options;
  const { token, authorize } = endpointsOf({ ...place, auth_options: options });
  if (options.token_url) options.token_url = token.href;
  if (options.authorization_url && authorize) options.authorization_url = authorize.href;
  return options;
}

/** An MCP server says itself where to sign in, unless the connection does. */
export function isDiscovered({
  provider,
  auth_options,
}: Pick<Place, "provider"> & { auth_options: Partial<OAuthOptions> }): boolean {
  return provider === "mcp" && !auth_options.token_url;
}

export function tokenUrlOf(settings: OAuthSettings): string {
  return isDiscovered(settings) ? "wherever the server says" : endpointsOf(settings).token.href;
}

/** `authorize` is absent unless the grant needs a browser. */
export function endpointsOf(settings: Place & { auth_options: OAuthOptions }): { token: URL; authorize?: URL } {
  const { oauth, title } = providerOf(settings);
  const { grant, token_url, authorization_url } = settings.auth_options;
  const baseUrl = new URL(settings.base_url);
  const parse = (name: string, typed = "", usualPath?: string, from = baseUrl): URL => {
    const field = `auth_options.${name}`;
    if (usualPath === undefined) return withoutHash(parseSecureUrl(typed, field, "https://login.example.com/oauth/…"));
    const usual = new URL(usualPath, from);
    const url =
      typed === "" ? usual : parseSecureUrl(typed.startsWith("/") ? usual.origin + typed : typed, field, usual.href);
    const example = oauth?.signInHostExample;
    const isVendors = oauth?.signInHosts?.test(url.host) || (example === undefined && url.origin === usual.origin);
    if (!isVendors) refuseField(field, `Enter where ${title} signs in, such as ${example ?? usual.host}.`);
    // People paste the host alone, or a link to its console.
    return /^\/(?:$|ui\/)/.test(url.pathname) ? new URL(usual.pathname, url) : withoutHash(url);
  };
  const token = parse("token_url", token_url, oauth?.tokenPath);
  if (grant !== "authorization_code") return { token };
  return { token, authorize: parse("authorization_url", authorization_url, oauth?.authorizePath, token) };
}

/** A path for each authorization server, so that a code from one cannot be passed off as another's. */
export function callbackUrlOf(settings: Place & { auth_options: Partial<OAuthOptions> }): URL {
  const { id, oauth } = providerOf(settings);
  const { token_url = "", callback_port = DEFAULT_CALLBACK_PORT } = settings.auth_options;
  const known = parsePasted(id === "mcp" ? settings.base_url : token_url);
  const server = oauth ? id : (known?.hostname.replaceAll(/[^\w.-]/g, "") ?? id);
  return new URL(`http://${oauth?.callbackHost ?? "127.0.0.1"}:${callback_port}/oauth/${server}`);
}

export function needsPerson({ settings }: { settings: OAuthSettings }): boolean {
  return settings.auth_options.grant === "authorization_code";
}

export function scopesOf(settings: OAuthSettings): string {
  const { grant, scopes } = settings.auth_options;
  return (scopes ?? providerOf(settings).signIn.find((method) => method.grant === grant)?.scopes ?? []).join(" ");
}

export function needsPrivateKey({ auth_options: { grant, client_auth } }: OAuthSettings): boolean {
  return grant === "jwt_bearer" || client_auth === "private_key_jwt";
}

export function checkOAuthSecrets(settings: OAuthSettings, entered: TokenInput): TokenInput {
  const { grant } = settings.auth_options;
  const mayRegister = isDiscovered(settings) && needsPerson({ settings }) && !entered.client_secret;
  const needsKey = needsPrivateKey(settings);
  const clientSecret = pastedToken("client secret");
  const schema = z.strictObject({
    client_id: mayRegister ? pastedToken("client ID").optional() : pastedToken("client ID"),
    client_secret: grant === "client_credentials" && !needsKey ? clientSecret : clientSecret.optional(),
    ...(needsKey && { private_key: secretText("private key") }),
  });
  const given = Object.fromEntries(Object.entries(entered).filter(([, value]) => value.trim() !== ""));
  const secrets = parseOrRefuse(schema, given, "token_input") as TokenInput;
  if (secrets.private_key === undefined) return secrets;
  return { ...secrets, private_key: readPrivateKey(secrets.private_key).export({ type: "pkcs8", format: "pem" }) };
}

export function algorithmFor({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): string | undefined {
  if (asymmetricKeyType === "rsa" && (asymmetricKeyDetails?.modulusLength ?? 0) >= 2048) return "RS256";
  return asymmetricKeyDetails?.namedCurve === "prime256v1" ? "ES256" : undefined;
}

/** On its way through a variable, a JSON file or a one-line field, a key's line breaks become `\n` or spaces. */
function readPrivateKey(pasted: string): KeyObject {
  const [, label, base64 = ""] = /-----BEGIN ((?:RSA |EC )?PRIVATE KEY)-----([^-]*)-----END/.exec(pasted) ?? [];
  try {
    const body = base64.replaceAll(/\\[nr]|\s/g, "");
    const key = createPrivateKey(`-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`);
    if (algorithmFor(key)) return key;
  } catch {
    // One message covers every way in which a key can be unusable.
  }
  const remedy = "Paste a private key in PEM form, with no passphrase: RSA of 2048 bits or more, or P-256.";
  return refuseField("token_input.private_key", remedy);
}

function withoutHash(url: URL): URL {
  return Object.assign(url, { hash: "" });
}
