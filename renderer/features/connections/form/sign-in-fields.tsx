import type { ReactNode } from "react";
import type { Provider } from "../../../api/queries.ts";
import { SelectField, TextField } from "../../../ui/form.tsx";
import { bind, type Editing, getRemovalKey, methodKeyOf, methodOf } from "./form-values.ts";
import { CallbackUrl, OAuthFields } from "./oauth-fields.tsx";
import { RemovalToggle } from "./removal-toggle.tsx";
import type { SecretField } from "./secret-fields.ts";

interface Props {
  provider: Provider;
  editing: Editing;
  secrets: SecretField[];
  /** The secrets that have a stored value, and whether those still apply. Absent for a new connection. */
  stored?: { names: string[]; areKept: boolean };
}

const SCHEMA_EXAMPLE = `{ "type": "object", "required": ["tenant", "key"], "properties": {
    "tenant": { "type": "string", "title": "Tenant" },
    "key": { "type": "string", "title": "API key", "writeOnly": true } } }`;

export function SignInFields({ provider, editing, secrets, stored }: Props): ReactNode {
  const method = methodOf(provider, editing.values.method);
  return (
    <>
      <SelectField
        label="Sign-in"
        name="auth_type"
        value={editing.values.method ?? ""}
        options={Object.fromEntries(provider.signIn.map((each) => [methodKeyOf(each), each.title]))}
        onChange={(key) =>
          editing.set({ method: key, "auth_options.scopes": methodOf(provider, key)?.scopes?.join(" ") ?? "" })
        }
      />
      {method?.steps && (
        <section
          aria-label="Steps at the provider"
          className="flex flex-col gap-2 rounded-md border bg-panel px-3 py-2.5"
        >
          <ol className={method.steps.length > 1 ? "list-decimal space-y-1 pl-4 marker:text-muted" : undefined}>
            {method.steps.map((step) => (
              <li key={step}>{step}</li>
            ))}
          </ol>
          {method.grant === "authorization_code" && <CallbackUrl values={editing.values} />}
        </section>
      )}
      {method?.auth_type === "api_key" && (
        <div className="grid grid-cols-2 gap-4">
          <SelectField
            label="Send it in"
            options={{ header: "A header", query: "The query" } as Record<string, string>}
            {...bind(editing, "auth_options.in")}
          />
          <TextField label="Under the name" mono {...bind(editing, "auth_options.name")} />
        </div>
      )}
      {method?.auth_type === "custom" && (
        <>
          <TextField
            label="Headers and parameters"
            mono
            rows={6}
            hint={'JSON with "headers", "params" or a "path". Each {name} is asked for below, and kept in the vault.'}
            {...bind(editing, "auth_options")}
          />
          <TextField
            label="Schema of the credentials (optional)"
            mono
            rows={6}
            placeholder={SCHEMA_EXAMPLE}
            hint="JSON Schema that labels and checks them."
            {...bind(editing, "auth_schema")}
          />
        </>
      )}
      <div className="grid grid-cols-2 gap-4 empty:hidden *:odd:last:col-span-2">
        {secrets.map((field) => (
          <SecretInput key={field.name} {...{ field, editing, stored }} />
        ))}
      </div>
      {method?.grant && <OAuthFields {...{ provider, editing, method }} />}
    </>
  );
}

function SecretInput({
  field,
  editing,
  stored,
}: { field: SecretField } & Pick<Props, "editing" | "stored">): ReactNode {
  const { name, isRequired = true, isSecret = true, canBeEmpty = !isRequired, choices, fallback } = field;
  const label = isRequired ? field.label : `${field.label} (optional)`;
  const isStored = stored?.names.includes(name) ?? false;
  const isRemoved = editing.values[getRemovalKey(name)] === "true";
  const state = isStored && (isRemoved ? "removed" : stored?.areKept ? "kept" : "lost");
  const hint =
    state === "lost"
      ? "Enter it again: a stored one never follows a change of origin, token URL, proxy or CA."
      : field.hint;
  const control = { label, hint, ...bind(editing, `token_input.${name}`) };
  const placeholder =
    state === "kept" ? "Stored. Type to replace it." : state === "removed" ? "Removed when you save" : fallback;
  const options: Record<string, string> = {
    "": state === "kept" ? "Stored" : (placeholder ?? "Choose…"),
    ...Object.fromEntries(choices?.map((choice) => [choice, choice]) ?? []),
  };
  return (
    <div className="flex min-w-0 flex-col gap-1">
      {choices ? (
        <SelectField options={options} {...control} />
      ) : (
        <TextField
          type={isSecret ? "password" : "text"}
          autoComplete="new-password"
          placeholder={placeholder}
          {...control}
        />
      )}
      {isStored && canBeEmpty && <RemovalToggle {...{ editing, name }} label="the stored value" />}
    </div>
  );
}
