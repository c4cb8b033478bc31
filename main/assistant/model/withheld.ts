import type { SecretMatcher } from "../../connections/vault-secrets.ts";
import { refuseField } from "../../support/refusal.ts";
import { mentionsSecret } from "../../support/secret-spotting.ts";

/** Masks what the administrator wrote, and refuses it if it still holds what looks like a credential. */
export function withoutSecrets(text: string, matcher: SecretMatcher, field: string, subject: string): string {
  const masked = matcher.mask(text);
  if (mentionsSecret(masked)) refuseField(field, `${subject} holds what looks like a key or a token. Take that out.`);
  return masked;
}
