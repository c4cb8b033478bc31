import { MASK, Masker } from "../../egress/masking.ts";

/** Bounds memory while an owner's secret, such as an OAuth access token, is replaced again and again. */
const MAX_PREVIOUS_SECRETS = 256;
/** The shortest secret that `Masker` handles. */
const PREFIX_LENGTH = 8;
/** A shorter value, such as the `X` beside an API key in Basic authentication, is a placeholder. */
const MIN_SECRET_LENGTH = 4;

/** For each owner, its secrets from least to most recently registered, with a lazily built masker of each prefix. */
const secretsByOwner = new Map<string, Map<string, Masker | undefined>>();

/** Masks `secrets` in every later record of the application log. `owner` names their source, such as a connection. */
export function registerSecrets(owner: string, secrets: (string | null | undefined)[]): void {
  const registered = secretsByOwner.get(owner) ?? new Map<string, Masker | undefined>();
  secretsByOwner.set(owner, registered);
  const maxSize = secrets.length + MAX_PREVIOUS_SECRETS;
  for (const secret of secrets) {
    if (!secret || secret.length < MIN_SECRET_LENGTH) continue;
    const prefixMasker = registered.get(secret);
    registered.delete(secret);
    registered.set(secret, prefixMasker);
  }
  for (const oldest of registered.keys()) {
    if (registered.size <= maxSize) break;
    registered.delete(oldest);
  }
}

export function maskRegisteredSecrets(text: string): string {
  const longSecrets: string[] = [];
  const shortSecrets: string[] = [];
  for (const registered of secretsByOwner.values()) {
    for (const [secret, cachedMasker] of registered) {
      if (secret.length < PREFIX_LENGTH) {
        if (text.includes(secret)) shortSecrets.push(RegExp.escape(secret));
        continue;
      }
      // A masker of a whole 2 KB token is slow to build, so it is built only when the token's prefix occurs.
      const prefixMasker = cachedMasker ?? new Masker([Array.from(secret).slice(0, PREFIX_LENGTH).join("")]);
      registered.set(secret, prefixMasker);
      if (prefixMasker.mask(text) !== text) longSecrets.push(secret);
    }
  }
  const masked = new Masker(longSecrets).mask(text);
  // Only as a whole word, because a short secret can be part of any other word.
  return shortSecrets.length === 0
    ? masked
    : masked.replaceAll(new RegExp(`(?<![a-zA-Z\\d])(?:${shortSecrets.join("|")})(?![a-zA-Z\\d])`, "g"), MASK);
}
