import type { Store } from "../store/store.ts";

export type SlotKind = "keychain" | "passphrase";

/** The data key, wrapped one way. `details` holds what unwrapping needs besides the secret. */
export interface KeySlot {
  wrappedKey: Buffer;
  details: string;
}

export class KeySlots {
  constructor(private readonly store: Store) {}

  get(kind: SlotKind): KeySlot | undefined {
    return this.store.database
      .prepare<[SlotKind], KeySlot>("SELECT wrapped_key AS wrappedKey, details FROM vault_slots WHERE kind = ?")
      .get(kind);
  }

  get isEmpty(): boolean {
    return this.get("keychain") === undefined && this.get("passphrase") === undefined;
  }

  put(kind: SlotKind, { wrappedKey, details }: KeySlot): void {
    this.store.write(() =>
      this.store.database.prepare("INSERT OR REPLACE INTO vault_slots VALUES (?, ?, ?)").run(kind, wrappedKey, details),
    );
  }

  clear(): void {
    this.store.write(() => this.store.database.exec("DELETE FROM vault_slots"));
  }
}
