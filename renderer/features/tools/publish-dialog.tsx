import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { failureOf } from "../../api/link.ts";
import { refresh } from "../../api/live.ts";
import type { Connection, Tool } from "../../api/queries.ts";
import { useUnmountSignal } from "../../api/use-unmount-signal.ts";
import { ConnectionName } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { Checkbox, Form, FormProblem, TextField } from "../../ui/form.tsx";
import { formatCount } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import { Facts } from "../../ui/page.tsx";
import { ChangedConditions } from "../approvals/changed-conditions.tsx";
import { describeConditions } from "../approvals/condition-rows.ts";
import { formatStricterSettings } from "../folders/format-settings.ts";
import { announcePublished } from "./announce-published.ts";
import { hasFailed, useReplay } from "./cases/use-cases.ts";
import { ChangedElsewhere } from "./changed-elsewhere.tsx";
import { PublishReview } from "./publish-review.tsx";
import { PERMISSIONS } from "./tool-controls.tsx";
import type { Definition } from "./use-validation.ts";

/** The saved revision that is to be published, and the tool as it stood when that was saved. */
export interface Candidate {
  tool: Tool;
  revision: number;
  source: string;
  definition: Definition;
  /** The tool as it was shown before, if publishing it was refused as stale. */
  outdated?: Tool;
}

interface Props {
  candidate: Candidate;
  connection: Connection;
  onStale: () => void;
  onClose: () => void;
}

export function PublishDialog({ candidate, connection, onStale, onClose }: Props): ReactNode {
  const { tool, revision, source, definition, outdated } = candidate;
  const { id, version, publishedRevision, conditions } = tool;
  const { account_alias, production, tool_prefix } = connection.settings;
  const isFirst = publishedRevision === null;
  const [enable, setEnable] = useState(true);
  const [prefix, setPrefix] = useState<{ connectionVersion: number; value: string }>();
  const { data: imported = {} } = useQuery(api.folders.importedSettings.queryOptions({ id }, { gcTime: 0 }));
  const replaying = useReplay(id, source);
  const failureCount = replaying.data?.filter(hasFailed).length ?? 0;
  const changedArguments = useQuery(
    api.approvals.listChangedArguments.queryOptions(
      { id, version, inputSchema: definition.inputSchema },
      { enabled: conditions !== null },
    ),
  );
  const changes = changedArguments.data ?? [];
  // A confirmation is for the conditions that were on show, which a newer version may have replaced.
  const [confirmedVersion, setConfirmedVersion] = useState<number>();
  const confirmConditions = confirmedVersion === version;

  const getSignal = useUnmountSignal();
  const publish = useMutation({
    mutationFn: (input: Parameters<typeof client.tools.publish.mutate>[0]) =>
      client.tools.publish.mutate(input, { signal: getSignal() }),
    ...SHOWS_OWN_ERROR,
    onSuccess: async (outcome) => {
      await refresh("tools", "connections");
      announcePublished(outcome);
      onClose();
    },
    onError: (error) => {
      const { code, suggestion = "" } = failureOf(error) ?? {};
      if (code === "stale") onStale();
      if (code === "name-clash") setPrefix(prefix ?? { connectionVersion: connection.version, value: suggestion });
    },
  });

  const name = (prefix?.value ?? tool_prefix) + definition.name;
  const permission = PERMISSIONS[tool.permission].label;
  return (
    <Dialog
      title={`Publish ${name}`}
      description={`Agents get revision ${revision}, exactly as it is saved.`}
      wide
      onClose={onClose}
    >
      <Form
        onSubmit={() => publish.mutate({ id, version, revision, enable, prefix, confirmConditions })}
        error={publish.error}
      >
        {outdated && <ChangedElsewhere before={outdated} after={tool} />}
        <Facts
          facts={{
            Connection: <ConnectionName name={account_alias} production={production} />,
            "Proposed by": tool.proposedBy && `The agent ${tool.proposedBy}`,
            Requests: definition.readOnly ? "Reads only" : "Can write",
            Permission: isFirst
              ? formatStricterSettings(imported)
                ? `Starts as ${formatStricterSettings(imported)}, as in the imported connection.json`
                : "Ask: each call waits for your answer"
              : `Stays at ${permission}${tool.enabled ? "" : ", and disabled"}`,
            Conditions:
              conditions && tool.permission === "ask" ? `These stay: ${describeConditions(conditions)}` : null,
            Renamed: !isFirst && name !== tool.name ? `From ${tool.name}. Its permissions and grants follow.` : null,
          }}
        />
        {isFirst && imported.enabled !== false && (
          <Checkbox checked={enable} onChange={setEnable}>
            Enable it now
          </Checkbox>
        )}
        {prefix && (
          <>
            <TextField
              label="Tool prefix for this connection"
              name="tool_prefix"
              mono
              value={prefix.value}
              onChange={(value) => setPrefix({ ...prefix, value })}
            />
            <Notice tone="neutral">The prefix also goes before the names of this connection's other tools.</Notice>
          </>
        )}
        {changes.length > 0 && (
          <ChangedConditions
            changes={changes}
            isConfirmed={confirmConditions}
            onConfirm={(isConfirmed) => setConfirmedVersion(isConfirmed ? version : undefined)}
          />
        )}
        <FormProblem />
        {failureCount > 0 && (
          <Notice tone="bad">
            {failureCount} of {formatCount(replaying.data?.length ?? 0, "case")} {failureCount === 1 ? "fails" : "fail"}{" "}
            on this revision.
          </Notice>
        )}
        <PublishReview candidate={candidate} replaying={replaying} />
        <DialogActions onCancel={onClose}>
          <Button
            type="submit"
            look={failureCount > 0 ? "danger" : "primary"}
            disabled={changes.length > 0 && !confirmConditions}
            busy={publish.isPending || replaying.isFetching || changedArguments.isFetching}
          >
            {prefix ? "Set the prefix and publish" : "Publish"}
            {failureCount > 0 && " anyway"}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
