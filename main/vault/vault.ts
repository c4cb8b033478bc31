import { createHmac, hkdfSync, randomBytes, timingSafeEqual } from "node:crypto";
import { join } from "node:path";
import { registerSecrets } from "../platform/log/secret-registry.ts";
import { logError } from "../platform/logger.ts";
import { copyDatabase } from "../store/database.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { Refusal } from "../support/refusal.ts";
import { decrypt, encrypt, KEY_BYTES } from "./cipher.ts";
import { type KeySlot, KeySlots, type SlotKind } from "./key-slots.ts";
import { chainSlot, unwrapWithPassphrase, wrapWithPassphrase } from "./passphrase.ts";

/** The operating system's keychain. Both methods reject while it is locked, or if it has changed. */
export interface Keychain {
  wrap(key: Buffer): Promise<Buffer>;
  unwrap(wrapped: Buffer): Promise<Buffer>;
}

export interface VaultStatus {
  state: "new" | "locked" | "open";
  hasPassphrase: boolean;
  hasKeychainSlot: boolean;
  /** Whether the keychain opens the vault here, so that the passphrase is not needed. */
  keychainWorks: boolean;
}

interface Keys {
  data: Buffer;
  encryption: Buffer;
  sealing: Buffer;
}

/** Holds the one data key, which encrypts secrets and seals the records that confer power. */
export class Vault {
  readonly #slots: KeySlots;
  #keys: Keys | null = null;
  #keychainWorks = false;
  #lastGuess: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly changes: Changes,
    readonly keychain: Keychain | null,
  ) {
    this.#slots = new KeySlots(store);
  }

  get isOpen(): boolean {
    return this.#keys !== null;
  }

  status(): VaultStatus {
    const closedState = this.#slots.isEmpty ? "new" : "locked";
    return {
      state: this.isOpen ? "open" : closedState,
      hasPassphrase: this.#slots.get("passphrase") !== undefined,
      hasKeychainSlot: this.#slots.get("keychain") !== undefined,
      keychainWorks: this.#keychainWorks,
    };
  }

  /** Opens or creates the vault if the keychain allows. If it does not, the vault stays as it was. */
  async tryKeychain(): Promise<void> {
    if (this.#slots.isEmpty) {
      const dataKey = randomBytes(KEY_BYTES);
      const slot = await this.#wrapWithKeychain(dataKey);
      if (slot) this.#create(dataKey, "keychain", slot);
      return;
    }
    const slot = this.#slots.get("keychain");
    const dataKey =
      slot &&
      (await this.keychain
        ?.unwrap(slot.wrappedKey)
        .catch((error: unknown) => logError("The keychain could not unwrap the data key.", error)));
    if (!dataKey || this.isOpen) return;
    this.#keychainWorks = true;
    this.#open(dataKey);
  }

  requireOpen(): void {
    this.#requireKeys();
  }

  requirePassphraseSlot(): KeySlot {
    const slot = this.#slots.get("passphrase");
    if (slot) return slot;
    throw new Refusal("locked", "This data folder has no passphrase. Set one in the desktop app, under Settings.");
  }

  /** Checks the passphrase, and opens the vault if it is locked. */
  async unlock(passphrase: string, signal?: AbortSignal): Promise<void> {
    const slot = this.requirePassphraseSlot();
    // One guess at a time: each takes 128 MiB and a thread that DNS lookups also need.
    // Those whose sender has gone are dropped, so that a flood of them cannot hold up a real sign-in.
    const guess = this.#lastGuess
      .then(() => (signal?.aborted ? null : unwrapWithPassphrase(slot, passphrase)))
      .catch((error: unknown) => {
        logError("Could not read the passphrase's key slot.", error);
        return null;
      });
    this.#lastGuess = guess;
    const dataKey = await guess;
    // Anyone who can write the database can plant a slot, so an open vault accepts only its own key.
    if (!dataKey || (this.#keys && !areEqual(dataKey, this.#keys.data))) {
      throw new Refusal("locked", "That passphrase is wrong.", { field: "current" });
    }
    // Only a correct passphrase: any local program can send guesses.
    registerSecrets("passphrase", [passphrase]);
    if (this.isOpen) return;
    this.#open(dataKey);
    await this.#adoptKeychain(dataKey);
  }

  /** Gives a new vault its first passphrase, or an open one another. */
  async setPassphrase(passphrase: string): Promise<void> {
    registerSecrets("passphrase", [passphrase]);
    if (this.#keys) {
      this.#slots.put("passphrase", await wrapWithPassphrase(this.#keys.data, passphrase));
      this.store.eraseDeletedRows();
      this.changes.announce("status");
    } else {
      const dataKey = randomBytes(KEY_BYTES);
      this.#create(dataKey, "passphrase", await wrapWithPassphrase(dataKey, passphrase));
    }
  }

  /** Replaces this vault's passphrase with that of `source`, if it has one. Both must be open. */
  copyPassphraseFrom(source: Vault): void {
    const slot = source.#slots.get("passphrase");
    if (!slot) return;
    const [sourceKey, ownKey] = [source.#requireKeys().data, this.#requireKeys().data];
    this.#slots.put("passphrase", areEqual(sourceKey, ownKey) ? slot : chainSlot(slot, sourceKey, ownKey));
    this.store.eraseDeletedRows();
  }

  /** Opens this vault with the data key of `source`, which was opened on a copy of the same database. */
  unlockFrom(source: Vault): void {
    this.#open(source.#requireKeys().data);
  }

  /**
   * Gives up a key that nobody can unwrap. Under the next key no secret opens and no record verifies, so
   * every power must be granted again. Returns the path of a copy of the database as it was.
   */
  async startOver(): Promise<string> {
    if (this.isOpen) throw new Refusal("invalid", "The vault is open, so there is no need to start over.");
    const copy = join(this.store.dataDir, `toolbooth-before-reset-${Date.now()}.db`);
    await copyDatabase(this.store.database, copy);
    this.#slots.clear();
    this.changes.announce("status");
    await this.tryKeychain();
    return copy;
  }

  encrypt(text: string, context: string): Buffer {
    return encrypt(this.#requireKeys().encryption, Buffer.from(text), context);
  }

  decrypt(encrypted: Buffer, context: string): string | null {
    return decrypt(this.#requireKeys().encryption, encrypted, context)?.toString() ?? null;
  }

  /** Proves that Toolbooth wrote `content` in the place that `context` names. */
  seal(content: string, context: string): Buffer {
    return createHmac("sha256", this.#requireKeys().sealing).update(JSON.stringify(context)).update(content).digest();
  }

  isSealed(content: string, context: string, seal: Buffer): boolean {
    return areEqual(seal, this.seal(content, context));
  }

  #requireKeys(): Keys {
    if (!this.#keys) throw new Refusal("locked", "Toolbooth is locked. Unlock it first.");
    return this.#keys;
  }

  #create(dataKey: Buffer, kind: SlotKind, slot: KeySlot): void {
    this.store.write(() => {
      if (!this.#slots.isEmpty) throw new Refusal("locked", "This data folder is already set up. Unlock it instead.");
      this.#slots.put(kind, slot);
    });
    this.#keychainWorks = kind === "keychain";
    this.#open(dataKey);
  }

  #open(dataKey: Buffer): void {
    registerSecrets("data key", [dataKey.toString("base64"), dataKey.toString("hex")]);
    const derive = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", dataKey, "", purpose, KEY_BYTES));
    this.#keys = { data: dataKey, encryption: derive("encryption"), sealing: derive("sealing") };
    this.store.reload();
    this.changes.announce("status");
  }

  /** Lets the keychain open the vault next time: the folder was made by a command, or the keychain has changed. */
  async #adoptKeychain(dataKey: Buffer): Promise<void> {
    const slot = await this.#wrapWithKeychain(dataKey);
    if (!slot) return;
    this.#slots.put("keychain", slot);
    this.#keychainWorks = true;
    this.changes.announce("status");
  }

  async #wrapWithKeychain(dataKey: Buffer): Promise<KeySlot | null> {
    if (!this.keychain) return null;
    try {
      const wrappedKey = await this.keychain.wrap(dataKey);
      // Some keyrings accept a key that they cannot give back.
      return areEqual(await this.keychain.unwrap(wrappedKey), dataKey) ? { wrappedKey, details: "{}" } : null;
    } catch (error) {
      logError("The keychain could not wrap the data key.", error);
      return null;
    }
  }
}

function areEqual(a: Buffer, b: Buffer): boolean {
  return a.length === b.length && timingSafeEqual(a, b);
}
