const DOMAIN = String.raw`[A-Za-z0-9.\-]{1,253}`;
/** No quotes, `%` or `!`, with which a local part can route a message to another domain. */
const ADDRESS = String.raw`[\w.+'=#\-]{1,64}@(${DOMAIN})`;
const NAME_CHARACTERS = String.raw`\p{L}\p{M}\p{N} .'_\-`;
const DISPLAY_NAME = String.raw`"[${NAME_CHARACTERS},&\(\)]{0,200}" ?|[\p{L}\p{N}][${NAME_CHARACTERS}]{0,200}`;
const MAILBOX = new RegExp(String.raw` *(?:${ADDRESS}|(?:${DISPLAY_NAME})?<${ADDRESS}>) *(?:[,;] *|$)`, "guy");

export function isDomainName(text: string): boolean {
  return /^[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})+$/i.test(text);
}

/**
 * The lowercase domain of each address in a list such as `a@example.com, Ann <b@example.com>`, or null if `text` is not
 * such a list. It accepts only the part of RFC 5322 that every mail library reads alike: a full parser would accept
 * comments, groups and encoded words in which a provider's parser can find another recipient.
 */
export function parseAddressDomains(text: string): string[] | null {
  const matches = [...text.matchAll(MAILBOX)];
  const parsedLength = matches.reduce((length, [mailbox]) => length + mailbox.length, 0);
  if (matches.length === 0 || parsedLength < text.length) return null;
  return matches.map(([, bare, bracketed]) => (bare ?? bracketed ?? "").toLowerCase());
}
