import { safeStorage } from "electron";
import type { Keychain } from "../vault/vault.ts";

/** Electron 42 added asynchronous methods, which do not freeze the app while the system asks the user. */
const hasAsyncMethods = "encryptStringAsync" in (safeStorage as object);

/** Electron 41, on which the window is also tested, has only these methods. Electron 46 removed them. */
const syncStorage = safeStorage as unknown as {
  encryptString(text: string): Buffer;
  decryptString(encrypted: Buffer): string;
};

/** With no keyring, Chromium on Linux falls back to a key that is the same on every computer, and marks it so. */
function requireRealKeychain(wrapped: Buffer): Buffer {
  const isFallback =
    process.platform === "linux" &&
    (safeStorage.getSelectedStorageBackend() === "basic_text" || wrapped.subarray(0, 3).toString() === "v10");
  if (isFallback) throw new Error("This desktop has no keychain.");
  return wrapped;
}

export const systemKeychain: Keychain = {
  async wrap(key) {
    const text = key.toString("base64");
    return requireRealKeychain(
      hasAsyncMethods ? await safeStorage.encryptStringAsync(text) : syncStorage.encryptString(text),
    );
  },
  async unwrap(wrapped) {
    requireRealKeychain(wrapped);
    const text = hasAsyncMethods
      ? (await safeStorage.decryptStringAsync(wrapped)).result
      : syncStorage.decryptString(wrapped);
    return Buffer.from(text, "base64");
  },
};
