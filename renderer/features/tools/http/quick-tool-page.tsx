import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { api, client, type Inputs, SHOWS_OWN_ERROR } from "../../../api/client.ts";
import { refresh } from "../../../api/live.ts";
import { clearWindowState, useWindowState } from "../../../api/window-state.ts";
import { Button } from "../../../ui/button.tsx";
import { Form, FormProblem, SelectField, TextField } from "../../../ui/form.tsx";
import { RestoredNotice } from "../../../ui/notice.tsx";
import { Page, PageBody } from "../../../ui/page.tsx";
import { announcePublished } from "../announce-published.ts";
import { toTool } from "../links.ts";
import { METHODS } from "./examples.ts";
import { QuickToolValues } from "./quick-tool-values.tsx";

type Values = Inputs["quickTool"]["create"];

const STATUSES = { enabled: "Published, at Ask", disabled: "Published, but disabled", draft: "Draft" };

const STATE_KEY = "quick tool";

const BLANK: Values = {
  status: "enabled",
  name: "",
  description: "",
  input_schema: '{\n  "type": "object",\n  "properties": {},\n  "required": []\n}',
  endpoint: "",
  method: "POST",
  timeout_ms: "10000",
  headers: "",
  query: "",
};

export function QuickToolPage(): ReactNode {
  const { data: unsaved } = useQuery(api.quickTool.unsaved.queryOptions(undefined, { gcTime: 0 }));
  return (
    <Page title="Quick HTTP tool">
      <PageBody narrow>{unsaved !== undefined && <QuickForm unsaved={unsaved} />}</PageBody>
    </Page>
  );
}

function QuickForm({ unsaved }: { unsaved: Values | null }): ReactNode {
  const navigate = useNavigate();
  // `unsaved` is the copy that survives a restart, which has no secrets and no headers that failed to parse.
  const [values, setValues] = useWindowState(STATE_KEY, unsaved ?? BLANK);
  const [restored] = useState(unsaved && values);
  const create = useMutation(
    api.quickTool.create.mutationOptions({
      ...SHOWS_OWN_ERROR,
      onSuccess: async ({ id, connectionId, news }) => {
        if (news) announcePublished(news);
        await refresh("connections", "tools");
        await navigate(toTool(connectionId, id));
        clearWindowState(STATE_KEY);
      },
    }),
  );
  const replace = (next: Values | null): void => {
    setValues(next ?? BLANK);
    create.reset();
    // A form that cannot be kept safe can still be filled in and saved.
    client.quickTool.keepUnsaved.mutate(next).catch(() => undefined);
  };
  const field = <Name extends keyof Values>(
    name: Name,
  ): { name: Name; value: Values[Name]; onChange: (value: Values[Name]) => void } => ({
    name,
    value: values[name],
    onChange: (value) => replace({ ...values, [name]: value }),
  });
  return (
    <Form onSubmit={() => create.mutate(values)} error={create.error}>
      {values === restored ? (
        <RestoredNotice onDiscard={() => replace(null)}>
          Your unsaved form was recovered{values === unsaved && ", without any secret that it held"}.
        </RestoredNotice>
      ) : (
        <p className="text-muted">
          One request as a tool. Toolbooth makes a connection for it, and moves any secret to the vault.
        </p>
      )}
      <div className="grid grid-cols-[minmax(0,1fr)_12rem] gap-3">
        <TextField label="Name" placeholder="Order status" autoFocus {...field("name")} />
        <SelectField label="Status" options={STATUSES} {...field("status")} />
      </div>
      <TextField label="Description" rows={2} hint="Agents choose by it." {...field("description")} />
      <div className="grid grid-cols-[7rem_minmax(0,1fr)_6.5rem] gap-3">
        <SelectField label="Method" options={METHODS} {...field("method")} />
        <TextField label="Endpoint URL" mono placeholder="https://api.example.com/orders/{id}" {...field("endpoint")} />
        <TextField label="Timeout (ms)" inputMode="numeric" {...field("timeout_ms")} />
      </div>
      {values.method === "GRAPHQL" && <TextField label="GraphQL document" mono rows={5} {...field("query")} />}
      <TextField label="Headers" mono rows={3} placeholder='{ "Authorization": "Bearer …" }' {...field("headers")} />
      <QuickToolValues form={values} onChange={(changes) => replace({ ...values, ...changes })} />
      <TextField
        label="Input schema"
        mono
        rows={8}
        hint="Each {name} in the URL takes an argument. The others go to the query for GET and DELETE, else to the body."
        {...field("input_schema")}
      />
      <FormProblem />
      <Button type="submit" look="primary" className="w-fit" busy={create.isPending}>
        Create tool
      </Button>
    </Form>
  );
}
