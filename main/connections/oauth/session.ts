import { z } from "zod";
import type { Credential, TokenSource } from "../../egress/policy.ts";
import { RequestError } from "../../egress/request-error.ts";
import type { Transport } from "../../egress/transport.ts";
import { logError } from "../../platform/logger.ts";
import { isJsonObject } from "../../support/json.ts";
import { isDiscovered, needsPerson } from "./options.ts";
import {
  discoveredSchema,
  GrantRefused,
  type OAuthClient,
  requestTokens,
  requestUnattended,
  type Tokens,
  tokensSchema,
  withDiscovered,
} from "./token-request.ts";

/** A token is replaced this long before its end, or half-way through if its life is shorter. */
const RENEW_EARLY_MS = 60_000;

/** What a client proves itself with, and so what a token endpoint gets to see or replay. */
export const OWN_SECRETS = ["client_secret", "private_key"];

export const sessionStateSchema = z.object({
  tokens: tokensSchema.nullable(),
  /** Why the provider last refused. It shows as "Reconnect". */
  problem: z.string().nullable(),
  discovered: discoveredSchema.optional(),
});
export type SessionState = z.infer<typeof sessionStateSchema>;

/** One connection's OAuth tokens. Refresh tokens can be single-use, so there is never more than one renewal under way. */
export class OAuthSession implements TokenSource {
  /** The tokens that a person's latest sign-in gave. A renewal does not change it. */
  lastSignIn: Tokens | undefined;
  #credential: Credential | null = null;
  #renewal: Promise<Credential> | null = null;
  #isStored = true;
  /** Still masked, since a provider may echo the token that it has just turned down. */
  #previousAccess = "";
  #rejectedAccess = "";

  constructor(
    private readonly transport: Transport,
    public client: OAuthClient,
    public state: SessionState,
    private readonly store: (state: SessionState) => void,
  ) {}

  /** For when the connection is saved with the same account. A new client secret may mend what was refused. */
  withClient(client: OAuthClient): this {
    const isRotated = client.secrets.client_secret !== this.client.secrets.client_secret;
    if (isRotated && this.state.tokens) this.state = { ...this.state, problem: null };
    this.client = client;
    return this;
  }

  async current(): Promise<Credential> {
    const { tokens } = this.state;
    if (!this.#renewal && tokens && !(isDue(tokens) && this.#canRenew)) return this.#credentialFor(tokens);
    return this.renew().catch((error: unknown) => {
      // A token that was only due to be replaced still works while the token endpoint is down.
      const isUsable =
        tokens &&
        tokens === this.state.tokens &&
        tokens.access !== this.#rejectedAccess &&
        Date.now() < (tokens.expiresAt ?? Infinity);
      if (!isUsable) throw error;
      logError("Could not renew an OAuth token before its expiry.", error, {
        alias: this.client.settings.account_alias,
      });
      return this.#credentialFor(tokens);
    });
  }

  noteAccepted(credential: Credential): void {
    if (this.state.problem !== null && credential === this.#credential && !this.#canRenew) {
      this.#set({ ...this.state, problem: null });
    }
  }

  async replace(rejected: Credential): Promise<Credential> {
    if (rejected === this.#credential) this.#rejectedAccess = this.state.tokens?.access ?? "";
    const isAlreadyReplaced = this.#renewal !== null || rejected !== this.#credential;
    return isAlreadyReplaced ? this.current() : this.renew();
  }

  renew(): Promise<Credential> {
    return (this.#renewal ??= this.#renewNow().finally(() => (this.#renewal = null)));
  }

  /** Takes the tokens of a person's sign-in. They come after any renewal that is under way, and so outlast it. */
  async signIn(tokens: Tokens, { discovered }: OAuthClient): Promise<void> {
    while (this.#renewal) await this.settled();
    this.lastSignIn = tokens;
    this.#set({ tokens, problem: null, discovered });
  }

  /**
   * The client with its endpoints known. What was discovered stays pinned, so that a server cannot later send the
   * secrets elsewhere. A person's sign-in with no secret of the connection's own may look `afresh`.
   */
  async resolvedClient({ afresh = false } = {}): Promise<OAuthClient> {
    const { client, state } = this;
    if (!isDiscovered(client.settings)) return client;
    const hasSecret = OWN_SECRETS.some((name) => name in client.secrets);
    const pinned = afresh && !hasSecret ? undefined : state.discovered;
    return withDiscovered(client, pinned ?? (await (await import("./discovery.ts")).discover(this.transport, client)));
  }

  async settled(): Promise<void> {
    await this.#renewal?.catch(() => undefined);
  }

  get #canRenew(): boolean {
    return !needsPerson(this.client) || this.state.tokens?.refresh !== undefined;
  }

  async #renewNow(): Promise<Credential> {
    const { tokens: before, problem } = this.state;
    if (!before && !this.#canRenew) throw reconnectError(problem ?? "Nobody has signed in to this connection yet.");
    try {
      const client = await this.resolvedClient();
      const tokens = await this.#request(client, before?.refresh);
      this.#set({ tokens, problem: null, discovered: client.discovered });
      return this.#credentialFor(tokens);
    } catch (error) {
      if (!(error instanceof GrantRefused)) throw error;
      // Replaying a dead refresh token can revoke its successor, so it is dropped. A wrong client secret spares it.
      const tokens = error.isFinal ? null : before;
      if (tokens !== before || error.message !== problem) this.#set({ ...this.state, tokens, problem: error.message });
      throw reconnectError(error.message);
    }
  }

  async #request(client: OAuthClient, refresh_token: string | undefined): Promise<Tokens> {
    if (!needsPerson(client)) return requestUnattended(this.transport, client);
    if (refresh_token === undefined) {
      throw new GrantRefused("The provider turned the token down (HTTP 401), and had given no refresh token.", false);
    }
    const tokens = await requestTokens(this.transport, client, { grant_type: "refresh_token", refresh_token });
    return { ...tokens, refresh: tokens.refresh ?? refresh_token };
  }

  #set(state: SessionState): void {
    if (state.tokens !== this.state.tokens) {
      this.#previousAccess = this.state.tokens?.access ?? "";
      this.#credential = null;
    }
    this.state = state;
    this.#isStored = false;
    this.#storeIfNeeded();
  }

  /** A token is not used until it is stored. One that cannot be is kept, since its predecessor may be spent. */
  #storeIfNeeded(): void {
    if (!this.#isStored) this.store(this.state);
    this.#isStored = true;
  }

  #credentialFor({ access, refresh = "" }: Tokens): Credential {
    this.#storeIfNeeded();
    if (this.#credential) return this.#credential;
    const { discovered } = this.state;
    const { client_secret = "" } = (discovered ? withDiscovered(this.client, discovered) : this.client).secrets;
    return (this.#credential = {
      headers: { authorization: `Bearer ${access}` },
      params: {},
      secrets: [access, refresh, this.#previousAccess, client_secret],
      account: subjectOf(access),
    });
  }
}

function isDue({ obtainedAt, expiresAt }: Tokens): boolean {
  return expiresAt !== undefined && Date.now() >= expiresAt - Math.min(RENEW_EARLY_MS, (expiresAt - obtainedAt) / 2);
}

function reconnectError(cause: string): RequestError {
  return new RequestError("sign-in", `${cause} An administrator must reconnect it in Toolbooth.`);
}

/** Whom a token is for, if it is a JWT. This is only ever shown, so it needs no checking. */
function subjectOf(token: string): string | undefined {
  try {
    const claims: unknown = JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
    return isJsonObject(claims) && typeof claims.sub === "string" ? claims.sub : undefined;
  } catch {
    return undefined;
  }
}
