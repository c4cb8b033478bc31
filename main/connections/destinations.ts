import type { Activity } from "../activity/activity.ts";
import type { Destination, Route } from "../egress/policy.ts";
import type { Transport } from "../egress/transport.ts";
import { providerOf } from "../providers/providers.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { Refusal } from "../support/refusal.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import { credentialFor } from "./auth.ts";
import type { Connection, ConnectionSettings } from "./connection.ts";
import type { Account, Connections } from "./connections.ts";
import { proxyLoginIn, routeFor } from "./network.ts";
import type { NetworkDefaults } from "./network-defaults.ts";
import type { OAuthSession } from "./oauth/session.ts";
import { type Edited, OAuthSessions } from "./oauth/sessions.ts";
import type { OAuthClient } from "./oauth/token-request.ts";
import { policyFor } from "./own-policy.ts";

interface Parts {
  store: Store;
  changes: Changes;
  activity: Activity;
  connections: Connections;
  networkDefaults: NetworkDefaults;
  secrets: NamedSecrets;
  transport: Transport;
}

/** Whose the credential is, where it says so itself. */
export async function accountNameOf({ tokens, credential }: Destination): Promise<string | undefined> {
  return ((await tokens?.current()) ?? credential).account;
}

/** Has the connection's policy, and only the names of its credential's fields, which a tool may not use. */
export function createOfflineDestination(settings: ConnectionSettings): Destination {
  const credential = { ...credentialFor(settings, {}), secrets: [] };
  return { ...getRequestRules(settings), route: { proxyUrl: "", ca: "" }, credential };
}

function getRequestRules(settings: ConnectionSettings): Pick<Destination, "baseUrl" | "policy"> {
  // A command has no address, and no request can be sent to this one.
  const baseUrl = new URL(settings.base_url || "about:blank");
  return { baseUrl, policy: policyFor(providerOf(settings), settings.policy) };
}

/** Turns connections into what the policy client needs: an address, a policy, a route and a credential. */
export class Destinations {
  readonly #sessions: OAuthSessions;
  #known = new WeakMap<Connection, Destination>();
  #generation = -1;

  constructor(private readonly parts: Parts) {
    const { connections, activity } = parts;
    this.#sessions = new OAuthSessions({
      ...parts,
      clientOf: (id) => this.#clientOf(connections.find(id)),
      reportProblem: (id, problem) =>
        activity.recordAlert(`Needs reconnecting. ${problem}`, { connection: connections.get(id) }),
    });
  }

  /** For the connection as it is now, so that a stale copy cannot bring back an old credential. */
  of({ id }: Pick<Connection, "id">): Destination {
    const { store, connections } = this.parts;
    const connection = connections.get(id);
    if (this.#generation !== store.generation) [this.#known, this.#generation] = [new WeakMap(), store.generation];
    let destination = this.#known.get(connection);
    if (!destination) {
      const account = connections.accountOf(connection);
      if (!account) throw new Refusal("locked", "This connection needs its settings checked and saved again.");
      destination = this.#destinationFor(account, (client) => this.#sessions.of(connection.id, client));
      this.#known.set(connection, destination);
    }
    return destination;
  }

  /** Where a form's values would lead. */
  ofUnsaved(account: Account, edited?: Edited): Destination {
    return this.#destinationFor(account, (client) => this.#sessions.ofUnsaved(client, edited));
  }

  /** Null unless the connection uses OAuth and has its secrets. */
  sessionOf({ id }: Pick<Connection, "id">): OAuthSession | null {
    const client = this.#clientOf(this.parts.connections.find(id));
    return client && this.#sessions.of(id, client);
  }

  dropOutdatedTokens(before: Connection): void {
    this.#sessions.dropOutdated(before.id, this.#clientOf(before));
  }

  close(): Promise<void> {
    return this.#sessions.close();
  }

  #destinationFor(account: Account, sessionFor: (client: OAuthClient) => OAuthSession): Destination {
    const { settings, secrets } = account;
    const route = this.#routeFor(account);
    return {
      ...getRequestRules(settings),
      route,
      credential: credentialFor(settings, secrets),
      tokens: settings.auth_type === "oauth2" ? sessionFor({ settings, secrets, route }) : undefined,
    };
  }

  #clientOf(connection: Connection | undefined): OAuthClient | null {
    if (connection?.settings.auth_type !== "oauth2") return null;
    const account = this.parts.connections.accountOf(connection);
    return account && { settings: connection.settings, secrets: account.secrets, route: this.#routeFor(account) };
  }

  #routeFor({ settings, secrets }: Account): Route {
    return routeFor(settings, proxyLoginIn("", secrets) ?? this.parts.networkDefaults.loginFor(settings.proxy_url));
  }
}
