import { Masker } from "../egress/masking.ts";
import { mapStrings } from "../support/json.ts";
import { isDefaultPassword } from "../support/secret-spotting.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import type { Connection } from "./connection.ts";
import type { Account, Connections } from "./connections.ts";
import type { NetworkDefaults } from "./network-defaults.ts";
import { listStoredOAuthSecrets } from "./oauth/sessions.ts";
import { storedSecretsOf } from "./stored-secrets.ts";

interface Dependencies {
  connections: Connections;
  networkDefaults: NetworkDefaults;
  secrets: NamedSecrets;
  getModelKey: () => string | null;
}

export interface SecretMatch {
  /** Says whose secret it is, as a noun phrase for an error message. */
  owner: string;
  /** The offset of the secret in the text. */
  index: number;
}

/** Every secret in the vault, for keeping it out of text. It matches those of 8 or more characters, as `Masker` does. */
export class VaultSecrets {
  readonly #accounts = new WeakMap<Connection, Account | null>();
  #matcher = new SecretMatcher(new Map());

  constructor(private readonly dependencies: Dependencies) {}

  /** Returns the same instance for as long as the secrets stay the same. */
  getMatcher(): SecretMatcher {
    this.#matcher = this.#matcher.withSecrets(this.#listOwnersBySecret());
    return this.#matcher;
  }

  /** Also matches the secrets of `account`, which is about to be saved. */
  getMatcherIncluding(account: Account): SecretMatcher {
    const added = storedSecretsOf(account).map((secret) => [secret, describeOwner(account)] as const);
    return this.getMatcher().withSecrets(new Map([...added, ...this.#listOwnersBySecret()]));
  }

  #listOwnersBySecret(): Map<string, string> {
    const { connections, networkDefaults, secrets, getModelKey } = this.dependencies;
    const owners = new Map<string, string>();
    const add = (owner: string, values: (string | null | undefined)[]): void => {
      for (const value of values) if (value) owners.set(value, owner);
    };
    for (const connection of connections.all()) {
      if (!this.#accounts.has(connection)) this.#accounts.set(connection, connections.accountOf(connection));
      const account = this.#accounts.get(connection);
      if (!account) continue;
      add(describeOwner(account), [
        ...storedSecretsOf(account),
        ...listStoredOAuthSecrets(secrets, connection.id, account),
      ]);
    }
    for (const login of Object.values(networkDefaults.read().logins)) add("a proxy's password", [login.proxy_password]);
    add("the model's API key", [getModelKey()]);
    return owners;
  }
}

/** Finds and masks a fixed set of secrets. */
export class SecretMatcher {
  /** Longest secret first, so that one that contains another is masked whole. */
  readonly #maskers: Map<string, Masker>;

  /** `previous` supplies the maskers that it has already built, which is slow for a long token. */
  constructor(
    private readonly owners: ReadonlyMap<string, string>,
    previous?: SecretMatcher,
  ) {
    const secrets = [...owners.keys()].filter((secret) => !isDefaultPassword(secret));
    this.#maskers = new Map(
      secrets
        .toSorted((a, b) => b.length - a.length)
        .map((secret) => [secret, (previous && previous.#maskers.get(secret)) ?? new Masker([secret])]),
    );
  }

  get secrets(): string[] {
    return [...this.#maskers.keys()];
  }

  withSecrets(owners: ReadonlyMap<string, string>): SecretMatcher {
    const isSame =
      owners.size === this.owners.size &&
      owners.entries().every(([secret, owner]) => this.owners.get(secret) === owner);
    return isSame ? this : new SecretMatcher(owners, this);
  }

  find(text: string): SecretMatch | undefined {
    for (const [secret, masker] of this.#maskers) {
      const masked = masker.mask(text);
      if (masked === text) continue;
      let index = 0;
      while (masked[index] === text[index]) index += 1;
      return { owner: this.owners.get(secret) ?? "", index };
    }
    return undefined;
  }

  mask(text: string): string {
    return this.#maskers.values().reduce((masked, masker) => masker.mask(masked), text);
  }

  /** Masks the strings and keys of a JSON value, except those that match `exempt`. */
  maskJson<Value extends object>(value: Value, exempt?: RegExp): Value {
    if (!this.find(JSON.stringify(value))) return value;
    return mapStrings(value, (text) => (exempt?.test(text) ? text : this.mask(text)));
  }
}

function describeOwner({ settings }: Account): string {
  return `a secret of the connection "${settings.account_alias}"`;
}
