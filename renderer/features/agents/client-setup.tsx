import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, type Outputs, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { CodeBlock } from "../../ui/code-block.tsx";
import { Fold } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { DiffView } from "../tools/diff-view.tsx";

type Client = Outputs["clients"]["list"][number];

interface Props {
  agent: { id: string; name: string };
  /** Known only just after it was issued. */
  token?: string;
  onConnected?: () => void;
}

/** Connect: shows what would change in a client's own configuration, and then writes it. */
export function ClientSetup(props: Props): ReactNode {
  // The files change behind Toolbooth's back.
  const { data: clients, error } = useQuery(api.clients.list.queryOptions(undefined, { staleTime: 0, gcTime: 0 }));
  const [chosenId, setChosenId] = useState<string>();
  const isNamed = ({ title }: Client): boolean => props.agent.name.toLowerCase().includes(title.toLowerCase());
  const client = clients?.find(({ id }) => id === chosenId) ?? clients?.find(isNamed) ?? clients?.[0];
  if (!clients || !client) return error && <Notice tone="bad">{error.message}</Notice>;
  const choices = Object.fromEntries(clients.map(({ id, title }) => [id, { label: title }]));
  return (
    <>
      <Segmented<string> label="Client" value={client.id} choices={choices} onChange={setChosenId} />
      <OneClient key={client.id} client={client} {...props} />
    </>
  );
}

function OneClient({ client, agent, token, onConnected }: Props & { client: Client }): ReactNode {
  const { id, title, path, before, after, problem, snippet, connectedAgent } = client;
  const replacedName = connectedAgent?.id === agent.id ? undefined : connectedAgent?.name;
  const connect = useMutation(api.clients.connect.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess: onConnected }));
  if (connect.data) {
    return (
      <Notice tone="good">
        Written to <code>{connect.data.path}</code>. Restart {title} to use it.
        {connect.data.backup && (
          <span className="block text-muted">
            The file as it was: <code>{connect.data.backup}</code>
          </span>
        )}
      </Notice>
    );
  }
  return (
    <>
      {problem ? (
        <Notice tone="warn">{problem}</Notice>
      ) : (
        <>
          <p className="wrap-anywhere text-muted">
            Connect puts this in <code className="text-ink">{path}</code>, and keeps the rest of the file and a backup.
            It issues a new token, so any earlier one of {agent.name} stops working.
          </p>
          {before ? (
            <DiffView before={{ label: "Now", text: before }} after={{ label: "After", text: after }} />
          ) : (
            <CodeBlock label="New entry" text={after} />
          )}
          {replacedName !== undefined && (
            <Notice tone="warn">
              {title} is connected as {replacedName}. It has one entry for Toolbooth, so it will have the tools of{" "}
              {agent.name} instead. The token of {replacedName} stays valid until you revoke it.
            </Notice>
          )}
          {connect.error && <Notice tone="bad">{connect.error.message}</Notice>}
          <Button
            look="primary"
            className="w-fit"
            busy={connect.isPending}
            onClick={() => connect.mutate({ id: agent.id, client: id })}
          >
            {replacedName === undefined ? `Connect ${title}` : `Replace ${replacedName} in ${title}`}
          </Button>
        </>
      )}
      {token && (
        <Fold title="Add it by hand" summary="" names={[]} startsOpen={problem !== null}>
          <p className="text-muted">Put this in your own configuration. In a project's, the token could reach git.</p>
          <CodeBlock label="Client setup" text={snippet.replace("<TOKEN>", token)} copyable />
        </Fold>
      )}
    </>
  );
}
