import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { withoutSecrets } from "../assistant/model/withheld.ts";
import type { Connections } from "../connections/connections.ts";
import type { VaultSecrets } from "../connections/vault-secrets.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { playgroundAgent, type Selection } from "./agent.ts";
import { Chat, type Entry } from "./chat.ts";
import { listChoices } from "./choices.ts";
import { type Parts, takeTurn, toolsFor } from "./turn.ts";

const MIN_UPDATE_INTERVAL_MS = 50;
const MAX_ENTRIES = 400;

export interface Message {
  /** The model's host, as the screen named it. */
  host: string;
  /** Null asks the model again, after a failure. */
  text: string | null;
}

export interface ChatUpdate {
  /** When this changes, so does the whole chat. */
  chatId: string;
  state: "idle" | "running" | "stopping";
  changed: [index: number, entry: Entry][];
  /** Null while the default selection applies. */
  selection: Selection | null;
}

/** The administrator's one chat. It lives here, so that it goes on while the window shows something else. */
export class Playground {
  readonly #events = new EventEmitter().setMaxListeners(0);
  #changeCount = 0;
  #chat = new Chat(null, () => this.#announce());
  #turn: AbortController | null = null;

  constructor(private readonly parts: Parts & { connections: Connections; vaultSecrets: VaultSecrets }) {}

  /** Refuses at once what cannot be sent. How the rest goes is told in the chat. */
  send({ host, text }: Message): void {
    const chat = this.#chat;
    this.#requireIdle();
    this.parts.model.require(host);
    if ((chat.host ?? host) !== host) throw new Refusal("stale", `This chat was with ${chat.host}. Start a new chat.`);
    if (chat.length >= MAX_ENTRIES) throw new Refusal("invalid", "This chat is full. Start a new chat.");
    const selection = chat.selection ?? listChoices(this.parts).defaultSelection;
    const agent = playgroundAgent(selection);
    toolsFor(this.parts, agent);
    if (text !== null) {
      const content = withoutSecrets(text, this.parts.vaultSecrets.getMatcher(), "text", "The message");
      chat.messages.push({ role: "user", content });
      chat.add({ type: "user", text: content });
    } else if ((chat.messages.at(-1)?.role ?? "assistant") === "assistant") {
      throw new Refusal("invalid", "The model has answered everything. Write a message.");
    }
    chat.host = host;
    // Pins the default, so that a connection added later does not join this chat unasked.
    chat.selection = selection;

    const turn = (this.#turn = new AbortController());
    this.#announce();
    void takeTurn(this.parts, { chat, agent, host, stop: turn.signal })
      .catch((error: unknown) => {
        chat.add(
          turn.signal.aborted ? { type: "note", text: "Stopped." } : { type: "failure", text: messageOf(error) },
        );
      })
      .finally(() => {
        if (this.#turn === turn) this.#turn = null;
        this.#announce();
      });
  }

  setSelection(selection: Selection): void {
    this.#requireIdle();
    this.#chat.selection = selection;
    this.#announce();
  }

  stop(): void {
    this.#turn?.abort();
    this.#announce();
  }

  /** Keeps the selection, so that nothing that was deselected is offered to the model again. */
  newChat(): void {
    this.stop();
    this.#turn = null;
    this.#chat = new Chat(this.#chat.selection, () => this.#announce());
  }

  /** Starts with the whole chat, and goes on with what has changed. */
  async *watch(signal?: AbortSignal): AsyncGenerator<ChatUpdate> {
    let seen = { chatId: "", version: 0, changeCount: -1 };
    while (!signal?.aborted) {
      if (seen.changeCount === this.#changeCount) await once(this.#events, "change", { signal });
      const { id: chatId, version, selection } = this.#chat;
      const changed = this.#chat.changedSince(chatId === seen.chatId ? seen.version : 0);
      seen = { chatId, version, changeCount: this.#changeCount };
      const state = this.#turn ? (this.#turn.signal.aborted ? "stopping" : "running") : "idle";
      yield { chatId, changed, selection, state };
      await sleep(MIN_UPDATE_INTERVAL_MS);
    }
  }

  #requireIdle(): void {
    if (this.#turn) throw new Refusal("unavailable", "The model is still answering. Wait, or press Stop.");
  }

  #announce(): void {
    this.#changeCount += 1;
    this.#events.emit("change");
  }
}
