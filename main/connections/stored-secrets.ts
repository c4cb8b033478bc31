import { secretsInEnv } from "../upstream/env-secrets.ts";
import { credentialFor } from "./auth.ts";
import type { Account } from "./connections.ts";

/** Secrets that no request carries as they are, and that a credential therefore does not list. */
const UNSENT = ["client_secret", "private_key", "proxy_password"];

/** Every value of an account that must not leave Toolbooth in other text, such as an export or a model's prompt. */
export function storedSecretsOf({ settings, secrets }: Pick<Account, "settings" | "secrets">): string[] {
  const sent = settings.command ? secretsInEnv(secrets) : credentialFor(settings, secrets).secrets;
  return [...sent, ...UNSENT.flatMap((name) => secrets[name] ?? [])];
}
