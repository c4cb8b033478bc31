import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { type Tool, useConnections } from "../../api/queries.ts";
import { useUnmountSignal } from "../../api/use-unmount-signal.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { Form, FormProblem, SelectField } from "../../ui/form.tsx";
import { formatConnection } from "../../ui/format.ts";
import { toTool } from "./links.ts";

interface Props {
  tool: Tool;
  /** Absent in a list of tools, where the newest revision is copied. */
  editorText?: string;
  onClose: () => void;
}

export function CopyDialog({ tool, editorText, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const connections = useConnections();
  const provider = connections.find(({ id }) => id === tool.connectionId)?.settings.provider;
  const others = connections
    .filter(({ id, settings }) => id !== tool.connectionId && settings.provider !== "mcp")
    .toSorted((a, b) => Number(b.settings.provider === provider) - Number(a.settings.provider === provider));
  const [connectionId, setConnectionId] = useState(others[0]?.id ?? "");
  const getSignal = useUnmountSignal();
  const copy = useMutation({
    mutationFn: (input: Parameters<typeof client.tools.copy.mutate>[0]) =>
      client.tools.copy.mutate(input, { signal: getSignal() }),
    ...SHOWS_OWN_ERROR,
    onSuccess: async ({ id, latestRevision }) => {
      await refresh("tools");
      toast.success(`Copied, as revision ${latestRevision}. Nothing was published.`);
      await navigate(toTool(connectionId, id));
    },
  });
  const options = others.map(({ id, settings }) => [id, formatConnection(settings)]);
  const subject = editorText === undefined ? `Revision ${tool.latestRevision}, the newest,` : "The text in the editor";
  return (
    <Dialog
      title={`Copy ${tool.name}`}
      description={`${subject} is copied as a draft, or as a new revision of the tool with that name. Test cases are added to those that it has. Permissions do not follow.`}
      onClose={onClose}
    >
      <Form onSubmit={() => copy.mutate({ id: tool.id, connectionId, source: editorText })} error={copy.error}>
        {others.length === 0 ? (
          <p>Add another connection first.</p>
        ) : (
          <SelectField
            label="To the connection"
            value={connectionId}
            options={Object.fromEntries(options) as Record<string, string>}
            onChange={setConnectionId}
          />
        )}
        <FormProblem />
        <DialogActions onCancel={onClose}>
          <Button type="submit" look="primary" disabled={others.length === 0} busy={copy.isPending}>
            Copy
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
