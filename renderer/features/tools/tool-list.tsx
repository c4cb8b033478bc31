import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Tool } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { List, Section } from "../../ui/page.tsx";
import { useSearch } from "../../ui/use-search.tsx";
import { inListOrder } from "./list-order.ts";
import { toTool } from "./links.ts";
import { ToolMenu, ToolSettings, ToolStatus } from "./tool-controls.tsx";

const ROW = "flex min-h-14 items-center gap-3 pr-2 hover:bg-panel";
const ROW_LINK = "min-w-0 flex-1 py-2 pl-4 -outline-offset-2";

interface Props {
  connectionId: string;
  tools: Tool[];
  /** Tools with unsaved text, some of which may never have been saved. */
  unsavedIds: string[];
}

export function ToolList({ connectionId, tools, unsavedIds }: Props): ReactNode {
  const { shown, search } = useSearch(inListOrder(tools), "a tool");
  return (
    <Section
      title="Tools"
      hint={
        tools.some((tool) => tool.publishedRevision !== null)
          ? "Deny hides a tool from agents. Ask holds each call for your answer. Allow runs it."
          : "Agents see none of these yet. Open one to read and publish it."
      }
    >
      {search}
      <List>
        {unsavedIds
          .filter((id) => !tools.some((tool) => tool.id === id))
          .map((id) => (
            <li key={id} className={ROW}>
              <Link {...toTool(connectionId, id)} className={ROW_LINK}>
                <span className="mr-2 font-medium">New tool</span>
                <Badge tone="warn">Unsaved text</Badge>
              </Link>
            </li>
          ))}
        {shown.map((tool) => (
          <li key={tool.id} className={ROW}>
            <Link {...toTool(connectionId, tool.id)} className={ROW_LINK}>
              <span className="flex items-center gap-2">
                <code className="truncate text-[13px]! font-medium">{tool.name}</code>
                <ToolStatus tool={tool} />
                {tool.proposedBy && <Badge tone="warn">Proposed by {tool.proposedBy}</Badge>}
                {tool.readOnly && <Badge>Read-only</Badge>}
                {tool.askAt === "write" && tool.permission === "ask" && <Badge>Asks at each write</Badge>}
                {tool.conditions && tool.permission === "ask" && <Badge>Conditions</Badge>}
                {unsavedIds.includes(tool.id) && <Badge tone="warn">Unsaved text</Badge>}
              </span>
              <span className="block truncate text-muted">
                <InertText>{tool.description}</InertText>
              </span>
            </Link>
            {tool.publishedRevision !== null && <ToolSettings tool={tool} />}
            <ToolMenu tool={tool} />
          </li>
        ))}
      </List>
    </Section>
  );
}
