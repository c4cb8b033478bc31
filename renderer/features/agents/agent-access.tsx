import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Verdict } from "../../../main/agents/permission.ts";
import { api } from "../../api/client.ts";
import { type Agent, type Connection, type Tool, useConnections, useTools } from "../../api/queries.ts";
import { Badge, ConnectionName } from "../../ui/badge.tsx";
import { Checkbox } from "../../ui/form.tsx";
import { List, Section } from "../../ui/page.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { useSearch } from "../../ui/use-search.tsx";
import { inListOrder } from "../tools/list-order.ts";
import { PERMISSIONS } from "../tools/tool-controls.tsx";
import { toggled } from "./toggled.ts";

interface Props {
  agent: Agent;
  onChange: (changes: Partial<Agent>) => void;
}

/** Each tool with what the agent may do with it and why: the answer to "why can't it call this?". */
export function AgentAccess({ agent, onChange }: Props): ReactNode {
  // The order is that of when the page opened, so that a row does not move away when it is ticked.
  const [initialAgent] = useState(agent);
  const tools = inListOrder(useTools().filter((tool) => tool.status !== "archived"));
  const grantedTools = new Set(tools.filter((tool) => isGrantedTo(initialAgent, tool)));
  const grantedConnectionIds = new Set([
    ...initialAgent.connectionIds,
    ...grantedTools.values().map(({ connectionId }) => connectionId),
  ]);
  const connections = sortFirst(useConnections(), ({ id }) => grantedConnectionIds.has(id));
  const { shown, search } = useSearch(
    sortFirst(tools, (tool) => grantedTools.has(tool)),
    "a tool",
  );
  const verdicts = useQuery(api.agents.verdicts.queryOptions({ id: agent.id })).data ?? {};
  return (
    <Section
      title="Access"
      hint="Grant whole connections or single tools. Default follows the permission set on the connection. An agent that may propose writes drafts for you to review, and can run or publish none."
    >
      {search}
      {connections.length === 0 && <p className="text-muted">There are no connections to grant yet.</p>}
      {connections.map((connection) => (
        <List key={connection.id}>
          <ConnectionGrant {...{ agent, connection, onChange }} />
          {shown
            .filter((tool) => tool.connectionId === connection.id)
            .map((tool) => (
              <ToolGrant key={tool.id} {...{ agent, tool, onChange }} verdict={verdicts[tool.id]} />
            ))}
        </List>
      ))}
    </Section>
  );
}

function isGrantedTo({ connectionIds, toolIds }: Agent, { id, connectionId }: Tool): boolean {
  return connectionIds.includes(connectionId) || toolIds.includes(id);
}

function sortFirst<Item>(items: Item[], isFirst: (item: Item) => boolean): Item[] {
  return items.toSorted((a, b) => Number(isFirst(b)) - Number(isFirst(a)));
}

function ConnectionGrant({
  agent: { connectionIds, proposeConnectionIds },
  connection: { id, settings },
  onChange,
}: Props & { connection: Connection }): ReactNode {
  return (
    <li className="flex justify-between gap-4 bg-panel px-4 py-2.5">
      <Checkbox
        checked={connectionIds.includes(id)}
        onChange={(checked) => onChange({ connectionIds: toggled(connectionIds, id, checked) })}
      >
        <span className="mr-2 font-medium">
          <ConnectionName name={settings.account_alias} production={settings.production} />
        </span>
        <span className="text-muted">All its tools, later ones too</span>
      </Checkbox>
      {settings.provider !== "mcp" && (
        <Checkbox
          checked={proposeConnectionIds.includes(id)}
          onChange={(checked) => onChange({ proposeConnectionIds: toggled(proposeConnectionIds, id, checked) })}
        >
          May propose drafts
        </Checkbox>
      )}
    </li>
  );
}

function ToolGrant({
  agent,
  tool,
  verdict,
  onChange,
}: Props & { tool: Tool; verdict: Verdict | undefined }): ReactNode {
  const { [tool.id]: own, ...others } = agent.exceptions;
  const hasConnection = agent.connectionIds.includes(tool.connectionId);
  const isGranted = isGrantedTo(agent, tool);
  return (
    <li
      aria-label={tool.name}
      className="grid h-11 grid-cols-[minmax(0,1fr)_minmax(0,1fr)_12.5rem] items-center gap-3 pr-2 pl-9"
    >
      <Checkbox
        checked={isGranted}
        disabled={hasConnection}
        onChange={(checked) => onChange({ toolIds: toggled(agent.toolIds, tool.id, checked) })}
      >
        <code className="block truncate">{tool.name}</code>
      </Checkbox>
      <span className="flex items-center gap-2 text-muted">
        {verdict && (
          <>
            <span className="flex w-11 shrink-0">
              <Badge tone={PERMISSIONS[verdict.permission].tone}>{PERMISSIONS[verdict.permission].label}</Badge>
            </span>
            <span className="line-clamp-2 leading-4">
              {verdict.reason}
              {verdict.permission === "ask" && tool.askAt === "write" && ", at each write"}
              {verdict.permission === "ask" && verdict.conditions && ", with conditions"}
            </span>
          </>
        )}
      </span>
      {isGranted && tool.publishedRevision !== null && (
        <Segmented
          label={`Permission of ${agent.name} for ${tool.name}`}
          value={own ?? "default"}
          choices={{ default: { label: "Default" }, ...PERMISSIONS }}
          onChange={(chosen) =>
            onChange({ exceptions: chosen === "default" ? others : { ...others, [tool.id]: chosen } })
          }
        />
      )}
    </li>
  );
}
