import type { Inputs } from "../../../api/client.ts";
import type { Connection, Provider } from "../../../api/queries.ts";

type Settings = Connection["settings"];
type Input = Inputs["connections"]["create"];
export type SignInMethod = Provider["signIn"][number];

/** The text of every field, by its name in the API, such as `auth_options.token_url`. A ticked box is "true". */
export type FormValues = Record<string, string>;

export interface Editing {
  values: FormValues;
  set: (changes: FormValues) => void;
}

/** Ties a control to one value. */
export function bind(
  { values, set }: Editing,
  name: string,
): { name: string; value: string; onChange: (value: string) => void } {
  return { name, value: values[name] ?? "", onChange: (value) => set({ [name]: value }) };
}

export function bindBox(
  { values, set }: Editing,
  name: string,
): { checked: boolean; onChange: (checked: boolean) => void } {
  return { checked: values[name] === "true", onChange: (checked) => set({ [name]: String(checked) }) };
}

export function methodKeyOf({ auth_type, grant }: Pick<SignInMethod, "auth_type" | "grant">): string {
  return grant ?? auth_type;
}

export function methodOf({ signIn }: Provider, key: string | undefined): SignInMethod | undefined {
  return signIn.find((method) => methodKeyOf(method) === key);
}

export function storedMethodKey(settings: Settings): string {
  return settings.auth_type === "oauth2" ? settings.auth_options.grant : settings.auth_type;
}

export function runsCommand({ provider, transport }: FormValues): boolean {
  return provider === "mcp" && transport === "command";
}

const POLICY_LISTS = ["paths", "refuse", "open", "reads", "redirect_hosts"] as const;

const CUSTOM_EXAMPLE = '{ "headers": { "X-Tenant": "{tenant}", "X-Api-Key": "{key}" } }';

/** What a form starts with for one provider and one way of signing in. */
export function valuesForMethod(provider: Provider, method = provider.signIn[0]): FormValues {
  return {
    provider: provider.id,
    method: method ? methodKeyOf(method) : "",
    "auth_options.scopes": method?.scopes?.join(" ") ?? "",
    "auth_options.in": "header",
    "auth_options.name": "X-API-Key",
    auth_options: CUSTOM_EXAMPLE,
  };
}

export function valuesFrom(provider: Provider, settings: Settings): FormValues {
  const { auth_options: _options, policy, ...plain } = settings;
  const values = { ...valuesForMethod(provider, methodOf(provider, storedMethodKey(settings))), ...flat(plain) };
  Object.assign(values, { transport: settings.command === "" ? "url" : "command", args: settings.args.join("\n") });
  for (const list of POLICY_LISTS) values[`policy.${list}`] = policy[list]?.join("\n") ?? "";
  Object.assign(values, flat(policy.limits ?? {}, "policy.limits."), {
    "policy.files": String(policy.files ?? provider.movesFiles),
    "policy.methods": policy.methods?.join(" ") ?? "",
  });
  if (settings.auth_type === "api_key") return { ...values, ...flat(settings.auth_options, "auth_options.") };
  if (settings.auth_type === "oauth2") {
    const { scopes, params, ...options } = settings.auth_options;
    const lists = { scopes: scopes?.join(" "), params: new URLSearchParams(params).toString() };
    return { ...values, ...flat({ ...options, ...lists }, "auth_options.") };
  }
  if (settings.auth_type !== "custom") return values;
  const asText = (json: object | null): string => (json ? JSON.stringify(json, null, 2) : "");
  return { ...values, auth_options: asText(settings.auth_options), auth_schema: asText(settings.auth_schema) };
}

/** Whether the stored secrets still apply. Main decides; this only lets the form say so in advance. */
export function canKeepSecrets(provider: Provider, values: FormValues, stored: FormValues): boolean {
  const getScope = (form: FormValues): string => {
    const url = form.base_url?.trim() ?? "";
    const origin = URL.parse(url.includes("://") ? url : `https://${url}`)?.origin;
    const others = ["auth_options.token_url", "proxy_url", "ca_file"].map((name) =>
      (form[name] ?? "").trim().replace(/\/+$/, ""),
    );
    return JSON.stringify([origin, methodOf(provider, form.method)?.auth_type, others]);
  };
  return getScope(values) === getScope(stored);
}

/** Whether saving `values` changes more than the name and the tool prefix, and so ends the waiting approvals. */
export function hasBehaviorChange(values: FormValues, stored: FormValues): boolean {
  return Object.entries(values).some(
    ([name, value]) => name !== "account_alias" && name !== "tool_prefix" && value !== (stored[name] ?? ""),
  );
}

/** The form value that is "true" while the stored secret `name` is marked for removal. */
export function getRemovalKey(name: string): string {
  return `remove.${name}`;
}

/** `secretNames` are the secret fields on show. For an existing connection, main fills in those that are empty. */
export function inputFrom(values: FormValues, provider: Provider, secretNames: string[]): Input {
  const text = (name: string): string => values[name] ?? "";
  const method = methodOf(provider, values.method);
  const secrets = Object.fromEntries(secretNames.map((name) => [name, text(`token_input.${name}`)]));
  const common = {
    provider: text("provider"),
    account_alias: text("account_alias") || (provider.isBuiltIn ? provider.title : ""),
    policy: policyFrom(values, provider),
    tool_prefix: text("tool_prefix"),
    production: values.production === "true",
    log_bodies: values.log_bodies === "true",
  };
  if (runsCommand(values)) {
    const lines = (name: string): string[] =>
      text(name)
        .split("\n")
        .filter((line) => line.trim() !== "");
    const variables = lines("env").map((line) => /^\s*(?:export )?(\w+)=(["']?)(.*)\2$/.exec(line) ?? []);
    const env =
      variables.length > 0
        ? Object.fromEntries(variables.map(([, name = "", , value = ""]) => [name, value]))
        : undefined;
    return { ...common, command: text("command"), args: lines("args"), env, proxy_url: "", ca_file: "" };
  }
  return {
    ...common,
    base_url: text("base_url"),
    auth_type: method?.auth_type,
    auth_options: optionsFrom(values, method),
    auth_schema: method?.auth_type === "custom" ? text("auth_schema") : undefined,
    token_input: { ...secrets, ...proxyLoginFrom(values) },
    proxy_url: text("proxy_url"),
    ca_file: text("ca_file"),
  };
}

export function proxyLoginFrom(values: FormValues): Record<string, string> {
  const { "token_input.proxy_username": proxy_username = "", "token_input.proxy_password": proxy_password = "" } =
    values;
  return values.proxy_url && proxy_username + proxy_password !== "" ? { proxy_username, proxy_password } : {};
}

function optionsFrom(values: FormValues, method: SignInMethod | undefined): unknown {
  const pick = (...names: string[]): Record<string, string | undefined> =>
    Object.fromEntries(names.map((name) => [name, values[`auth_options.${name}`]]));
  if (method?.auth_type === "api_key") return pick("in", "name");
  if (method?.auth_type === "custom") return values.auth_options;
  if (!method?.grant) return undefined;
  const { params, callback_port } = pick("params", "callback_port");
  const inBrowser = { ...pick("authorization_url"), callback_port: callback_port ? Number(callback_port) : undefined };
  return {
    grant: method.grant,
    ...pick("token_url", "scopes", "client_auth", "audience", "key_id"),
    ...(method.grant === "authorization_code" && inBrowser),
    ...(method.grant === "jwt_bearer" && pick("subject")),
    params: params?.trim() ? Object.fromEntries(new URLSearchParams(params.trim())) : undefined,
  };
}

export function policyFrom(values: FormValues, provider: Provider): NonNullable<Input["policy"]> {
  const listed = (name: string, separator: RegExp): string[] =>
    (values[`policy.${name}`] ?? "").split(separator).filter((entry) => entry.trim() !== "");
  const files = values["policy.files"] === "true";
  const limits = Object.keys(provider.limits).flatMap((name) => {
    const typed = values[`policy.limits.${name}`]?.trim();
    return typed ? [[name, Number(typed)]] : [];
  });
  const lists = [
    ["methods", listed("methods", /[\s,]+/)] as const,
    ...POLICY_LISTS.map((name) => [name, listed(name, /\n/)] as const),
  ];
  return {
    ...Object.fromEntries(lists.filter(([name, list]) => list.length > 0 && (files || name !== "redirect_hosts"))),
    ...(files !== provider.movesFiles && { files }),
    ...(limits.length > 0 && { limits: Object.fromEntries(limits) }),
  };
}

function flat(fields: object, prefix = ""): FormValues {
  const scalars = Object.entries(fields).filter(([, value]) => value !== undefined && typeof value !== "object");
  return Object.fromEntries(scalars.map(([name, value]) => [prefix + name, String(value)]));
}
