import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { useAgents, useConnections, useProvider, useUnansweredCount, useTools, useUnsaved } from "../../api/queries.ts";
import { Button, buttonStyle } from "../../ui/button.tsx";
import { formatAlias, formatCount } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import { List, Page, PageBody, Section } from "../../ui/page.tsx";
import { RecentCalls, useRecentCalls } from "../activity/recent-calls.tsx";
import { AddToolMenu } from "../tools/add-tool-menu.tsx";
import { toTool } from "../tools/links.ts";

/** The first screen: what needs attention, and the way to a first agent call until there has been one. */
export function StartPage(): ReactNode {
  const recentCalls = useRecentCalls();
  const hasAgentCalled = useQuery(api.activity.hasAgentCall.queryOptions()).data === true;
  return (
    <Page title={hasAgentCalled ? "Overview" : "Welcome to Toolbooth"}>
      <PageBody narrow={!hasAgentCalled}>
        <Attention />
        {hasAgentCalled ? <RecentCalls calls={recentCalls} /> : <FirstSteps />}
      </PageBody>
    </Page>
  );
}

function Attention(): ReactNode {
  const [connections, tools, unsaved] = [useConnections(), useTools(), useUnsaved()];
  const waitingCount = useUnansweredCount();
  const proposals = tools.filter((tool) => tool.isUnreviewed);
  const [firstProposal] = proposals;
  const unverifiedCount = [...connections, ...tools, ...useAgents()].filter((record) => record.unverified).length;
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {waitingCount > 0 && (
        <Notice
          tone="warn"
          actions={
            <Link to="/approvals" className={buttonStyle("primary")}>
              Review
            </Link>
          }
        >
          {formatCount(waitingCount, "call")} waiting for your answer.
        </Notice>
      )}
      {unverifiedCount > 0 && (
        <Notice
          tone="bad"
          actions={
            <Link to="/activity" className={buttonStyle()}>
              See which
            </Link>
          }
        >
          {formatCount(unverifiedCount, "record")} could not be verified: changed outside Toolbooth, or saved under an
          earlier key. Each counts as Deny until you save it again.
        </Notice>
      )}
      {connections
        .filter(({ signIn }) => signIn.state !== "ready")
        .map(({ id, settings }) => (
          <Notice
            key={id}
            tone="warn"
            actions={
              <Link to="/connections/$connectionId" params={{ connectionId: id }} className={buttonStyle()}>
                Open
              </Link>
            }
          >
            {formatAlias(settings)} is not signed in, so its tools cannot run.
          </Notice>
        ))}
      {firstProposal && (
        <Notice
          tone="neutral"
          actions={
            <Link {...toTool(firstProposal.connectionId, firstProposal.id)} className={buttonStyle()}>
              Read {firstProposal.name}
            </Link>
          }
        >
          {formatCount(proposals.length, "draft")} proposed by an agent.
        </Notice>
      )}
      {[...new Map(unsaved.map(({ toolId, connectionId }) => [toolId, connectionId]))].map(([toolId, connectionId]) => (
        <Notice
          key={toolId}
          tone="neutral"
          actions={
            <Link {...toTool(connectionId, toolId)} className={buttonStyle()}>
              Continue editing
            </Link>
          }
        >
          Unsaved text in {tools.find(({ id }) => id === toolId)?.name ?? "a new tool"}.
        </Notice>
      ))}
    </div>
  );
}

function FirstSteps(): ReactNode {
  const [connection] = useConnections();
  const hasStarters = useProvider(connection?.settings.provider ?? "").starters.length > 0;
  const isServer = connection?.settings.provider === "mcp";
  const hasTool = useTools().some((tool) => tool.publishedRevision !== null);
  const agent = useAgents().find(({ revoked, hasExpired }) => !revoked && !hasExpired);
  const addDemo = useMutation(api.connections.addDemo.mutationOptions({ onSuccess: () => refresh("connections") }));
  const primary = buttonStyle("primary");
  return (
    <Section
      title="Four steps to an agent's first call"
      hint="Agents get narrow tools that you write. They never see a credential, and you approve what is risky."
    >
      <List>
        <Step
          number={1}
          done={connection !== undefined}
          title="Connect a system"
          text="Salesforce, HubSpot, Oracle Fusion, Zendesk or any HTTPS API. The demo help desk needs no account."
        >
          <Link to="/connections/new" className={primary}>
            Connect an API
          </Link>
          <Button busy={addDemo.isPending} onClick={() => addDemo.mutate()}>
            Use the demo connection
          </Button>
        </Step>
        <Step
          number={2}
          done={hasTool}
          title="Publish a tool"
          text="One request described on a form, or a few lines of TypeScript in a sandbox."
        >
          {connection && (hasStarters || isServer) && (
            <Link to="/connections/$connectionId" params={{ connectionId: connection.id }} className={primary}>
              {isServer ? "Review its tools" : "Pick a starter tool"}
            </Link>
          )}
          {connection && !isServer && <AddToolMenu connection={connection} look={hasStarters ? "plain" : "primary"} />}
        </Step>
        <Step
          number={3}
          done={agent !== undefined}
          title="Add an agent"
          text="Each MCP client gets a token of its own, and only the tools that you grant."
        >
          {hasTool && (
            <Link to="/agents/new" className={primary}>
              Add agent
            </Link>
          )}
        </Step>
        <Step
          number={4}
          done={false}
          title="Let it call"
          text="Ask the agent to use the tool. A call set to Ask waits for you under Approvals."
        >
          {agent && (
            <Link to="/agents/$agentId" params={{ agentId: agent.id }} className={buttonStyle()}>
              See what {agent.name} can call
            </Link>
          )}
        </Step>
      </List>
    </Section>
  );
}

interface StepProps {
  number: number;
  done: boolean;
  title: string;
  text: string;
  children: ReactNode;
}

function Step({ number, done, title, text, children }: StepProps): ReactNode {
  return (
    <li className="flex gap-3 p-4">
      {done ? (
        <CircleCheck role="img" aria-label="Done" className="size-5! text-good" />
      ) : (
        <span className="size-5 shrink-0 rounded-full bg-hover text-center text-xs leading-5 font-medium text-muted">
          {number}
        </span>
      )}
      <div className="min-w-0">
        <h3 className="font-medium">{title}</h3>
        <p className="text-muted">{text}</p>
        {!done && <div className="mt-3 flex gap-2 empty:hidden">{children}</div>}
      </div>
    </li>
  );
}
