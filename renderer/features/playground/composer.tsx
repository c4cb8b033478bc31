import { useMutation } from "@tanstack/react-query";
import type { KeyboardEvent, ReactNode } from "react";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useWindowState } from "../../api/window-state.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem } from "../../ui/form.tsx";
import type { Model } from "../settings/use-model.ts";
import type { Chat } from "./use-chat.ts";

export function Composer({ chat, model }: { chat: Chat; model: Model }): ReactNode {
  const [text, setText] = useWindowState("playground message", "");
  const send = useMutation(
    api.playground.send.mutationOptions({
      ...SHOWS_OWN_ERROR,
      onSuccess: (_, sent) => setText((now) => (now === sent.text ? "" : now)),
    }),
  );
  const stop = useMutation(api.playground.stop.mutationOptions());
  const isIdle = chat.state === "idle";
  const canSend = isIdle && !send.isPending && text.trim() !== "";
  const submit = (): void => {
    if (canSend) send.mutate({ host: model.host, text });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  };
  return (
    <Form onSubmit={submit} error={send.error} className="mx-auto w-full max-w-3xl gap-2! px-4 pt-2 pb-3">
      <FormProblem />
      <div className="flex items-end gap-2">
        <textarea
          autoFocus
          aria-label="Message"
          placeholder="Ask as a user of your agent would"
          className="field-sizing-content max-h-40 min-w-0 flex-1 resize-none rounded-md border border-edge bg-raised px-2.5 py-[5px] -outline-offset-1 placeholder:text-muted/70"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
        {isIdle && chat.entries.at(-1)?.type === "failure" && (
          <Button className="h-8!" onClick={() => send.mutate({ host: model.host, text: null })}>
            Try again
          </Button>
        )}
        {isIdle ? (
          <Button key="send" type="submit" look="primary" className="h-8! px-4!" disabled={!canSend}>
            Send
          </Button>
        ) : (
          <Button key="stop" className="h-8! px-4!" busy={chat.state === "stopping"} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
      </div>
      <p className="text-xs text-muted">
        Your messages, the chosen tools' definitions and their results go to{" "}
        <strong className="font-semibold text-ink">{model.host}</strong> for {model.name}. Credentials do not.
      </p>
    </Form>
  );
}
