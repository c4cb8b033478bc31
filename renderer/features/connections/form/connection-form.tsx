import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, client, type Inputs, SHOWS_OWN_ERROR } from "../../../api/client.ts";
import { failureOf } from "../../../api/link.ts";
import { refresh } from "../../../api/live.ts";
import { type Connection, useNetworkDefaults, useProvider } from "../../../api/queries.ts";
import { clearWindowState } from "../../../api/window-state.ts";
import { Button } from "../../../ui/button.tsx";
import { Checkbox, Fold, Form, FormProblem, SelectField, TextField } from "../../../ui/form.tsx";
import { formatCount } from "../../../ui/format.ts";
import { Notice, RestoredNotice } from "../../../ui/notice.tsx";
import { useApprovalCount } from "../use-approval-count.ts";
import {
  bind,
  bindBox,
  canKeepSecrets,
  type FormValues,
  getRemovalKey,
  hasBehaviorChange,
  inputFrom,
  runsCommand,
  valuesForMethod,
  valuesFrom,
} from "./form-values.ts";
import { CommandFields, ConfirmCommand } from "./command-fields.tsx";
import { NetworkFields } from "./network-fields.tsx";
import { changedEntries, StaleNotice, TestResult } from "./notices.tsx";
import { PolicyFields } from "./policy-fields.tsx";
import { ProviderPicker } from "./provider-picker.tsx";
import { useSecretFields } from "./secret-fields.ts";
import { SignInFields } from "./sign-in-fields.tsx";
import { useFormValues } from "./use-form-values.ts";

const TRANSPORTS: Record<string, string> = { url: "At a URL", command: "A command on this computer" };

/** Adds a connection, or changes `current`. */
export function ConnectionForm({ current }: { current?: Connection }): ReactNode {
  const navigate = useNavigate();
  const [base, setBase] = useState(current);
  const firstProvider = useProvider(current?.settings.provider ?? "custom");
  const blank = { ...useNetworkDefaults(), log_bodies: "true" };
  const stateKey = `connection ${current?.id ?? "new"}`;
  const { values, setValues, isRestored, reset } = useFormValues(stateKey, () =>
    current ? valuesFrom(firstProvider, current.settings) : { ...blank, ...valuesForMethod(firstProvider) },
  );
  const [testPath, setTestPath] = useState("");
  const provider = useProvider(values.provider ?? "");
  const secrets = useSecretFields(provider, values);
  const storedValues = base && valuesFrom(provider, base.settings);
  const storedNames = base && storedValues?.transport === values.transport ? base.secretNames : [];
  const approvalCount = useApprovalCount(base?.id);
  const input = (): Inputs["connections"]["create"] => ({
    ...inputFrom(
      values,
      provider,
      secrets.fields.map(({ name }) => name),
    ),
    removedSecretNames: storedNames.filter((name) => values[getRemovalKey(name)] === "true"),
  });
  const needsBrowser = values.method === "authorization_code" && !runsCommand(values);
  const isServer = provider.id === "mcp";

  const test = useMutation(api.connections.test.mutationOptions(SHOWS_OWN_ERROR));
  const save = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async (confirmedCommand?: string) => {
      test.reset();
      const form = { ...input(), confirmedCommand };
      if (!base) return client.connections.create.mutate(form);
      const saved = await client.connections.update.mutate({ ...form, id: base.id, version: base.version });
      if (saved.endedApprovalCount > 0)
        toast(`Saved. That ended ${formatCount(saved.endedApprovalCount, "waiting approval")}.`);
      return saved;
    },
    onSuccess: async ({ id, signIn }) => {
      clearWindowState(stateKey);
      await refresh("connections");
      const search = signIn.state === "signed-out" ? ({ signIn: true } as const) : {};
      await navigate({ to: "/connections/$connectionId", params: { connectionId: id }, search });
    },
  });
  const replace = (next: FormValues): void => {
    setValues(next);
    test.reset();
  };
  const editing = { values, set: (changes: FormValues): void => replace({ ...values, ...changes }) };
  const runTest = (confirmedCommand?: string): void => {
    save.reset();
    test.mutate({
      ...input(),
      confirmedCommand,
      account_alias: values.account_alias || "Test",
      id: base?.id,
      path: testPath,
    });
  };
  const rebase = (onto: Connection, from: Connection): void => {
    const mine = changedEntries(valuesFrom(provider, from.settings), values);
    setValues({ ...valuesFrom(provider, onto.settings), ...(Object.fromEntries(mine) as FormValues) });
    setBase(onto);
    save.reset();
  };
  const unconfirmed = [save, test].find(({ error }) => failureOf(error)?.code === "unconfirmed");
  const toConfirm = failureOf(unconfirmed?.error)?.suggestion;
  const isStale = failureOf(save.error)?.code === "stale";

  return (
    <Form
      onSubmit={() => save.mutate(undefined)}
      error={isStale || toConfirm ? null : (save.error ?? test.error ?? secrets.error)}
    >
      {isRestored && (
        <RestoredNotice onDiscard={reset}>Your unsaved input was restored, except for secrets.</RestoredNotice>
      )}
      {!current && (
        <ProviderPicker
          value={provider.id}
          onChange={(chosen) => {
            save.reset();
            const kept = { account_alias: values.account_alias ?? "", "policy.files": String(chosen.movesFiles) };
            replace({ ...blank, ...kept, ...valuesForMethod(chosen) });
          }}
        />
      )}
      <TextField
        label="Name"
        placeholder={provider.isBuiltIn ? provider.title : "Billing"}
        autoFocus={!current}
        {...bind(editing, "account_alias")}
      />
      {isServer && <SelectField label="It is" options={TRANSPORTS} {...bind(editing, "transport")} />}
      {runsCommand(values) ? (
        <CommandFields editing={editing} storedNames={storedNames} />
      ) : (
        <>
          <TextField
            label={provider.address.label}
            mono
            placeholder={provider.address.example}
            hint={provider.address.hint}
            {...bind(editing, "base_url")}
          />
          <SignInFields
            {...{ provider, editing }}
            secrets={secrets.fields}
            stored={storedValues && { names: storedNames, areKept: canKeepSecrets(provider, values, storedValues) }}
          />
        </>
      )}
      {(base || !needsBrowser) && (
        <div className="flex items-end gap-2">
          {!provider.isBuiltIn && !isServer && (
            <TextField
              label="Path to test (optional)"
              className="flex-1"
              mono
              placeholder="/me"
              value={testPath}
              onChange={(path) => {
                setTestPath(path);
                test.reset();
              }}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
                // The default action submits the form, which would save untested credentials.
                event.preventDefault();
                if (!test.isPending) runTest();
              }}
            />
          )}
          <Button className="h-8!" busy={test.isPending} onClick={() => runTest()}>
            Test connection
          </Button>
        </div>
      )}
      {test.data && <TestResult result={test.data} />}

      <hr />
      <TextField
        label="Tool prefix (optional)"
        mono
        placeholder={provider.isBuiltIn ? `${provider.id.split("-")[0]}_` : "billing_"}
        hint="Goes before the name of each of this connection's tools."
        {...bind(editing, "tool_prefix")}
      />
      <Checkbox hint="Shown wherever the connection appears, approvals included." {...bindBox(editing, "production")}>
        This is a production system
      </Checkbox>
      <Checkbox hint="Requests, replies and results. Arguments are always kept." {...bindBox(editing, "log_bodies")}>
        Keep bodies in the activity log
      </Checkbox>
      {!isServer && <PolicyFields {...{ provider, editing }} />}
      {!runsCommand(values) && (
        <Fold
          title="Proxy and CA"
          summary={[values.proxy_url, values.ca_file && "an extra CA"].filter(Boolean).join(", ")}
          names={["proxy_url", "ca_file"]}
        >
          <NetworkFields editing={editing} />
        </Fold>
      )}
      {toConfirm && (
        <ConfirmCommand
          line={toConfirm}
          onConfirm={() => (unconfirmed === save ? save.mutate(toConfirm) : runTest(toConfirm))}
          onCancel={() => unconfirmed?.reset()}
        />
      )}

      <div className="sticky bottom-0 -mx-1 -mb-6 flex flex-col gap-3 border-t bg-page px-1 py-3">
        <FormProblem />
        {isStale && base && current && <StaleNotice from={base} to={current} onReload={() => rebase(current, base)} />}
        {approvalCount > 0 && storedValues && hasBehaviorChange(values, storedValues) && (
          <Notice tone="warn">Saving ends {formatCount(approvalCount, "waiting approval")} on this connection.</Notice>
        )}
        <Button type="submit" look="primary" className="w-fit" busy={save.isPending}>
          {current ? "Save changes" : needsBrowser ? "Add and sign in" : "Add connection"}
        </Button>
      </div>
    </Form>
  );
}
