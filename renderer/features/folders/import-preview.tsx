import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useSubscription } from "@trpc/tanstack-react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { DirectoryPreview } from "../../../main/workspace/import-preview.ts";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { Button } from "../../ui/button.tsx";
import { CodeBlock } from "../../ui/code-block.tsx";
import { DialogActions } from "../../ui/dialog.tsx";
import { Checkbox, Form, FormProblem } from "../../ui/form.tsx";
import { formatCount } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import { ConnectionCard } from "./connection-card.tsx";
import { TargetChoice } from "./target-choice.tsx";

/** Checks a folder, and shows what loading it would do. Leaving cancels it. */
export function ImportPreview({ path, onClose }: { path: string; onClose: () => void }): ReactNode {
  const { data: step, error } = useSubscription(api.folders.preview.subscriptionOptions({ path }));
  if (error) return <Notice tone="bad">{error.message}</Notice>;
  if (!step || "checked" in step) {
    return (
      <Notice tone="neutral" actions={<Button onClick={onClose}>Cancel</Button>}>
        {step ? `Checked ${step.checked} of ${formatCount(step.total, "tool")}…` : "Reading the folder…"}
      </Notice>
    );
  }
  if ("previewId" in step) return <ImportForm {...step} onClose={onClose} />;
  return (
    <div className="flex flex-col gap-2">
      <Notice tone="bad">{formatCount(step.problems.length, "problem")} to fix first. Nothing was changed.</Notice>
      <CodeBlock label="Problems" text={step.problems.join("\n")} copyable />
    </div>
  );
}

interface Props {
  previewId: string;
  connections: DirectoryPreview[];
  onClose: () => void;
}

function ImportForm({ previewId, connections, onClose }: Props): ReactNode {
  const navigate = useNavigate();
  const [secrets, setSecrets] = useState<Record<string, string>>({});
  const [allowCommands, setAllowCommands] = useState(false);
  const [alternativeKeys, setAlternativeKeys] = useState<string[]>([]);
  const hasCommands = connections.some(({ command }) => command !== "");
  const load = useMutation(
    api.folders.import.mutationOptions({
      ...SHOWS_OWN_ERROR,
      onSuccess: async (loaded) => {
        await refresh("connections", "tools");
        const count = loaded.reduce((sum, { draftCount }) => sum + draftCount, 0);
        toast.success(`Imported. ${formatCount(count, "tool")} to review; nothing was published.`);
        const { connectionId = "" } = loaded.find(({ draftCount }) => draftCount > 0) ?? loaded[0] ?? {};
        await navigate({ to: "/connections/$connectionId", params: { connectionId } });
      },
    }),
  );
  return (
    <Form onSubmit={() => load.mutate({ previewId, secrets, allowCommands, alternativeKeys })} error={load.error}>
      {connections.map(({ alternative, ...first }) => {
        const chosen = alternative && alternativeKeys.includes(alternative.key) ? alternative : first;
        const chooseTarget = (key: string): void => {
          const otherKeys = alternativeKeys.filter((each) => each !== alternative?.key);
          setAlternativeKeys(key === first.key ? otherKeys : [...otherKeys, key]);
        };
        return (
          <ConnectionCard key={first.key} preview={chosen} secrets={secrets} onSecrets={setSecrets}>
            {alternative && <TargetChoice targets={[first, alternative]} value={chosen.key} onChange={chooseTarget} />}
          </ConnectionCard>
        );
      })}
      {hasCommands && (
        <Checkbox
          checked={allowCommands}
          onChange={setAllowCommands}
          hint="They run with your rights, as soon as they are imported."
        >
          I trust the commands above
        </Checkbox>
      )}
      <FormProblem />
      <DialogActions onCancel={onClose}>
        <Button type="submit" look="primary" disabled={hasCommands && !allowCommands} busy={load.isPending}>
          Import
        </Button>
      </DialogActions>
    </Form>
  );
}
