import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Ellipsis } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import type { Tool } from "../../api/queries.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { useCommands } from "../../ui/commands.ts";
import { Confirm } from "../../ui/dialog.tsx";
import { formatList } from "../../ui/format.ts";
import { Menu } from "../../ui/menu.tsx";
import { type Choices, Segmented, Switch } from "../../ui/toggles.tsx";
import { AskOptionsButton } from "../approvals/ask-options.tsx";
import { CopyDialog } from "./copy-dialog.tsx";

export const PERMISSIONS: Choices<Tool["permission"]> = {
  deny: { label: "Deny", tone: "bad" },
  ask: { label: "Ask", tone: "warn" },
  allow: { label: "Allow", tone: "good" },
};

const STATUSES: Record<Tool["status"], [label: string, tone: Tone]> = {
  draft: ["Draft", "neutral"],
  published: ["Published", "good"],
  "unpublished-changes": ["Unpublished changes", "warn"],
  "held-back": ["Held back", "bad"],
  disabled: ["Disabled", "neutral"],
  archived: ["Archived", "neutral"],
};

export function ToolStatus({ tool }: { tool: Tool }): ReactNode {
  const [label, tone] = tool.unverified ? (["Could not be verified", "bad"] as const) : STATUSES[tool.status];
  return <Badge tone={tone}>{label}</Badge>;
}

/** The enabled switch and the permission of a published tool. */
export function ToolSettings({ tool }: { tool: Tool }): ReactNode {
  const { id, version, name, enabled, permission } = tool;
  const configure = useMutation(
    api.tools.configure.mutationOptions({
      onSuccess: ({ clearedAgents }) => {
        if (clearedAgents.length > 0) toast.info(`Deny also cleared the exceptions of ${formatList(clearedAgents)}.`);
      },
      onSettled: () => refresh("tools"),
    }),
  );
  return (
    <>
      <Switch
        label={`${name} is enabled`}
        value={enabled}
        onChange={(value) => configure.mutate({ id, version, enabled: value })}
      />
      <Segmented
        label={`Permission for ${name}`}
        value={permission}
        choices={PERMISSIONS}
        onChange={(value) => configure.mutate({ id, version, permission: value })}
      />
      <AskOptionsButton tool={tool} />
    </>
  );
}

interface MenuProps {
  tool: Tool;
  /** On the tool's own page, where the command palette offers the same. */
  isInPalette?: boolean;
  /** On the tool's own page, the text that Copy takes. */
  editorText?: string;
  onDeleted?: () => void;
}

export function ToolMenu({ tool, isInPalette = false, editorText, onDeleted }: MenuProps): ReactNode {
  const { id, version, name, status, kind } = tool;
  const [asking, setAsking] = useState<"copy" | "archive" | "delete" | null>(null);
  const archive = useMutation(api.tools.archive.mutationOptions());
  const restore = useMutation(api.tools.restore.mutationOptions());
  const remove = useMutation(api.tools.delete.mutationOptions({ onSuccess: onDeleted }));
  const navigate = useNavigate();
  const revise = (): void =>
    void navigate({
      to: "/connections/$connectionId/assistant",
      params: { connectionId: tool.connectionId },
      search: { toolId: id },
    });
  const close = (): void => setAsking(null);
  const items = {
    ...(kind !== "upstream" && status !== "archived" && { "Revise with the assistant": revise }),
    ...(kind !== "upstream" && { "Copy to another connection…": () => setAsking("copy") }),
    ...(status === "archived"
      ? { Restore: () => restore.mutate({ id, version }) }
      : { "Archive…": () => setAsking("archive") }),
    "Delete…": () => setAsking("delete"),
  };
  useCommands(isInPalette ? Object.entries(items).map(([label, run]) => ({ label, run })) : []);
  return (
    <>
      <Menu items={items}>
        <Button look="quiet" aria-label={`More actions for ${name}`} className="px-1.5!">
          <Ellipsis />
        </Button>
      </Menu>
      {asking === "copy" && <CopyDialog tool={tool} editorText={editorText} onClose={close} />}
      {asking === "archive" && (
        <Confirm
          title={`Archive ${name}?`}
          description="Agents lose it at once, and its permissions and grants are removed. Its revisions stay, and a restored tool starts again at Ask."
          action="Archive"
          onConfirm={() => archive.mutate({ id, version })}
          onClose={close}
        />
      )}
      {asking === "delete" && (
        <Confirm
          title={`Delete ${name}?`}
          description="The tool and all its revisions are removed for good. The activity log stays."
          action="Delete"
          onConfirm={() => remove.mutate({ id, version })}
          onClose={close}
        />
      )}
    </>
  );
}
