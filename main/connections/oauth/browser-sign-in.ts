import { hash } from "node:crypto";
import type { Transport } from "../../egress/transport.ts";
import { encodeFields } from "../../egress/url.ts";
import { logUnexpectedError } from "../../platform/logger.ts";
import { providerOf } from "../../providers/providers.ts";
import { messageOf, Refusal } from "../../support/refusal.ts";
import { clip } from "../../support/text.ts";
import { newToken } from "../../support/tokens.ts";
import { listenForCallback } from "./callback-server.ts";
import { callbackUrlOf, endpointsOf, scopesOf } from "./options.ts";
import { type OAuthClient, requestTokens, resourceOf, type Tokens } from "./token-request.ts";

interface SignInTerms {
  signal: AbortSignal;
  /** Stores the tokens. The browser is told of success only once this has resolved. */
  keep: (tokens: Tokens) => Promise<void>;
}

export interface PendingSignIn {
  /** The page on which the person signs in. */
  url: string;
  finished: Promise<void>;
}

/** The authorization code grant with PKCE, in the person's own browser (RFC 8252). */
export async function beginBrowserSignIn(
  transport: Transport,
  client: OAuthClient,
  { signal, keep }: SignInTerms,
): Promise<PendingSignIn> {
  const { settings, secrets } = client;
  const { authorize: url } = endpointsOf(settings);
  if (!url) throw new Refusal("invalid", "This connection signs in by itself, with no browser.");
  const callbackUrl = callbackUrlOf(settings);
  const [state, code_verifier, redirect_uri, scope] = [newToken(), newToken(), callbackUrl.href, scopesOf(settings)];

  const redeem = async (answer: URLSearchParams): Promise<void> => {
    const issuer = client.discovered?.issuer;
    if (issuer !== undefined && (answer.get("iss") ?? issuer) !== issuer) {
      throw new Refusal("invalid", "The answer came from another server than the one that was asked.");
    }
    const code = answer.get("code");
    if (!code) {
      const said = [answer.get("error") ?? "no code", answer.get("error_description")].filter(Boolean).join(": ");
      throw new Refusal("invalid", `The provider did not sign you in (${clip(said, 500)}).`);
    }
    const fields = { grant_type: "authorization_code", code, code_verifier, redirect_uri };
    const repeatsScope = providerOf(settings).oauth?.jsonFields !== undefined;
    const tokens = await requestTokens(transport, client, repeatsScope ? { ...fields, scope } : fields).catch(
      (error: unknown) => {
        logUnexpectedError("Could not redeem an OAuth authorization code.", error);
        throw new Refusal("invalid", messageOf(error));
      },
    );
    await keep(tokens);
  };
  const { finished } = await listenForCallback(callbackUrl, state, redeem, signal);

  const query = encodeFields({
    resource: resourceOf(client) || null,
    ...settings.auth_options.params,
    response_type: "code",
    client_id: secrets.client_id ?? "",
    redirect_uri,
    scope: scope || null,
    state,
    code_challenge: hash("sha256", code_verifier, "base64url"),
    code_challenge_method: "S256",
  });
  return { url: `${url.href}${url.search === "" ? "?" : "&"}${query}`, finished };
}
