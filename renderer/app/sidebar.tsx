import { Link } from "@tanstack/react-router";
import {
  Activity,
  Bot,
  FileInput,
  FolderGit2,
  Inbox,
  MessagesSquare,
  Plug,
  Plus,
  Search,
  Settings,
  TriangleAlert,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";
import { useConnections, useTools } from "../api/queries.ts";
import { useLastFilterParams } from "../features/activity/search-params.ts";
import { ConnectionName } from "../ui/badge.tsx";
import { formatShortcut } from "../ui/format.ts";

const ITEM =
  "flex h-7 w-full shrink-0 items-center gap-2 rounded-md px-2 text-muted -outline-offset-2 hover:bg-hover hover:text-ink aria-[current=page]:bg-hover aria-[current=page]:text-ink";

export function Sidebar({ waitingCount, onSearch }: { waitingCount: number; onSearch: () => void }): ReactNode {
  const connections = useConnections();
  const [activityFilter] = useLastFilterParams();
  const proposals = Map.groupBy(
    useTools().filter((tool) => tool.isUnreviewed),
    (tool) => tool.connectionId,
  );
  return (
    <nav aria-label="Main" className="flex flex-col gap-0.5 border-r bg-panel p-2 pt-0 font-medium select-none">
      <Link to="/" className="flex h-12 shrink-0 items-center gap-2 px-1.5 text-sm font-semibold -outline-offset-4">
        <img src="./icon.svg" alt="" className="size-5" />
        Toolbooth
      </Link>
      <button type="button" className={ITEM} onClick={onSearch}>
        <Search /> Search <kbd className="ml-auto font-sans text-[11px] font-normal">{formatShortcut("k")}</kbd>
      </button>
      <Link to="/approvals" className={ITEM}>
        <Inbox /> Approvals
        {waitingCount > 0 && (
          <span className="ml-auto rounded-full bg-accent px-1.5 text-[11px] leading-4 text-on-accent">
            {waitingCount}
          </span>
        )}
      </Link>
      <Link to="/activity" search={activityFilter} activeOptions={{ includeSearch: false }} className={ITEM}>
        <Activity /> Activity
      </Link>
      <Link to="/agents" className={ITEM}>
        <Bot /> Agents
      </Link>
      <Link to="/playground" className={ITEM}>
        <MessagesSquare /> Playground
      </Link>

      <h2 className="mt-4 px-2 pb-1 text-[11px] tracking-wide text-muted uppercase">Connections</h2>
      <div className="flex min-h-0 flex-col gap-0.5 overflow-y-auto empty:hidden">
        {connections.map(({ id, settings, unverified, signIn, upstream }) => (
          <Link
            key={id}
            to="/connections/$connectionId"
            params={{ connectionId: id }}
            title={settings.account_alias}
            className={ITEM}
          >
            {unverified || signIn.state === "reconnect" || upstream?.state === "down" ? (
              <TriangleAlert className="text-bad" />
            ) : (
              <Plug />
            )}
            <ConnectionName name={settings.account_alias} production={settings.production} />
            {proposals.has(id) && (
              <span
                role="img"
                aria-label="Has a proposed draft"
                title="An agent has proposed a draft"
                className="ml-auto size-1.5 shrink-0 rounded-full bg-warn"
              />
            )}
          </Link>
        ))}
      </div>
      <Link to="/connections/new" className={ITEM}>
        <Plus /> Add connection
      </Link>
      <Link to="/quick" className={ITEM}>
        <Zap /> Quick HTTP tool
      </Link>
      <Link to="/import" className={ITEM} title="Make tools from OpenAPI, Postman, curl or GraphQL">
        <FileInput /> Import an API
      </Link>
      <hr className="mt-auto mb-1 shrink-0" />
      <Link to="/files" className={ITEM} title="Keep your tools in git, or hand them to a colleague">
        <FolderGit2 /> Tools as files
      </Link>
      <Link to="/settings" className={ITEM}>
        <Settings /> Settings
      </Link>
    </nav>
  );
}
