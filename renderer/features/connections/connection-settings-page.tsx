import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import { ConfirmButton } from "../../ui/dialog.tsx";
import { formatAlias, formatCount } from "../../ui/format.ts";
import { Missing } from "../../ui/missing.tsx";
import { Page, PageBody } from "../../ui/page.tsx";
import { ConnectionCrumb } from "./connection-crumb.tsx";
import { ConnectionForm } from "./form/connection-form.tsx";
import { useApprovalCount } from "./use-approval-count.ts";
import { useConnection } from "./use-connection.ts";

export function NewConnectionPage(): ReactNode {
  return (
    <Page title="Add connection">
      <PageBody narrow>
        <ConnectionForm />
      </PageBody>
    </Page>
  );
}

export function ConnectionSettingsPage(): ReactNode {
  const navigate = useNavigate();
  const connection = useConnection();
  const remove = useMutation(api.connections.delete.mutationOptions({ onSuccess: () => navigate({ to: "/" }) }));
  const approvalCount = useApprovalCount(connection?.id);
  if (!connection) return <Missing what="connection" />;
  const { id, version, settings } = connection;
  const approvalNote = approvalCount > 0 ? ` Deleting ends ${formatCount(approvalCount, "waiting approval")}.` : "";
  return (
    <Page
      title={
        <>
          <ConnectionCrumb connection={connection} /> Edit
        </>
      }
      actions={
        <ConfirmButton
          title={`Delete ${formatAlias(settings)}?`}
          description={`Its credentials are destroyed and its tools are removed, with all their revisions.${approvalNote} The activity log stays. This cannot be undone.`}
          action="Delete connection"
          onConfirm={() => remove.mutate({ id, version })}
        >
          Delete…
        </ConfirmButton>
      }
    >
      <PageBody narrow>
        <ConnectionForm current={connection} />
      </PageBody>
    </Page>
  );
}
