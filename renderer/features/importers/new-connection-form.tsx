import type { ReactNode } from "react";
import type { Inputs } from "../../api/client.ts";
import { useNetworkDefaults, useProvider } from "../../api/queries.ts";
import { useWindowState } from "../../api/window-state.ts";
import { Checkbox, Form, FormProblem, TextField } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Facts, PageBody } from "../../ui/page.tsx";
import { bind, bindBox, type FormValues, inputFrom, methodOf, valuesFrom } from "../connections/form/form-values.ts";
import { useSecretFields } from "../connections/form/secret-fields.ts";
import { SignInFields } from "../connections/form/sign-in-fields.tsx";
import { useFormValues } from "../connections/form/use-form-values.ts";
import { LISTING_STATE, type Plan } from "./use-import.ts";

export type NewConnection = Pick<Inputs["importers"]["save"], "connection" | "usesFoundCredential">;

interface Props {
  plan: Plan;
  error: { message: string } | null;
  onSubmit: (wanted: NewConnection) => void;
  /** The buttons, or the progress. */
  children: ReactNode;
}

/** Starts from the name and the sign-in that the source suggests. */
export function NewConnectionForm({
  plan: { settings, hasCredential, signInNotes },
  error,
  onSubmit,
  children,
}: Props): ReactNode {
  const provider = useProvider(settings.provider);
  const network = useNetworkDefaults();
  const { values, setValues } = useFormValues(`${LISTING_STATE}connection ${settings.base_url}`, () => ({
    ...valuesFrom(provider, settings),
    ...network,
  }));
  const [isFoundWanted, setFoundWanted] = useWindowState(`${LISTING_STATE}uses found credential`, true);
  const usesFoundCredential = hasCredential && isFoundWanted;
  const secrets = useSecretFields(provider, values);
  const editing = { values, set: (changes: FormValues): void => setValues({ ...values, ...changes }) };
  const names = secrets.fields.map(({ name }) => name);
  const found = methodOf(provider, valuesFrom(provider, settings).method);
  return (
    <PageBody narrow>
      <Form
        error={error}
        onSubmit={() => onSubmit({ connection: inputFrom(values, provider, names), usesFoundCredential })}
      >
        <Facts facts={{ "New connection to": <code>{settings.base_url}</code> }} />
        <TextField label="Name" autoFocus {...bind(editing, "account_alias")} />
        {hasCredential && (
          <Checkbox
            checked={isFoundWanted}
            onChange={setFoundWanted}
            hint={`${found?.title ?? "Sign-in"}. It goes to the vault, and is sent only to the address above.`}
          >
            Use the credential found in the source
          </Checkbox>
        )}
        {!usesFoundCredential && <SignInFields {...{ provider, editing }} secrets={secrets.fields} />}
        {signInNotes.map((note) => (
          <Notice key={note} tone="neutral">
            {note}
          </Notice>
        ))}
        <Checkbox hint="Shown wherever the connection appears, approvals included." {...bindBox(editing, "production")}>
          This is a production system
        </Checkbox>
        <FormProblem />
        <div className="flex gap-2">{children}</div>
      </Form>
    </PageBody>
  );
}
