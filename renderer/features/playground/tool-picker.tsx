import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Selection } from "../../../main/playground/agent.ts";
import { api, type Outputs } from "../../api/client.ts";
import { type Connection, useConnections } from "../../api/queries.ts";
import { Badge, ConnectionName } from "../../ui/badge.tsx";
import { Checkbox } from "../../ui/form.tsx";
import { formatCount } from "../../ui/format.ts";
import { useSearch } from "../../ui/use-search.tsx";
import { toggled } from "../agents/toggled.ts";
import type { Chat } from "./use-chat.ts";

type Choices = Outputs["playground"]["choices"];

export interface Choosing extends Choices {
  connections: (Connection & { toolCount: number })[];
  selection: Selection;
  setSelection: (selection: Selection) => void;
}

export function useChoosing(chat: Chat | undefined): Choosing | undefined {
  const all = useConnections();
  const { data: choices } = useQuery(api.playground.choices.queryOptions(undefined, { throwOnError: true }));
  if (!choices || !chat) return undefined;
  const byConnection = Map.groupBy(choices.tools, ({ connectionId }) => connectionId);
  const connections = all
    .map((connection) => ({ ...connection, toolCount: byConnection.get(connection.id)?.length ?? 0 }))
    .filter(({ toolCount }) => toolCount > 0);
  const selection = chat.selection ?? choices.defaultSelection;
  return { ...choices, connections, selection, setSelection: chat.setSelection };
}

export function ToolPicker({ choosing, disabled }: { choosing: Choosing; disabled: boolean }): ReactNode {
  const { tools, maxTools, connections, selection, setSelection } = choosing;
  const { connectionIds } = selection;
  const toolIds = new Set(selection.toolIds);
  const chosen = new Set(
    tools.filter(({ id, connectionId }) => connectionIds.includes(connectionId) || toolIds.has(id)),
  );
  const { shown, search } = useSearch(tools, "a tool");

  const setConnection = (id: string, isOn: boolean): void => {
    const others = [...chosen].filter((tool) => tool.connectionId !== id && toolIds.has(tool.id));
    setSelection({ connectionIds: toggled(connectionIds, id, isOn), toolIds: others.map((tool) => tool.id) });
  };
  /** Leaving one tool out turns its whole connection into the rest of its tools. */
  const setTool = (tool: Choices["tools"][number], isOn: boolean): void => {
    const whole = toggled(connectionIds, tool.connectionId, false);
    const single = [...chosen].filter(({ connectionId }) => !whole.includes(connectionId)).map(({ id }) => id);
    setSelection({ connectionIds: whole, toolIds: toggled(single, tool.id, isOn) });
  };

  return (
    <aside aria-label="Taking part" className="flex w-64 shrink-0 flex-col gap-1.5 overflow-y-auto border-l p-4">
      <h2 className="font-semibold">Connections</h2>
      {connections.length === 0 && (
        <p className="text-muted">Publish a tool, and it appears here unless it is disabled or at Deny.</p>
      )}
      {connections.map(({ id, settings, toolCount }) => (
        <Checkbox
          key={id}
          disabled={disabled}
          checked={connectionIds.includes(id)}
          hint={formatCount(toolCount, "tool")}
          onChange={(isOn) => setConnection(id, isOn)}
        >
          <ConnectionName name={settings.account_alias} production={settings.production} />
        </Checkbox>
      ))}
      {tools.length > 0 && (
        <h2 className="mt-3 font-semibold">
          Tools <span className="font-normal text-muted">{chosen.size.toLocaleString()} chosen</span>
        </h2>
      )}
      {chosen.size > maxTools && (
        <p role="alert" className="text-bad">
          A model takes at most {maxTools}. Choose fewer.
        </p>
      )}
      {search && <div className="*:flex-wrap *:gap-1 [&_input]:w-full">{search}</div>}
      {shown.map((tool) => (
        <div key={tool.id} className="flex items-start justify-between gap-2">
          <Checkbox disabled={disabled} checked={chosen.has(tool)} onChange={(isOn) => setTool(tool, isOn)}>
            <code className="wrap-anywhere">{tool.name}</code>
          </Checkbox>
          <Badge tone={tool.permission === "ask" ? "warn" : "good"}>
            {tool.permission === "ask" ? "Ask" : "Allow"}
          </Badge>
        </div>
      ))}
    </aside>
  );
}
