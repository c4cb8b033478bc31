import { isDeepStrictEqual } from "node:util";
import { refuseField } from "../support/refusal.ts";
import { checkTokenInput, listSecretNames } from "./auth.ts";
import { checkEnv } from "./command.ts";
import type { ConnectionInput, ConnectionSettings } from "./connection.ts";
import { mergeProxyLogin, PROXY_LOGIN_FIELDS, proxyLoginIn } from "./network.ts";
import { isDiscovered, tokenUrlOf } from "./oauth/options.ts";
import { storedSecretsOf } from "./stored-secrets.ts";
import type { TokenInput } from "./token-input.ts";

export interface Stored {
  settings: ConnectionSettings;
  secrets: TokenInput | null;
}

const ENTER_AGAIN =
  "Enter the credentials again: stored ones do not follow a change of origin, token endpoint, proxy, CA or authentication type.";

/** The settings that tokens and sessions are bound to. Its hash is stored, so its order and shape are fixed. */
export function recipientsOf(settings: ConnectionSettings): unknown[] {
  const { base_url, command, args, proxy_url, ca_file, auth_type } = settings;
  if (command !== "") return [command, args];
  const oauth = settings.auth_type === "oauth2" ? [tokenUrlOf(settings), settings.auth_options.grant] : null;
  const schema = settings.auth_type === "custom" ? settings.auth_schema : null;
  return [base_url, proxy_url, ca_file, auth_type, oauth, schema];
}

/** The settings that decide who receives the stored secrets. */
function getSecretScope(settings: ConnectionSettings): unknown[] {
  const { base_url, command, proxy_url, ca_file, auth_type } = settings;
  const isOAuth = settings.auth_type === "oauth2";
  // A discovered token endpoint is pinned only for as long as these are unchanged.
  if (command !== "" || (isOAuth && isDiscovered(settings))) return recipientsOf(settings);
  return [new URL(base_url).origin, isOAuth && tokenUrlOf(settings), proxy_url, ca_file, auth_type];
}

/** The stored values that `settings` can use. Null if they must be entered again. */
export function getReusableSecrets(settings: ConnectionSettings, stored: Stored): TokenInput | null {
  if (!stored.secrets || !isDeepStrictEqual(getSecretScope(settings), getSecretScope(stored.settings))) return null;
  if (settings.command !== "") return stored.secrets;
  const names = listSecretNames(settings);
  const secrets = Object.fromEntries(Object.entries(stored.secrets).filter(([name]) => names.includes(name)));
  if (settings.auth_type !== "custom") return secrets;
  // An `auth_schema` that declares a stored secret to be an id would unmask it in responses.
  const maskedBefore = storedSecretsOf({ settings: stored.settings, secrets });
  const maskedAfter = storedSecretsOf({ settings, secrets });
  return maskedBefore.every((value) => maskedAfter.includes(value)) ? secrets : null;
}

/**
 * Completes the secrets of a form: each that is empty or absent in `input` keeps its stored value, unless it is in
 * `removedNames`. Throws if a stored value would be lost because it cannot be reused under `settings`.
 */
export function mergeSecrets(
  settings: ConnectionSettings,
  input: ConnectionInput,
  stored: Stored,
  removedNames: string[],
): Pick<ConnectionInput, "token_input" | "env"> {
  const isCommand = settings.command !== "";
  const field = isCommand ? "env" : "token_input";
  const entered = new Map(Object.entries(input[field] ?? {}));
  const isSameType = settings.auth_type === stored.settings.auth_type && isCommand === (stored.settings.command !== "");
  const remaining = Object.fromEntries(
    Object.entries(stored.secrets ?? {}).filter(([name]) => !removedNames.includes(name)),
  );
  const previous = new Map(isSameType ? Object.entries(remaining) : []);
  const unchanged = Object.fromEntries(previous.entries().filter(([name]) => !entered.get(name)?.trim()));
  const canReuse = getReusableSecrets(settings, { ...stored, secrets: unchanged }) !== null;

  const mergeValue = (name: string): [string, string] => {
    const value = entered.get(name) ?? "";
    const storedValue = previous.get(name);
    if (value.trim() !== "" || !storedValue) return [name, value];
    if (canReuse) return [name, storedValue];
    return refuseField(
      `${field}.${name}`,
      isCommand
        ? `Enter ${name} again, or remove it: stored variables are not given to a changed command.`
        : ENTER_AGAIN,
    );
  };
  const names = new Set([...(isCommand ? previous.keys() : listSecretNames(settings)), ...entered.keys()]);
  if (isCommand) return { env: Object.fromEntries(names.values().map(mergeValue)) };
  const isSameProxy = settings.proxy_url === stored.settings.proxy_url;
  const ownNames = names.difference(new Set(PROXY_LOGIN_FIELDS));
  return {
    token_input: {
      ...Object.fromEntries(ownNames.values().map(mergeValue)),
      ...mergeProxyLogin(input.token_input, isSameProxy ? remaining : null),
    },
  };
}

/** The secrets to go with new settings. Stored ones never follow to a new recipient: whoever changes that must know them. */
export function secretsFor(settings: ConnectionSettings, input: ConnectionInput, stored?: Stored): TokenInput {
  if (settings.command !== "") return envFor(settings, input, stored);
  const sameProxyLogin =
    stored?.settings.proxy_url === settings.proxy_url ? proxyLoginIn("", stored.secrets ?? {}) : null;
  const proxyLogin = settings.proxy_url ? (proxyLoginIn(input.proxy_url, input.token_input) ?? sameProxyLogin) : null;

  let entered = input.token_input && withoutProxyLogin(input.token_input);
  const isOnlyForProxy = entered && Object.keys(entered).length === 0 && proxyLogin !== null;
  if ((!entered || isOnlyForProxy) && stored && settings.auth_type !== "none") {
    entered = getReusableSecrets(settings, stored) ?? refuseField("token_input", ENTER_AGAIN);
  }
  return { ...checkTokenInput(settings, entered ?? {}), ...proxyLogin };
}

function envFor(settings: ConnectionSettings, { env }: ConnectionInput, stored?: Stored): TokenInput {
  if (env || !stored?.settings.command) return checkEnv(env ?? {});
  const isEmpty = stored.secrets && Object.keys(stored.secrets).length === 0;
  const secrets = isEmpty ? {} : getReusableSecrets(settings, stored);
  if (secrets) return secrets;
  return refuseField("env", "Enter the variables again: stored ones are not given to a changed command.");
}

function withoutProxyLogin(secrets: TokenInput): TokenInput {
  return Object.fromEntries(Object.entries(secrets).filter(([name]) => !PROXY_LOGIN_FIELDS.includes(name)));
}
