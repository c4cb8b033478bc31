import { useMutation } from "@tanstack/react-query";
import { LoaderCircle, MessagesSquare } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { api } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { Empty, Page } from "../../ui/page.tsx";
import { SetUpModelButton } from "../settings/model-dialog.tsx";
import { useModel } from "../settings/use-model.ts";
import { Composer } from "./composer.tsx";
import { EntryView } from "./entry-view.tsx";
import { ToolPicker, useChoosing } from "./tool-picker.tsx";
import { type Chat, useChat } from "./use-chat.ts";

/** Someone who has scrolled further than this from the end is reading, and is left where they are. */
const FOLLOWING_PX = 40;

export function PlaygroundPage(): ReactNode {
  const [model, chat] = [useModel(), useChat()];
  const choosing = useChoosing(chat);
  const newChat = useMutation(api.playground.newChat.mutationOptions());
  return (
    <Page
      title="Playground"
      actions={
        <Button disabled={!chat?.entries.length} onClick={() => newChat.mutate()}>
          New chat
        </Button>
      }
    >
      {model === null && (
        <Empty icon={MessagesSquare} title="The Playground needs a model" action={<SetUpModelButton />}>
          Here you chat with a model over your published tools. Use your own key for Anthropic or OpenAI, or a server
          such as Ollama.
        </Empty>
      )}
      {model && chat && choosing && (
        <div className="flex min-h-0 flex-1">
          <div className="flex min-w-0 flex-1 flex-col">
            {chat.entries.length > 0 ? (
              <Transcript chat={chat} />
            ) : (
              <Empty icon={MessagesSquare} title="See how a model uses your tools">
                The calls are real, and on record. A tool at Allow runs at once, one at Ask waits for you, and one at
                Deny is hidden.
              </Empty>
            )}
            <Composer key={chat.chatId} chat={chat} model={model} />
          </div>
          <ToolPicker choosing={choosing} disabled={chat.state !== "idle"} />
        </div>
      )}
    </Page>
  );
}

/** Stops at the top of a prompt, so that the person passes all its arguments on the way to its answers. */
function follow(frame: HTMLElement): void {
  const promptTop = frame.querySelector("article")?.offsetTop ?? Infinity;
  frame.scrollTo({ top: Math.max(frame.scrollTop, Math.min(frame.scrollHeight, promptTop - FOLLOWING_PX)) });
}

function Transcript({ chat: { entries, state } }: { chat: Chat }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  const lastTop = useRef(0);
  useEffect(() => {
    const observer = new ResizeObserver(() => {
      if (isFollowing.current && frame.current) follow(frame.current);
    });
    if (content.current) observer.observe(content.current);
    return () => observer.disconnect();
  }, []);
  const last = entries.at(-1);
  const isThinking =
    state === "running" && last?.type !== "model" && (last?.type !== "call" || last.result !== undefined);
  return (
    <div
      ref={frame}
      className="relative min-h-0 flex-1 overflow-y-auto"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const isAtEnd = scrollHeight - scrollTop - clientHeight < FOLLOWING_PX;
        if (isAtEnd || scrollTop < lastTop.current) isFollowing.current = isAtEnd;
        lastTop.current = scrollTop;
      }}
    >
      <div ref={content} role="log" aria-label="Chat" className="mx-auto flex max-w-3xl flex-col gap-3 p-4">
        {entries.map((entry, index) => (
          <EntryView key={index} entry={entry} />
        ))}
        {isThinking && (
          <LoaderCircle role="img" aria-label="Waiting for the model" className="animate-spin text-muted" />
        )}
      </div>
    </div>
  );
}
