import { type Dispatch, type SetStateAction, useState, useSyncExternalStore } from "react";
import { toast } from "sonner";
import { client } from "./client.ts";

/** `json` is what main has of `value`. */
const entries = new Map<string, { value: unknown; json: string }>();
const listeners = new Set<() => void>();
let loading: Promise<void> | undefined;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Must resolve before a page renders. */
export function loadWindowState(): Promise<void> {
  return (loading ??= client.windowState.get.query().then((stored) => {
    for (const [key, json] of stored) entries.set(key, { value: JSON.parse(json), json });
  }));
}

function writeEntry(key: string, entry: { value: unknown; json: string } | undefined): void {
  if (entry?.json !== entries.get(key)?.json) {
    client.windowState.set
      .mutate({ key, json: entry?.json ?? null })
      .catch(({ message }: Error) => toast.error(`A reload will lose this input. ${message}`, { id: "window state" }));
  }
  if (entry) entries.set(key, entry);
  else entries.delete(key);
  for (const listener of listeners) listener();
}

/** Resets every state whose key starts with `prefix` to its initial value. */
export function clearWindowState(prefix: string): void {
  for (const key of entries.keys()) if (key.startsWith(prefix)) writeEntry(key, undefined);
}

/**
 * As `useState`, but the value survives navigation, a reload and a crash of the page, in main's memory. Components
 * with the same `key` share it, and its setter works after they unmount. It must be JSON, unless `toStored` maps it to
 * the JSON value that a reload should restore.
 */
export function useWindowState<Value>(
  key: string,
  initial: Value | (() => Value),
  toStored: (value: Value) => Value = (value) => value,
): [Value, Dispatch<SetStateAction<Value>>] {
  const [initialValue] = useState(initial);
  const getValue = (): Value => (entries.has(key) ? (entries.get(key)?.value as Value) : initialValue);
  const setValue = (action: SetStateAction<Value>): void => {
    const value = action instanceof Function ? action(getValue()) : action;
    writeEntry(key, { value, json: JSON.stringify(toStored(value)) });
  };
  return [useSyncExternalStore(subscribe, getValue), setValue];
}
