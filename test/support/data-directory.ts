import { randomBytes, scryptSync } from "node:crypto";
import { Store } from "../../main/store/store.ts";
import { encrypt, KEY_BYTES } from "../../main/vault/cipher.ts";
import { KeySlots } from "../../main/vault/key-slots.ts";
import { PASSPHRASE } from "./command.ts";
import { makeTempDir } from "./files.ts";

/** A key slot stores its own scrypt cost. The product's cost takes about half a second at every unlock. */
const LOW_SCRYPT_COST = { N: 16, r: 8, p: 1 };

/** Gives `dataDir` a vault that `PASSPHRASE` unlocks at a low scrypt cost, unless it has a vault. Returns `dataDir`. */
export function prepareDataDirectory(dataDir = makeTempDir()) {
  const store = new Store(dataDir);
  const keySlots = new KeySlots(store);
  if (keySlots.isEmpty) {
    const salt = randomBytes(16);
    const wrappingKey = scryptSync(PASSPHRASE, salt, KEY_BYTES, LOW_SCRYPT_COST);
    keySlots.put("passphrase", {
      wrappedKey: encrypt(wrappingKey, randomBytes(KEY_BYTES), "toolbooth data key"),
      details: JSON.stringify({ salt: salt.toString("base64"), ...LOW_SCRYPT_COST }),
    });
  }
  store.close();
  return dataDir;
}
