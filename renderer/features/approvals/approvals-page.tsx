import { Link, useSearch } from "@tanstack/react-router";
import { CircleCheck, CircleSlash, Clock, Inbox } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Prompt, useGrants, usePrompts } from "../../api/queries.ts";
import { Badge, ConnectionName } from "../../ui/badge.tsx";
import { Button, buttonStyle } from "../../ui/button.tsx";
import { Empty, Page, PageBody } from "../../ui/page.tsx";
import { GrantList } from "./grant-list.tsx";
import { type Answer, PromptView } from "./prompt-view.tsx";

const ENDINGS = {
  approved: { icon: CircleCheck, title: "Approved" },
  denied: { icon: CircleSlash, title: "Denied" },
  gone: { icon: Clock, title: "This call is no longer waiting" },
};

/** The inbox. One prompt never takes another's place by itself: after each, the person asks for the next. */
export function ApprovalsPage(): ReactNode {
  const prompts = usePrompts();
  const grants = useGrants();
  const { prompt: notifiedId } = useSearch({ from: "/approvals" });
  const next = prompts.find((prompt) => !prompt.approved) ?? prompts[0];
  const [selected, setSelected] = useState<{ id: string; answer?: Answer } | undefined>(
    notifiedId ? { id: notifiedId } : undefined,
  );
  if (!selected && next) setSelected({ id: next.id });
  const shown = prompts.find(({ id }) => id === selected?.id);

  if (!selected) {
    return (
      <Page title="Approvals">
        <Empty icon={Inbox} title="Nothing is waiting">
          When an agent calls a tool that is set to Ask, the call waits here, and nothing is sent until you approve.
        </Empty>
        {grants.length > 0 && (
          <div className="mx-auto max-h-1/2 w-full max-w-2xl overflow-y-auto p-6">
            <GrantList grants={grants} />
          </div>
        )}
      </Page>
    );
  }
  return (
    <Page title="Approvals">
      <div className="flex min-h-0 flex-1">
        <div className="flex w-56 xl:w-64 shrink-0 flex-col border-r">
          <ul aria-label="Waiting calls" className="flex-1 overflow-y-auto">
            {prompts.map((prompt) => (
              <PromptRow
                key={prompt.id}
                prompt={prompt}
                isShown={prompt === shown}
                onSelect={() => setSelected({ id: prompt.id })}
              />
            ))}
            {prompts.length === 0 && <li className="p-4 text-muted">Nothing is waiting.</li>}
          </ul>
          {grants.length > 0 && (
            <div className="max-h-1/2 overflow-y-auto border-t p-3">
              <GrantList grants={grants} />
            </div>
          )}
        </div>
        <PageBody key={selected.id} narrow>
          {shown ? (
            <PromptView
              prompt={shown}
              onAnswered={(answer) => setSelected((now) => (now?.id === shown.id ? { ...now, answer } : now))}
            />
          ) : (
            <Empty
              {...ENDINGS[selected.answer ?? "gone"]}
              action={
                <>
                  {next && (
                    <Button look="primary" onClick={() => setSelected({ id: next.id })}>
                      Show the next call
                    </Button>
                  )}
                  <Link to="/activity" className={buttonStyle()}>
                    Open Activity
                  </Link>
                </>
              }
            >
              Activity shows what became of it.
            </Empty>
          )}
        </PageBody>
      </div>
    </Page>
  );
}

function PromptRow({
  prompt,
  isShown,
  onSelect,
}: {
  prompt: Prompt;
  isShown: boolean;
  onSelect: () => void;
}): ReactNode {
  return (
    <li className="border-b">
      <button
        type="button"
        aria-current={isShown}
        className="flex w-full flex-col px-4 py-2.5 text-left -outline-offset-2 hover:bg-panel aria-[current=true]:bg-hover"
        onClick={onSelect}
      >
        <span className="flex items-center justify-between gap-2">
          <code className="truncate font-medium">{prompt.toolName}</code>
          {(prompt.approved || prompt.parkedUntil !== null) && (
            <Badge tone={prompt.approved ? "good" : "neutral"}>{prompt.approved ? "Approved" : "Parked"}</Badge>
          )}
        </span>
        <span className="truncate text-muted">{prompt.agentName}</span>
        <span className="flex text-muted">
          <ConnectionName name={prompt.connectionName} production={prompt.production} />
        </span>
      </button>
    </li>
  );
}
