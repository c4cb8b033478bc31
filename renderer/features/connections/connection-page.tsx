import { Link } from "@tanstack/react-router";
import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { type Connection, useProvider, useTools, useUnsaved } from "../../api/queries.ts";
import { ConnectionName } from "../../ui/badge.tsx";
import { buttonStyle } from "../../ui/button.tsx";
import { Missing } from "../../ui/missing.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Empty, Page, PageBody, Section } from "../../ui/page.tsx";
import { RecentCalls, useRecentCalls } from "../activity/recent-calls.tsx";
import { AddToolMenu } from "../tools/add-tool-menu.tsx";
import { usePreparedEditor } from "../tools/use-prepared-editor.ts";
import { ToolList } from "../tools/tool-list.tsx";
import { PolicyView } from "./policy-view.tsx";
import { ServerStatus } from "./server-status.tsx";
import { needsBrowser, SignInNotice } from "./sign-in.tsx";
import { StarterList } from "./starter-list.tsx";
import { useConnection } from "./use-connection.ts";

export function ConnectionPage(): ReactNode {
  const connection = useConnection();
  usePreparedEditor();
  return connection ? <ConnectionOverview connection={connection} /> : <Missing what="connection" />;
}

function ConnectionOverview({ connection }: { connection: Connection }): ReactNode {
  const { id, settings, unverified } = connection;
  const isServer = settings.provider === "mcp";
  const tools = useTools().filter((tool) => tool.connectionId === id);
  const unsavedIds = [...new Set(useUnsaved().flatMap((text) => (text.connectionId === id ? text.toolId : [])))];
  const hasStarters = useProvider(settings.provider).starters.length > 0;
  const recentCalls = useRecentCalls(id);
  return (
    <Page
      title={<ConnectionName name={settings.account_alias} production={settings.production} />}
      actions={
        <>
          {needsBrowser(connection) && connection.signIn.state === "ready" && (
            <Link to="." search={{ signIn: true }} replace className={buttonStyle("quiet")}>
              Sign in again
            </Link>
          )}
          <Link to="/connections/$connectionId/settings" params={{ connectionId: id }} className={buttonStyle()}>
            Edit connection
          </Link>
          {!isServer && <AddToolMenu connection={connection} />}
        </>
      }
    >
      {unverified && (
        <Notice tone="bad" bar>
          This connection could not be verified, so none of its tools can be called. Check its address under Edit
          connection, enter its credentials and save.
        </Notice>
      )}
      <SignInNotice connection={connection} />
      <PageBody>
        {isServer && <ServerStatus connection={connection} />}
        {tools.length + unsavedIds.length > 0 ? (
          <ToolList connectionId={id} tools={tools} unsavedIds={unsavedIds} />
        ) : hasStarters || isServer ? null : (
          <div className="flex rounded-lg border border-dashed border-edge">
            <Empty icon={Wrench} title="No tools yet">
              A tool is one narrow action, such as looking up an invoice. Choose Add Custom Tool to start from a working
              example.
            </Empty>
          </div>
        )}
        <StarterList connection={connection} />
        {recentCalls.length > 0 && <RecentCalls calls={recentCalls} />}
        <Section title="What its tools may do">
          <PolicyView connection={connection} />
        </Section>
      </PageBody>
    </Page>
  );
}
