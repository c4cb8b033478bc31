import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useNetworkDefaults } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem } from "../../ui/form.tsx";
import { Section } from "../../ui/page.tsx";
import { type FormValues, proxyLoginFrom } from "../connections/form/form-values.ts";
import { NetworkFields } from "../connections/form/network-fields.tsx";

export function NetworkSection(): ReactNode {
  const [edits, setEdits] = useState<FormValues>({});
  const values: FormValues = { ...useNetworkDefaults(), ...edits };
  const onSuccess = (): void => {
    setEdits({});
    toast.success("New connections will start with this proxy and CA.");
  };
  const save = useMutation(api.settings.setNetwork.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess }));
  const { proxy_url, ca_file } = values;
  return (
    <Section
      title="Proxy and CA"
      hint="What new connections start with. An existing one changes only under Edit connection. The model and documentation pages are reached through these too."
    >
      <Form
        onSubmit={() => save.mutate({ proxy_url, ca_file, token_input: proxyLoginFrom(values) })}
        error={save.error}
      >
        <NetworkFields editing={{ values, set: (changes) => setEdits({ ...edits, ...changes }) }} />
        <FormProblem />
        <Button type="submit" className="w-fit" busy={save.isPending} disabled={Object.keys(edits).length === 0}>
          Save defaults
        </Button>
      </Form>
    </Section>
  );
}
