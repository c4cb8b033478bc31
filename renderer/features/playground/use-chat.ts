import { useEffect, useState } from "react";
import { toast } from "sonner";
import type { Selection } from "../../../main/playground/agent.ts";
import type { Entry } from "../../../main/playground/chat.ts";
import type { ChatUpdate } from "../../../main/playground/playground.ts";
import { client } from "../../api/client.ts";

export interface Chat extends Omit<ChatUpdate, "changed"> {
  entries: Entry[];
  setSelection: (selection: Selection) => void;
}

/** Follows the chat, which main keeps. */
export function useChat(): Chat | undefined {
  const [chat, setChat] = useState<Omit<Chat, "setSelection">>();
  // Shown until main confirms it, so that the next click builds on it.
  const [pendingSelection, setPendingSelection] = useState<Selection>();
  useEffect(() => {
    const subscription = client.playground.watch.subscribe(undefined, {
      onData: ({ changed, ...update }) =>
        setChat((before) => {
          const entries = before?.chatId === update.chatId ? [...before.entries] : [];
          for (const [index, entry] of changed) entries[index] = entry;
          return { ...update, entries };
        }),
      onError: ({ message }) => toast.error(message),
    });
    return () => subscription.unsubscribe();
  }, []);
  const setSelection = (selection: Selection): void => {
    setPendingSelection(selection);
    client.playground.setSelection
      .mutate(selection)
      .then(() => setChat((previous) => previous && { ...previous, selection }))
      .catch(({ message }: Error) => toast.error(message))
      .finally(() => setPendingSelection((latest) => (latest === selection ? undefined : latest)));
  };
  return chat && { ...chat, selection: pendingSelection ?? chat.selection, setSelection };
}
