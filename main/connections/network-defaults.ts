import { z } from "zod";
import type { Activity } from "../activity/activity.ts";
import type { Route } from "../egress/policy.ts";
import { registerSecrets } from "../platform/log/secret-registry.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import { mergeProxyLogin, type NetworkSettings, proxyLoginIn, routeFor, tidyNetwork } from "./network.ts";
import { type TokenInput, tokenInputSchema } from "./token-input.ts";

const NAME = "network defaults";

const defaultsSchema = z.object({
  proxy_url: z.string(),
  ca_file: z.string(),
  /** By proxy, since connections stay on one that is no longer the default. */
  logins: z.record(z.string(), tokenInputSchema),
});
type Defaults = z.infer<typeof defaultsSchema>;

/**
 * The proxy and CA that a new connection starts with. Changing them moves no existing connection: together they
 * can read its credentials, so each must be given those again. Only the proxy's password is shared.
 */
export class NetworkDefaults {
  constructor(private readonly parts: { store: Store; changes: Changes; activity: Activity; secrets: NamedSecrets }) {}

  read(): Defaults {
    const defaults = this.parts.secrets.get(NAME, defaultsSchema) ?? { proxy_url: "", ca_file: "", logins: {} };
    registerSecrets(
      NAME,
      Object.values(defaults.logins).map((login) => login.proxy_password),
    );
    return defaults;
  }

  loginFor(proxyUrl: string): TokenInput | null {
    return this.read().logins[proxyUrl] ?? null;
  }

  /** For what belongs to no connection: the model, documentation pages and imports. */
  route(): Route {
    const defaults = this.read();
    return routeFor(defaults, this.loginFor(defaults.proxy_url));
  }

  /** For the same proxy, a user name or password that is empty in `entered` keeps its stored value. */
  set(input: Partial<NetworkSettings>, entered?: TokenInput): void {
    const { store, secrets, changes, activity } = this.parts;
    store.write(() => {
      const network = tidyNetwork(input);
      const merged = mergeProxyLogin(entered, this.loginFor(network.proxy_url));
      const login = network.proxy_url && proxyLoginIn(input.proxy_url, merged);
      if (login) registerSecrets(NAME, [login.proxy_password]);
      secrets.put(NAME, {
        ...network,
        logins: { ...this.read().logins, ...(login && { [network.proxy_url]: login }) },
      });
      activity.recordChange("Changed the default proxy and CA");
    });
    store.noteChangeInMemory();
    changes.announce("connections");
  }
}
