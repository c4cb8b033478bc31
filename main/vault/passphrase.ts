import { randomBytes, scrypt } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../support/refusal.ts";
import { decrypt, encrypt, KEY_BYTES } from "./cipher.ts";
import type { KeySlot } from "./key-slots.ts";

const MIN_LENGTH = 8;
const CONTEXT = "toolbooth data key";

/** OWASP's figures for scrypt: 128 MiB for each guess. */
const COST = { N: 2 ** 17, r: 8, p: 1 };

const detailsSchema = z.object({
  salt: z.base64(),
  N: z.int(),
  r: z.int(),
  p: z.int().max(16),
  /** Further keys, each wrapped by the one before it. The last is the data key. */
  keyChain: z.array(z.base64()).optional(),
});
type Details = Omit<z.infer<typeof detailsSchema>, "keyChain">;

export async function wrapWithPassphrase(dataKey: Buffer, passphrase: string): Promise<KeySlot> {
  if (passphrase.length < MIN_LENGTH) {
    throw new Refusal("invalid", `A passphrase needs at least ${MIN_LENGTH} characters.`, { field: "passphrase" });
  }
  const details = { salt: randomBytes(16).toString("base64"), ...COST };
  return {
    wrappedKey: encrypt(await stretch(passphrase, details), dataKey, CONTEXT),
    details: JSON.stringify(details),
  };
}

/** Returns null for a wrong passphrase. */
export async function unwrapWithPassphrase(slot: KeySlot, passphrase: string): Promise<Buffer | null> {
  const { keyChain = [], ...details } = detailsSchema.parse(JSON.parse(slot.details));
  let key = decrypt(await stretch(passphrase, details), slot.wrappedKey, CONTEXT);
  for (const wrappedKey of keyChain) key &&= decrypt(key, Buffer.from(wrappedKey, "base64"), CONTEXT);
  return key;
}

/** From a `slot` that yields `currentKey`, makes one that yields `nextKey`. The passphrase is the same, and not needed. */
export function chainSlot(slot: KeySlot, currentKey: Buffer, nextKey: Buffer): KeySlot {
  const { keyChain = [], ...details } = detailsSchema.parse(JSON.parse(slot.details));
  const wrappedKey = encrypt(currentKey, nextKey, CONTEXT).toString("base64");
  return { ...slot, details: JSON.stringify({ ...details, keyChain: [...keyChain, wrappedKey] }) };
}

function stretch(passphrase: string, { salt, ...cost }: Details): Promise<Buffer> {
  // Keyboards and terminals disagree on how to compose accented letters.
  const normalized = passphrase.normalize("NFKC");
  return new Promise((resolve, reject) => {
    scrypt(normalized, Buffer.from(salt, "base64"), KEY_BYTES, { ...cost, maxmem: 2 ** 28 }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}
