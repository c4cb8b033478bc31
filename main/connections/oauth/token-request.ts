import { createPrivateKey, randomUUID } from "node:crypto";
import { z } from "zod";
import { HEADER_VALUE } from "../../egress/headers.ts";
import { Masker } from "../../egress/masking.ts";
import { networkError } from "../../egress/network-error.ts";
import { type Credential, NO_CREDENTIAL, type Route } from "../../egress/policy.ts";
import { RequestError } from "../../egress/request-error.ts";
import type { Transport } from "../../egress/transport.ts";
import { encodeFields } from "../../egress/url.ts";
import { registerSecrets } from "../../platform/log/secret-registry.ts";
import { errorFrom } from "../../providers/provider.ts";
import { providerOf } from "../../providers/providers.ts";
import { LIMITS } from "../../support/limits.ts";
import { FORM_TYPE, JSON_TYPE } from "../../support/media-types.ts";
import { readWithin } from "../../support/read-stream.ts";
import { basicAuth, type TokenInput } from "../token-input.ts";
import {
  algorithmFor,
  endpointsOf,
  type OAuthOptions,
  oauthOptionsSchema,
  type OAuthSettings,
  scopesOf,
} from "./options.ts";

/** Salesforce allows no longer. */
const ASSERTION_LIFETIME = "3m";

/** An OAuth client, as one version of a connection describes it. */
export interface OAuthClient {
  settings: OAuthSettings;
  secrets: TokenInput;
  route: Route;
  discovered?: Discovered;
}

/** Where an MCP server said to sign in, and the client that Toolbooth registered there. */
export const discoveredSchema = z.object({
  issuer: z.string(),
  resource: z.string(),
  options: oauthOptionsSchema.omit({ grant: true }),
  registration: z.record(z.string(), z.string()),
});
export type Discovered = z.infer<typeof discoveredSchema>;

/** The connection's own values win over those that were discovered. */
export function withDiscovered(client: OAuthClient, discovered: Discovered): OAuthClient {
  const { settings, secrets } = client;
  const stated = Object.entries(settings.auth_options).filter(([, value]) => value !== undefined);
  const auth_options = { ...discovered.options, ...(Object.fromEntries(stated) as OAuthOptions) };
  return {
    ...client,
    discovered,
    settings: { ...settings, auth_options },
    secrets: { ...discovered.registration, ...secrets },
  };
}

/** An MCP server's tokens are asked for by its name (RFC 8707), so that no other server accepts them. */
export function resourceOf({ settings, discovered }: OAuthClient): string {
  return settings.provider === "mcp" ? (discovered?.resource ?? settings.base_url) : "";
}

export const tokensSchema = z.object({
  access: z.string(),
  refresh: z.string().optional(),
  obtainedAt: z.number(),
  /** Absent where the provider does not say, and only a 401 tells. */
  expiresAt: z.number().optional(),
});
export type Tokens = z.infer<typeof tokensSchema>;

/** The token endpoint said no. Any other failure may pass by itself. */
export class GrantRefused extends RequestError {
  constructor(
    message: string,
    /** The grant itself has ended, and asking again cannot help. */
    readonly isFinal: boolean,
  ) {
    super("sign-in", message);
  }
}

/** Lenient where vendors stray from the standard: numbers as text, nulls, and no `token_type`. */
const replySchema = z.looseObject({
  access_token: z.string().min(1).regex(HEADER_VALUE),
  refresh_token: z.string().nullish(),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

const readOAuthError = errorFrom("error", "error_description", "status", "message");

/** Gets tokens with no person present: by client credentials, or with a signed assertion. */
export async function requestUnattended(transport: Transport, client: OAuthClient): Promise<Tokens> {
  const { grant, subject, params } = client.settings.auth_options;
  const fields = { ...params, scope: scopesOf(client.settings) };
  if (grant === "client_credentials") return requestTokens(transport, client, { ...fields, grant_type: grant });
  const assertion = await signAssertion(client, subject);
  return requestTokens(transport, client, {
    ...fields,
    grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
    assertion,
  });
}

/** Empty fields are left out. Rejects with a `RequestError` that holds no secret. */
export async function requestTokens(
  transport: Transport,
  client: OAuthClient,
  grantFields: Record<string, string>,
): Promise<Tokens> {
  const { settings, secrets } = client;
  const { oauth } = providerOf(settings);
  const { fields: clientFields, credential } = await authenticate(client);
  const fields = Object.fromEntries(
    Object.entries({ resource: resourceOf(client), ...grantFields, ...clientFields }).filter(([, value]) => value),
  );
  const obtainedAt = Date.now();
  registerOAuthSecrets(client, [secrets.client_secret, ...credential.secrets]);
  const { status, text } = await post(transport, client, fields, credential);

  const body = parseBody(text);
  const reply = replySchema.safeParse(body).data;
  if (status >= 300 || !reply) {
    const { assertion, client_assertion, code, code_verifier, refresh_token } = fields;
    const sent = [assertion, client_assertion, code, code_verifier, refresh_token, secrets.client_secret];
    const masker = new Masker([...sent.filter((secret) => secret !== undefined), ...credential.secrets]);
    throw failureOf(status, masker.mask(readOAuthError(body)), endpointsOf(settings).token.host);
  }
  const origin = oauth?.originField && URL.parse(String(reply[oauth.originField]))?.origin;
  if (origin && origin !== settings.base_url) {
    const remedy = "Sign in to that one, or change the connection's address.";
    throw new GrantRefused(
      `The sign-in is for ${origin}, but the connection is to ${settings.base_url}. ${remedy}`,
      true,
    );
  }
  const { access_token: access, refresh_token, expires_in } = reply;
  const tokens = {
    access,
    refresh: refresh_token || undefined,
    obtainedAt,
    expiresAt: expires_in && obtainedAt + expires_in * 1000,
  };
  registerOAuthSecrets(client, [tokens.access, tokens.refresh]);
  return tokens;
}

/** Masks `secrets` in the application log. */
export function registerOAuthSecrets({ settings }: OAuthClient, secrets: (string | undefined)[]): void {
  registerSecrets(`oauth ${settings.account_alias} ${settings.base_url}`, secrets);
}

async function authenticate(client: OAuthClient): Promise<{ fields: Record<string, string>; credential: Credential }> {
  const { client_id = "", client_secret = "" } = client.secrets;
  const { grant, client_auth } = client.settings.auth_options;
  const { oauth } = providerOf(client.settings);
  const signsClient = grant === "jwt_bearer" && oauth?.jwt?.signsClientToo;
  const style = client_auth ?? (signsClient ? "private_key_jwt" : (oauth?.clientAuth ?? "basic"));
  if (style === "private_key_jwt") {
    const client_assertion_type = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
    const client_assertion = await signAssertion(client);
    return { fields: { client_id, client_assertion_type, client_assertion }, credential: NO_CREDENTIAL };
  }
  if (style === "body" || client_secret === "")
    return { fields: { client_id, client_secret }, credential: NO_CREDENTIAL };
  const { authorization, echoes } = basicAuth(encodeURIComponent(client_id), encodeURIComponent(client_secret));
  return { fields: {}, credential: { headers: { authorization }, params: {}, secrets: echoes } };
}

async function signAssertion({ settings, secrets }: OAuthClient, subject?: string): Promise<string> {
  const { SignJWT } = await import("jose/jwt/sign");
  const { client_id = "", private_key = "" } = secrets;
  const { audience, key_id } = settings.auth_options;
  const usualAudience = providerOf(settings).oauth?.jwt?.audienceFor(new URL(settings.base_url));
  const key = createPrivateKey(private_key);
  return new SignJWT({ iss: client_id, sub: subject ?? client_id, jti: randomUUID() })
    .setProtectedHeader({ alg: algorithmFor(key) ?? "", typ: "JWT", kid: key_id })
    .setAudience(audience ?? usualAudience ?? endpointsOf(settings).token.href)
    .setIssuedAt()
    .setExpirationTime(ASSERTION_LIFETIME)
    .sign(key);
}

async function post(
  transport: Transport,
  { settings, route }: OAuthClient,
  fields: Record<string, string>,
  credential: Credential,
): Promise<{ status: number; text: string }> {
  const { token: url } = endpointsOf(settings);
  const { oauth } = providerOf(settings);
  // The vendor's other token endpoints, such as Zendesk Chat's, take the standard's form.
  const jsonFields = oauth && url.pathname.startsWith(oauth.tokenPath) ? oauth.jsonFields : undefined;
  const type = jsonFields ? JSON_TYPE : FORM_TYPE;
  const body = jsonFields ? JSON.stringify({ ...jsonFields, ...fields }) : encodeFields(fields);
  const headers = { accept: JSON_TYPE, "content-type": type };
  const signal = AbortSignal.timeout(LIMITS.tokenRequestMs);
  try {
    // If a kept-alive socket died under this request, nobody could tell whether a single-use token was spent.
    const terms = { credential, route, signal, freshSocket: true };
    const reply = await transport.send({ method: "POST", url, headers, body }, terms);
    const bytes = await readWithin(reply.body, (size) => size <= LIMITS.replyBytes);
    reply.body.destroy();
    return { status: reply.status, text: new TextDecoder().decode(bytes ?? undefined) };
  } catch (error) {
    throw networkError(error, url.host, signal.aborted);
  }
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function failureOf(status: number, said: string, host: string): RequestError {
  const detail = `(HTTP ${status}${said && `: ${said}`})`;
  if (status >= 500 || status === 429 || status === 408) {
    return new RequestError("network", `${host} could not issue a token just now ${detail}. Try again later.`);
  }
  return new GrantRefused(`${host} gave no token ${detail}.`, /invalid_grant|BAD_REFRESH_TOKEN/i.test(said));
}
