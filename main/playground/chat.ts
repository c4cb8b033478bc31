import { randomUUID } from "node:crypto";
import type { ModelMessage } from "ai";
import type { Selection } from "./agent.ts";

export interface CallEntry {
  type: "call";
  name: string;
  /** As JSON. */
  arguments: string;
  /** The call's newest prompt, which is in the inbox for as long as the call waits. */
  promptId?: string;
  /** Exactly what the model is told. */
  result?: { isError: boolean; text: string };
}

export type Entry = CallEntry | { type: "user" | "model" | "note" | "failure"; text: string };

/** One conversation, as the person sees it and as the model does. It is kept in memory only. */
export class Chat {
  readonly id = randomUUID();
  readonly messages: ModelMessage[] = [];
  /** Where the conversation has gone. It is never carried over to another host. */
  host: string | null = null;
  readonly #entries: { entry: Entry; version: number }[] = [];
  #version = 0;

  constructor(
    /** The tools that the model is offered. Null until the administrator selects any or sends a message. */
    public selection: Selection | null,
    private readonly onChange: () => void,
  ) {}

  get length(): number {
    return this.#entries.length;
  }

  get version(): number {
    return this.#version;
  }

  /** Returns the function that changes the entry. */
  add<Added extends Entry>(entry: Added): (changes: Partial<Added>) => void {
    const slot = { entry, version: 0 };
    this.#entries.push(slot);
    const change = (changes: Partial<Added>): void => {
      slot.entry = { ...slot.entry, ...changes };
      slot.version = this.#version += 1;
      this.onChange();
    };
    change({});
    return change;
  }

  /** By position, so that a streaming reply does not send the window the whole chat again for each word. */
  changedSince(version: number): [index: number, entry: Entry][] {
    return this.#entries.flatMap((slot, index) => (slot.version > version ? [[index, slot.entry]] : []));
  }
}
