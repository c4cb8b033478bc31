import { randomBytes } from "node:crypto";
import { decrypt, encrypt, KEY_BYTES } from "../vault/cipher.ts";
import type { Keychain } from "../vault/vault.ts";

/** A keychain for a data folder that is to die with this process: its key is never stored. */
export function throwawayKeychain(): Keychain {
  const key = randomBytes(KEY_BYTES);
  return {
    wrap: (dataKey) => Promise.resolve(encrypt(key, dataKey, "demo")),
    unwrap: (wrapped) => {
      const dataKey = decrypt(key, wrapped, "demo");
      return dataKey ? Promise.resolve(dataKey) : Promise.reject(new Error("This key is from another demo."));
    },
  };
}
