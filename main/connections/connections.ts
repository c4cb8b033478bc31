import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Activity } from "../activity/activity.ts";
import { registerSecrets } from "../platform/log/secret-registry.ts";
import { Refusal, refuseField } from "../support/refusal.ts";
import { slug } from "../support/text.ts";
import { SealedTable, type SealedTableParts } from "../vault/sealed-table.ts";
import {
  amended,
  type Connection,
  type ConnectionInput,
  connectionSchema,
  type ConnectionSettings,
  settingsFrom,
} from "./connection.ts";
import type { NetworkDefaults } from "./network-defaults.ts";
import { mergeSecrets, secretsFor } from "./secrets.ts";
import { storedSecretsOf } from "./stored-secrets.ts";
import { type TokenInput, tokenInputSchema } from "./token-input.ts";

/** A connection's settings with their secrets, saved or not. */
export interface Account {
  settings: ConnectionSettings;
  secrets: TokenInput;
}

interface Parts extends SealedTableParts {
  activity: Activity;
  networkDefaults: NetworkDefaults;
  /** What depends on a connection. Each runs inside the change's transaction, and can refuse it. */
  dependents: {
    checkPrefix: (connection: Connection) => void;
    removeAllOf: (connectionId: string) => void;
    dropOutdatedTokens: (before: Connection) => void;
  };
}

/** The accounts that tools act on, and their secrets. */
export class Connections {
  readonly #table: SealedTable<Connection>;

  constructor(private readonly parts: Parts) {
    this.#table = new SealedTable(parts, {
      table: "connections",
      noun: "connection",
      schema: connectionSchema,
      nameOf: ({ settings }) => settings.account_alias,
      disarm: (connection) => ({ ...connection, secret: null }),
    });
  }

  all(): Connection[] {
    return this.#table.all();
  }

  find(id: string): Connection | undefined {
    return this.#table.find(id);
  }

  get(id: string, version?: number): Connection {
    return this.#table.get(id, version);
  }

  findByKey(key: string): Connection | undefined {
    return this.all().find((connection) => connection.key.toLowerCase() === key.toLowerCase());
  }

  getByKey(key: string): Connection {
    const connection = this.findByKey(key);
    if (connection) return connection;
    const keys = this.all().map((known) => known.key);
    throw new Refusal("missing", `No connection has the key "${key}". The keys are: ${keys.join(", ") || "none yet"}.`);
  }

  create(input: ConnectionInput, key?: string): Connection {
    return this.parts.store.write(() => {
      const account = this.accountFrom(input);
      const identity = { id: randomUUID(), version: 0, key: key ?? this.#freeKeyFor(input.account_alias) };
      return this.#save(identity, account, "Added the connection");
    });
  }

  /** Returns the connection as it was if the input changes nothing. */
  update(id: string, version: number, input: ConnectionInput): Connection {
    return this.parts.store.write(() => {
      const current = this.get(id, version);
      const { settings, secrets } = this.accountFrom(input, current);
      const before: Record<string, unknown> = { ...current.settings, credentials: this.#storedSecrets(current) };
      const changed = Object.entries({ ...settings, credentials: secrets })
        .filter(([name, value]) => !isDeepStrictEqual(value, before[name]))
        .map(([name]) => name);
      if (changed.length === 0) return current;
      const saved = this.#save(current, { settings, secrets }, `Changed ${changed.join(", ")}`);
      this.parts.dependents.dropOutdatedTokens(current);
      return saved;
    });
  }

  /** Changes some fields, and keeps the rest. */
  amend(id: string, version: number, changes: Partial<ConnectionInput>): Connection {
    return this.update(id, version, amended(this.get(id, version).settings, changes));
  }

  delete(id: string, version: number): void {
    const { store, dependents, activity } = this.parts;
    store.write(() => {
      const connection = this.get(id, version);
      dependents.removeAllOf(id);
      this.#table.delete(id);
      dependents.dropOutdatedTokens(connection);
      activity.recordChange("Deleted the connection and its tools", { connection });
    });
    store.eraseDeletedRows();
  }

  /** Null if the secrets must be entered again. */
  accountOf(connection: Connection): Account | null {
    const secrets = this.#storedSecrets(connection);
    return secrets && { settings: connection.settings, secrets };
  }

  /** Whether two versions of a connection differ at most in what it and its tools are called. */
  actAlike(one: Connection, other: Connection): boolean {
    const unnamed = (connection: Connection): unknown => [
      { ...connection.settings, account_alias: "", tool_prefix: "" },
      this.#storedSecrets(connection),
    ];
    return one.version === other.version || isDeepStrictEqual(unnamed(one), unnamed(other));
  }

  /** What saving `input` would give, as a new connection or over `current`. */
  accountFrom(input: ConnectionInput, current?: Connection): Account {
    const whole = this.#withNetworkSettings(input, current);
    const settings = settingsFrom(whole);
    const stored = current && { settings: current.settings, secrets: this.#storedSecrets(current) };
    return { settings, secrets: secretsFor(settings, whole, stored) };
  }

  /** Returns `input` with each empty secret filled from `current`, except those in `removedNames`. */
  withStoredSecrets(input: ConnectionInput, current: Connection, removedNames: string[]): ConnectionInput {
    const settings = settingsFrom(this.#withNetworkSettings(input, current));
    const stored = { settings: current.settings, secrets: this.#storedSecrets(current) };
    // Both can be inferred from `token_input`, and the stored secrets must not change that inference.
    const { auth_type, auth_options } = settings;
    return { ...input, auth_type, auth_options, ...mergeSecrets(settings, input, stored, removedNames) };
  }

  /** For the window's forms. `apply` and stored data can have duplicate names, so `current` may keep its own. */
  requireUniqueName(name: string, current?: Connection): void {
    if (name === current?.settings.account_alias) return;
    const other = this.#findByName(name, current?.id);
    if (other) refuseField("account_alias", `A connection is already named "${other.settings.account_alias}".`);
  }

  /** Returns `name`, with a number appended if another connection has it. */
  createUniqueName(name: string): string {
    let candidate = name;
    for (let number = 2; this.#findByName(candidate); number += 1) candidate = `${name.slice(0, 74)} ${number}`;
    return candidate;
  }

  #findByName(name: string, excludedId?: string): Connection | undefined {
    const normalize = (text: string): string => text.normalize("NFKC").replaceAll(/\s+/g, " ").toLowerCase();
    return this.all().find(
      ({ id, settings }) => id !== excludedId && normalize(settings.account_alias) === normalize(name),
    );
  }

  #withNetworkSettings(input: ConnectionInput, current?: Connection): ConnectionInput {
    const defaults = current && !current.unverified ? current.settings : this.parts.networkDefaults.read();
    const { proxy_url = defaults.proxy_url, ca_file = defaults.ca_file } = input;
    return { ...input, proxy_url, ca_file };
  }

  #save(
    { id, version, key }: Pick<Connection, "id" | "version" | "key">,
    { settings, secrets }: Account,
    summary: string,
  ): Connection {
    const { vault, dependents, activity } = this.parts;
    registerSecrets(`connection ${id}`, storedSecretsOf({ settings, secrets }));
    const secret = vault.encrypt(JSON.stringify(secrets), secretContext(id, settings)).toString("base64");
    const connection = this.#table.save({ id, version, key, settings, secret, unverified: false });
    dependents.checkPrefix(connection);
    activity.recordChange(summary, { connection });
    return connection;
  }

  #storedSecrets({ id, settings, secret }: Connection): TokenInput | null {
    if (secret === null) return null;
    const json = this.parts.vault.decrypt(Buffer.from(secret, "base64"), secretContext(id, settings));
    if (json === null) return null;
    const secrets = tokenInputSchema.parse(JSON.parse(json));
    registerSecrets(`connection ${id}`, storedSecretsOf({ settings, secrets }));
    return secrets;
  }

  #freeKeyFor(alias: string): string {
    const stem = slug(alias, "-") || "connection";
    let key = stem;
    for (let number = 2; this.findByKey(key); number += 1) key = `${stem}-${number}`;
    return key;
  }
}

function secretContext(connectionId: string, { base_url }: ConnectionSettings): string {
  return `secret ${connectionId} ${URL.parse(base_url)?.origin ?? "command"}`;
}
