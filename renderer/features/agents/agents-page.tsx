import { Link } from "@tanstack/react-router";
import { Bot, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { type Agent, type Connection, useAgents, useConnections } from "../../api/queries.ts";
import { buttonStyle } from "../../ui/button.tsx";
import { formatConnection, formatCount, formatList, formatMoment } from "../../ui/format.ts";
import { Empty, List, Page, PageBody } from "../../ui/page.tsx";
import { AgentStatus } from "./agent-status.tsx";

export function AgentsPage(): ReactNode {
  const agents = useAgents().toSorted((a, b) => Number(a.revoked) - Number(b.revoked));
  const connections = useConnections();
  return (
    <Page
      title="Agents"
      actions={
        <Link to="/agents/new" className={buttonStyle("primary")}>
          <Plus /> Add agent
        </Link>
      }
    >
      {agents.length === 0 ? (
        <Empty icon={Bot} title="No agents yet">
          Add one for each MCP client, such as Claude Code or Cursor. Each gets its own token and only the tools that
          you grant.
        </Empty>
      ) : (
        <PageBody>
          <List>
            {agents.map((agent) => (
              <li key={agent.id}>
                <Link
                  to="/agents/$agentId"
                  params={{ agentId: agent.id }}
                  className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-panel"
                >
                  <span className="min-w-0 flex-1">
                    <span className="block truncate font-medium">{agent.name}</span>
                    <span className="block truncate text-muted">{describeGrants(agent, connections)}</span>
                  </span>
                  <span className="text-xs text-muted">
                    {agent.lastSeenAt === null ? "Never seen" : `Seen ${formatMoment(agent.lastSeenAt)}`}
                  </span>
                  <AgentStatus agent={agent} />
                </Link>
              </li>
            ))}
          </List>
        </PageBody>
      )}
    </Page>
  );
}

function describeGrants({ connectionIds, toolIds, proposeConnectionIds }: Agent, connections: Connection[]): string {
  const grants = connections
    .filter(({ id }) => connectionIds.includes(id))
    .map(({ settings }) => formatConnection(settings));
  if (toolIds.length > 0) grants.push(formatCount(toolIds.length, "single tool"));
  const mayPropose = connections.some(({ id }) => proposeConnectionIds.includes(id));
  return [formatList(grants), mayPropose && "May propose drafts"].filter(Boolean).join(". ") || "Nothing granted";
}
