import { useNavigate } from "@tanstack/react-router";
import { Command } from "cmdk";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { client } from "../api/client.ts";
import { useAgents, useConnections, useTools } from "../api/queries.ts";
import { useLastFilterParams } from "../features/activity/search-params.ts";
import { toTool } from "../features/tools/links.ts";
import { useWaysToAddTool } from "../features/tools/use-ways-to-add.ts";
import { currentCommands } from "../ui/commands.ts";
import { DIALOG_STYLE, OVERLAY_STYLE } from "../ui/dialog.tsx";
import { returnFocus } from "../ui/focus.ts";
import { formatConnection, formatShortcut } from "../ui/format.ts";
import { usePause } from "./use-pause.ts";
import { useLongList } from "../ui/use-long-list.tsx";

/** By the id of their section under Settings. */
const SETTINGS = {
  port: "MCP port",
  model: "Model",
  log: "Log retention",
  network: "Proxy and CA",
  passphrase: "Passphrase",
  backup: "Back up or restore",
};

interface Item {
  label: string;
  detail: string;
  run: () => unknown;
}

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  const matches = useItems().filter(({ label, detail }) =>
    words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
  );
  const { shown, showAll } = useLongList(matches);
  const choose = ({ run }: Item): void => {
    onClose();
    run();
  };
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className={OVERLAY_STYLE} />
        <Dialog.Content
          onCloseAutoFocus={returnFocus}
          aria-describedby={undefined}
          className={`${DIALOG_STYLE} max-w-xl`}
        >
          <Dialog.Title className="sr-only">Command palette</Dialog.Title>
          <Command label="Command palette" shouldFilter={false} loop>
            <Command.Input
              value={search}
              onValueChange={setSearch}
              placeholder="Go to a tool, connection or agent, or run a command"
              className="h-11 w-full border-b px-4 text-sm outline-none placeholder:text-muted"
            />
            <Command.List className="max-h-80 overflow-y-auto p-1.5">
              <Command.Empty className="p-4 text-center text-muted">Nothing matches.</Command.Empty>
              {shown.map((item, index) => (
                <Command.Item
                  key={`${index} ${item.label}`}
                  value={`${index} ${item.label}`}
                  onSelect={() => choose(item)}
                  className="flex h-8 items-center justify-between gap-4 rounded-md px-2.5 select-none data-[selected=true]:bg-hover"
                >
                  <span className="truncate">{item.label}</span>
                  <span className="truncate text-xs text-muted">{item.detail}</span>
                </Command.Item>
              ))}
            </Command.List>
            {showAll && <div className="border-t px-4 py-2">{showAll}</div>}
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function useItems(): Item[] {
  const navigate = useNavigate();
  const [connections, tools, agents] = [useConnections(), useTools(), useAgents()];
  const pause = usePause();
  const waysToAddTool = useWaysToAddTool();
  const [activityFilter] = useLastFilterParams();
  const pages = {
    Overview: "/",
    Approvals: "/approvals",
    Activity: "/activity",
    Agents: "/agents",
    Playground: "/playground",
    Settings: "/settings",
    "Tools as files: export or import a Toolbooth folder": "/files",
    "Add connection": "/connections/new",
    "Quick HTTP tool": "/quick",
    "Import an API: OpenAPI, Postman, curl or GraphQL": "/import",
    "Add agent": "/agents/new",
  } as const;

  return [
    ...currentCommands().flatMap(({ label, key, run }) =>
      label ? { label, detail: key ? formatShortcut(key) : "", run } : [],
    ),
    ...Object.entries(pages).map(([label, to]) => ({
      label,
      detail: "",
      run: () => navigate({ to, search: to === "/activity" ? activityFilter : {} }),
    })),
    ...Object.entries(SETTINGS).map(([hash, label]) => ({
      label,
      detail: "Settings",
      run: () => navigate({ to: "/settings", hash }),
    })),
    { label: pause.label, detail: "", run: pause.toggle },
    ...connections.flatMap((connection): Item[] => {
      const { id, settings } = connection;
      const params = { connectionId: id };
      const name = formatConnection(settings);
      return [
        { label: name, detail: "Connection", run: () => navigate({ to: "/connections/$connectionId", params }) },
        ...Object.entries(waysToAddTool(connection)).map(([label, run]) => ({
          label: `Add Custom Tool: ${label}`,
          detail: name,
          run,
        })),
        {
          label: "Edit connection",
          detail: name,
          run: () => navigate({ to: "/connections/$connectionId/settings", params }),
        },
        ...tools
          .filter((tool) => tool.connectionId === id)
          .map((tool) => ({ label: tool.name, detail: name, run: () => navigate(toTool(id, tool.id)) })),
      ];
    }),
    ...agents.map(({ id, name }) => ({
      label: name,
      detail: "Agent",
      run: () => navigate({ to: "/agents/$agentId", params: { agentId: id } }),
    })),
    ...(["light", "dark", "system"] as const).map((theme) => ({
      label: `Use the ${theme} theme`,
      detail: "",
      run: () => client.settings.setTheme.mutate(theme),
    })),
  ];
}
