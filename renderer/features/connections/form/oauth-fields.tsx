import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../../api/client.ts";
import type { Provider } from "../../../api/queries.ts";
import { CodeBlock } from "../../../ui/code-block.tsx";
import { Fold, SelectField, TextField } from "../../../ui/form.tsx";
import { bind, type Editing, type FormValues, type SignInMethod } from "./form-values.ts";

const CLIENT_AUTH: Record<string, string> = {
  "": "As is usual for this provider",
  basic: "Secret in a Basic header",
  body: "Secret in the body",
  private_key_jwt: "Signed with a private key",
};

interface Option {
  label: string;
  placeholder?: string;
  hint?: string;
}

const OPTIONS = {
  authorization_url: { label: "Authorization URL", placeholder: "https://login.example.com/oauth/authorize" },
  token_url: { label: "Token URL", placeholder: "https://login.example.com/oauth/token" },
  subject: { label: "Subject", hint: "The user that tools act as." },
  key_id: { label: "Key ID" },
  scopes: { label: "Scopes", hint: "Separated by spaces. Ask for no more than your tools need." },
  audience: { label: "Audience of the JWT" },
  callback_port: { label: "Callback port", placeholder: "7825" },
  params: { label: "Further parameters", placeholder: "access_type=offline&prompt=consent" },
} satisfies Record<string, Option>;
type OptionName = keyof typeof OPTIONS;

interface Props {
  provider: Provider;
  method: SignInMethod;
  editing: Editing;
}

/** The options that this provider and grant need, and the rest in a fold. */
export function OAuthFields({ provider, method: { grant, labels = {} }, editing }: Props): ReactNode {
  const { signInHostExample } = provider;
  const isServer = provider.id === "mcp";
  const knowsUrls = provider.isBuiltIn || isServer;
  const signs = grant === "jwt_bearer" || editing.values["auth_options.client_auth"] === "private_key_jwt";
  const applies: Partial<Record<OptionName, boolean>> = {
    authorization_url: grant === "authorization_code",
    callback_port: grant === "authorization_code",
    subject: grant === "jwt_bearer",
    key_id: signs,
    audience: signs,
  };
  const names = (Object.keys(OPTIONS) as OptionName[]).filter((name) => applies[name] ?? true);
  const isNeeded = (name: OptionName): boolean =>
    (name === "scopes" && !isServer) ||
    name === "subject" ||
    `auth_options.${name}` in labels ||
    (!knowsUrls && name.endsWith("_url"));
  const fieldFor = (name: OptionName): ReactNode => {
    const option: Option = OPTIONS[name];
    const usual =
      name === "token_url" && signInHostExample
        ? signInHostExample
        : isServer
          ? "Discovered"
          : `${provider.title}'s own`;
    return (
      <TextField
        key={name}
        mono
        {...option}
        label={labels[`auth_options.${name}`] ?? option.label}
        placeholder={knowsUrls && name.endsWith("_url") ? usual : option.placeholder}
        {...bind(editing, `auth_options.${name}`)}
      />
    );
  };
  const folded = names.filter((name) => !isNeeded(name));
  return (
    <>
      {names.filter(isNeeded).map(fieldFor)}
      <Fold title="More OAuth options" summary="" names={folded.map((name) => `auth_options.${name}`)}>
        {folded.map(fieldFor)}
        <SelectField
          label="Client authentication"
          options={CLIENT_AUTH}
          {...bind(editing, "auth_options.client_auth")}
        />
      </Fold>
    </>
  );
}

export function CallbackUrl({ values }: { values: FormValues }): ReactNode {
  const input = {
    provider: values.provider ?? "",
    base_url: values.base_url ?? "",
    token_url: values["auth_options.token_url"] ?? "",
    callback_port: Number(values["auth_options.callback_port"]) || undefined,
  };
  const { data } = useQuery(
    api.connections.callbackUrl.queryOptions(input, { placeholderData: keepPreviousData, gcTime: 0 }),
  );
  const deciding =
    { custom: ["token URL", input.token_url], mcp: ["server URL", input.base_url] }[input.provider] ?? [];
  if (deciding[1] === "")
    return <p className="text-muted">The callback URL appears here once you have entered the {deciding[0]}.</p>;
  return <CodeBlock label="Callback URL" text={data ?? " "} copyable />;
}
