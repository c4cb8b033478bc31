import { connectionInputSchema, type ConnectionSettings, settingsFrom } from "../connections/connection.ts";
import { tidyProviderAndUrl } from "../connections/base-url.ts";
import type { SignIn } from "../connections/sign-in-for.ts";
import type { TokenInput } from "../connections/token-input.ts";
import { providerOf } from "../providers/providers.ts";
import { orLeftOut } from "./description.ts";

export interface SuggestedConnection {
  settings: ConnectionSettings;
  /** The fields of `token_input` that its sign-in needs. */
  secretNames: string[];
  /** Null unless the source gives them all. */
  found: TokenInput | null;
  notes: string[];
}

/** Stands-ins that documentation has in place of a secret. */
const NO_REAL_VALUE =
  /\{\{|^<.*>$|^\[.*\]$|^\{.*\}$|your[-_ ]|^(?:[xX]+|\*+|\.{3}|…)$|^[A-Z_]*(?:TOKEN|KEY|SECRET|PASSWORD)$/;

const USUAL_SECRETS: Partial<Record<string, string[]>> = {
  bearer: ["token"],
  api_key: ["key"],
  basic_auth: ["username", "password"],
  oauth2: ["client_id", "client_secret"],
};

export function isSampleCredential(value: string): boolean {
  return NO_REAL_VALUE.test(value.replace(/^YOUR/, "your"));
}

/** A new connection that signs in as the source does, or else in the first way that its provider offers. */
export function suggestConnection(name: string, baseUrl: string, signIn: SignIn | null): SuggestedConnection {
  const place = tidyProviderAndUrl("custom", baseUrl);
  const settingsWith = (own: SignIn): ConnectionSettings =>
    settingsFrom(connectionInputSchema.parse({ account_alias: name, ...place, ...own }));

  const stated = orLeftOut(() => settingsWith(signIn ?? {}));
  if (!("reason" in stated)) {
    const secrets = signIn?.token_input ?? {};
    const values = Object.values(secrets);
    const isFound = values.some(Boolean) && !values.some(isSampleCredential);
    const [, start] = /^([^{]+)\{\{/.exec(secrets.key ?? "") ?? [];
    const secretNames = Object.keys(secrets).filter((field) => secrets[field] !== "");
    const notes = start ? [`Start the key with "${start}", as the source does.`] : [];
    return { settings: stated, secretNames, found: isFound ? secrets : null, notes };
  }
  const offered = providerOf(place).signIn.map(({ auth_type, grant }) =>
    orLeftOut(() => settingsWith({ auth_type, auth_options: grant && { grant } })),
  );
  const settings = offered.find((each) => "auth_type" in each) ?? settingsWith({});
  const notes = signIn ? [`The source's sign-in cannot be used. ${stated.reason}`] : [];
  return { settings, secretNames: USUAL_SECRETS[settings.auth_type] ?? [], found: null, notes };
}
