import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "safe-stable-stringify";
import type { Transport } from "../../egress/transport.ts";
import type { Store } from "../../store/store.ts";
import type { Changes } from "../../support/changes.ts";
import type { NamedSecrets } from "../../vault/named-secrets.ts";
import type { Account } from "../connections.ts";
import { recipientsOf } from "../secrets.ts";
import { needsPerson, scopesOf } from "./options.ts";
import { OAuthSession, OWN_SECRETS, type SessionState, sessionStateSchema } from "./session.ts";
import { type OAuthClient, registerOAuthSecrets, withDiscovered } from "./token-request.ts";

const SIGNED_OUT: SessionState = { tokens: null, problem: null };

/** The saved connection that unsaved values would change. */
export interface Edited {
  connectionId: string;
  /** False in a process that does not own the sign-in, whose refresh token may be single-use. */
  lendsSignIn: boolean;
}

interface Parts {
  store: Store;
  changes: Changes;
  secrets: NamedSecrets;
  transport: Transport;
  /** The connection's client as it is now, if it still has one. */
  clientOf: (connectionId: string) => OAuthClient | null;
  reportProblem: (connectionId: string, problem: string) => void;
}

/**
 * The OAuth sessions of all connections. Tokens are stored apart from their connection, so that a refresh is no
 * change to it and ends no approval.
 */
export class OAuthSessions {
  readonly #sessions = new Map<string, { account: string; session: OAuthSession }>();

  constructor(private readonly parts: Parts) {}

  /** The session of a saved connection. Every call for one account shares it, whichever version it started under. */
  of(connectionId: string, client: OAuthClient): OAuthSession {
    const account = accountOf(client);
    const known = this.#sessions.get(connectionId);
    if (known?.account === account) return known.session.withClient(client);
    const store = (next: SessionState): void => this.#store(connectionId, account, next);
    const state = this.parts.secrets.get(nameOf(connectionId), sessionStateSchema, account) ?? SIGNED_OUT;
    const { client_secret } = (state.discovered ? withDiscovered(client, state.discovered) : client).secrets;
    registerOAuthSecrets(client, [state.tokens?.access, state.tokens?.refresh, client_secret]);
    const session = new OAuthSession(this.parts.transport, client, state, store);
    this.#sessions.set(connectionId, { account, session });
    return session;
  }

  /**
   * A session for testing a form. It borrows a person's sign-in if that fits, keeps to what was pinned for the stored
   * secret, and stores nothing of its own.
   */
  ofUnsaved(client: OAuthClient, edited?: Edited): OAuthSession {
    const saved = edited && this.parts.clientOf(edited.connectionId);
    const borrows = saved && edited.lendsSignIn && needsPerson(client) && accountOf(saved) === accountOf(client);
    if (borrows && isDeepStrictEqual(saved.secrets, client.secrets)) return this.of(edited.connectionId, saved);
    const problem = borrows ? "A new client secret can be tried only once it is saved." : null;
    const discovered = saved ? this.#inheritedPin(edited.connectionId, saved, client) : undefined;
    return new OAuthSession(this.parts.transport, client, { tokens: null, problem, discovered }, () => undefined);
  }

  /** Destroys a connection's tokens, unless they are for the account that it has now. */
  dropOutdated(connectionId: string, before: OAuthClient | null): void {
    if (before === null || this.#isCurrent(connectionId, accountOf(before))) return;
    const { secrets, clientOf } = this.parts;
    const after = clientOf(connectionId);
    const discovered = after && this.#inheritedPin(connectionId, before, after);
    if (discovered) secrets.put(nameOf(connectionId), { ...SIGNED_OUT, discovered }, accountOf(after));
    else secrets.delete(nameOf(connectionId));
    // After the transaction, which may yet be rolled back.
    queueMicrotask(() => {
      const known = this.#sessions.get(connectionId);
      if (known && !this.#isCurrent(connectionId, known.account)) this.#sessions.delete(connectionId);
    });
  }

  /** Lets renewals that are under way store their tokens. */
  async close(): Promise<void> {
    await Promise.all(this.#sessions.values().map(({ session }) => session.settled()));
  }

  /** Discovered endpoints follow a stored secret into new settings, so that no server gets to name others for it. */
  #inheritedPin(connectionId: string, saved: OAuthClient, next: OAuthClient): SessionState["discovered"] {
    const keepsSecret = OWN_SECRETS.some((name) => name in next.secrets && next.secrets[name] === saved.secrets[name]);
    if (!keepsSecret || !isDeepStrictEqual(recipientsOf(saved.settings), recipientsOf(next.settings))) return undefined;
    return this.parts.secrets.get(nameOf(connectionId), sessionStateSchema, accountOf(saved))?.discovered;
  }

  #isCurrent(connectionId: string, account: string): boolean {
    const client = this.parts.clientOf(connectionId);
    return client !== null && accountOf(client) === account;
  }

  #store(connectionId: string, account: string, state: SessionState): void {
    const { store, secrets, changes, reportProblem } = this.parts;
    store.write(() => {
      // A call may outlive the account that it started under, and must not overwrite the tokens of the next.
      if (!this.#isCurrent(connectionId, account)) return;
      secrets.put(nameOf(connectionId), state, account);
      if (state.problem) reportProblem(connectionId, state.problem);
    });
    changes.announce("sign-ins");
  }
}

/** The tokens of a saved connection, and the secret of a client that was registered for it. */
export function listStoredOAuthSecrets(
  store: NamedSecrets,
  connectionId: string,
  { settings, secrets }: Account,
): (string | undefined)[] {
  if (settings.auth_type !== "oauth2") return [];
  const state = store.get(nameOf(connectionId), sessionStateSchema, accountOf({ settings, secrets }));
  return [state?.tokens?.access, state?.tokens?.refresh, state?.discovered?.registration.client_secret];
}

function nameOf(connectionId: string): string {
  return `oauth ${connectionId}`;
}

/** Differs whenever tokens must not carry over. A person's sign-in outlives a new client secret or callback port. */
function accountOf(client: Pick<OAuthClient, "settings" | "secrets">): string {
  const { subject, audience, key_id, params = {} } = client.settings.auth_options;
  const options = [scopesOf(client.settings), subject, audience, key_id, params];
  const { client_id, client_secret, private_key } = client.secrets;
  const identity = needsPerson(client) ? [client_id] : [client_id, client_secret, private_key];
  return hash("sha256", stringify([recipientsOf(client.settings), options, identity]));
}
