import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "../../../api/client.ts";
import type { Provider } from "../../../api/queries.ts";
import { type FormValues, methodOf, runsCommand } from "./form-values.ts";

/** One value of `token_input`, as the form asks for it. */
export interface SecretField {
  name: string;
  label: string;
  hint?: string;
  isRequired?: boolean;
  isSecret?: boolean;
  /** For a required field whose value can be the empty string. */
  canBeEmpty?: boolean;
  choices?: string[];
  fallback?: string;
}

const CLIENT_ID = { name: "client_id", label: "Client ID", isSecret: false };
const CLIENT_SECRET = { name: "client_secret", label: "Client secret" };
const PRIVATE_KEY = { name: "private_key", label: "Private key", hint: "Paste the PEM text. It only ever signs." };

const FIELDS_BY_METHOD: Record<string, SecretField[]> = {
  bearer: [{ name: "token", label: "Token" }],
  api_key: [{ name: "key", label: "Key" }],
  basic_auth: [
    { name: "username", label: "User name", isSecret: false },
    { name: "password", label: "Password", canBeEmpty: true },
  ],
  authorization_code: [CLIENT_ID, { ...CLIENT_SECRET, isRequired: false }],
  client_credentials: [CLIENT_ID, CLIENT_SECRET],
  jwt_bearer: [CLIENT_ID, PRIVATE_KEY],
};

/** The secrets that the chosen sign-in needs. For a custom one, main reads them from the typed templates and schema. */
export function useSecretFields(
  provider: Provider,
  values: FormValues,
): { fields: SecretField[]; error: { message: string } | null } {
  const { method = "", auth_options, auth_schema } = values;
  const custom = useQuery(
    api.connections.customFields.queryOptions(
      { auth_options, auth_schema },
      { enabled: method === "custom", placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  if (method === "custom" && !runsCommand(values)) return { fields: custom.data ?? [], error: custom.error };

  if (runsCommand(values)) return { fields: [], error: null };

  const { labels, grant } = methodOf(provider, method) ?? {};
  const clientAuth = grant && values["auth_options.client_auth"];
  let fields = FIELDS_BY_METHOD[method] ?? [];
  if (clientAuth === "private_key_jwt") fields = [CLIENT_ID, PRIVATE_KEY];
  else if (grant === "authorization_code" && provider.id === "mcp")
    fields = fields.map((field) => ({ ...field, isRequired: false }));
  else if (grant === "jwt_bearer" && !provider.isBuiltIn) fields = [...fields, { ...CLIENT_SECRET, isRequired: false }];
  return {
    fields: fields.map((field) => ({ ...field, label: labels?.[`token_input.${field.name}`] ?? field.label })),
    error: null,
  };
}
