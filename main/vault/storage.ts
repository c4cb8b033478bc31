import { Store } from "../store/store.ts";
import { Changes } from "../support/changes.ts";
import { type Keychain, Vault } from "./vault.ts";

/** The little that it takes to open a vault, so that this can start while the rest of the app is loading. */
export interface Storage {
  changes: Changes;
  store: Store;
  vault: Vault;
}

export function openStorage(dataDir: string, keychain: Keychain | null = null): Storage {
  const [changes, store] = [new Changes(), new Store(dataDir)];
  return { changes, store, vault: new Vault(store, changes, keychain) };
}
