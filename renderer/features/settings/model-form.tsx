import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { api, client, type Inputs, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { Button } from "../../ui/button.tsx";
import { ConfirmButton } from "../../ui/dialog.tsx";
import { Form, FormProblem, SelectField, TextField } from "../../ui/form.tsx";
import { formatDuration } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import type { Model } from "./use-model.ts";

type Provider = Model["provider"];
type Values = Pick<Model, "provider" | "name" | "base_url"> & { key: string };

const TITLES: Record<Provider, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  compatible: "OpenAI-compatible, such as Ollama",
};
const USUAL: Record<Provider, { base_url: string; example: string }> = {
  anthropic: { base_url: "https://api.anthropic.com/v1", example: "claude-sonnet-4-5" },
  openai: { base_url: "https://api.openai.com/v1", example: "gpt-5" },
  compatible: { base_url: "http://localhost:11434/v1", example: "qwen3" },
};

function startOf(provider: Provider, model: Model | null): Values {
  const { name, base_url } = model?.provider === provider ? model : { name: "", ...USUAL[provider] };
  return { provider, name, base_url, key: "" };
}

export function ModelForm({ model }: { model: Model | null }): ReactNode {
  const [edited, setEdited] = useState<Values>();
  const values = edited ?? startOf(model?.provider ?? "anthropic", model);
  const input: Inputs["model"]["save"] = { ...values, key: values.key.trim() || undefined };
  const onSuccess = async (): Promise<void> => {
    await refresh("model");
    setEdited(undefined);
  };
  const save = useMutation(api.model.save.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess }));
  const remove = useMutation(api.model.remove.mutationOptions({ onSuccess }));
  const testing = useRef<AbortController>(null);
  const test = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: () => client.model.test.mutate(input, { signal: (testing.current = new AbortController()).signal }),
  });
  const forgetOutcomes = (): void => {
    test.reset();
    save.reset();
    testing.current?.abort();
  };
  const after = (act: () => void) => (): void => {
    forgetOutcomes();
    act();
  };
  const set = (changes: Partial<Values>): void => after(() => setEdited({ ...values, ...changes }))();

  const hasKey = model?.key === "saved";
  const keepsKey = hasKey && URL.parse(values.base_url)?.origin === new URL(model.base_url).origin;
  const keyHint = [
    keepsKey ? "Leave it empty to keep the saved key." : "It is kept in the vault, and sent only to this address.",
    hasKey && !keepsKey && `The saved key is only for ${model.host}.`,
    !keepsKey && values.provider === "compatible" && "A local server usually needs none.",
  ];
  return (
    <Form onSubmit={after(() => save.mutate(input))} error={save.error ?? test.error}>
      {model?.key === "outdated" && (
        <Notice tone="warn">
          The default proxy or CA has changed. Together they can read the key, so enter it again.
        </Notice>
      )}
      <div className="grid grid-cols-2 gap-4">
        <SelectField
          label="Model provider"
          value={values.provider}
          options={TITLES}
          onChange={(provider) => set(startOf(provider, model))}
        />
        <TextField
          mono
          label="Model name"
          name="name"
          placeholder={USUAL[values.provider].example}
          value={values.name}
          onChange={(name) => set({ name })}
        />
        <TextField
          mono
          label="Base URL"
          name="base_url"
          value={values.base_url}
          onChange={(base_url) => set({ base_url })}
        />
        <TextField
          mono
          type="password"
          autoComplete="new-password"
          label="API key"
          name="key"
          placeholder={keepsKey ? "Saved" : undefined}
          hint={keyHint.filter(Boolean).join(" ")}
          value={values.key}
          onChange={(key) => set({ key })}
        />
      </div>
      <FormProblem />
      {save.isSuccess && <Notice tone="good">The model is saved.</Notice>}
      {test.data && (
        <Notice tone="good">
          {test.data.name} at {test.data.host} answered in {formatDuration(test.data.durationMs)}.
        </Notice>
      )}
      <div className="flex gap-2">
        <Button type="submit" look={model ? "plain" : "primary"} busy={save.isPending} disabled={!edited}>
          Save model
        </Button>
        <Button busy={test.isPending} onClick={after(() => test.mutate())}>
          Test model
        </Button>
        {test.isPending && <Button onClick={forgetOutcomes}>Cancel</Button>}
        <span className="flex-1" />
        {model && (
          <ConfirmButton
            title="Remove the model?"
            description="Its key is destroyed. The Schema Assistant and the Playground then need another model."
            action="Remove model"
            onConfirm={after(() => remove.mutate())}
          >
            Remove…
          </ConfirmButton>
        )}
      </div>
    </Form>
  );
}
