import { type RefObject, useEffect, useEffectEvent } from "react";

type UndoCommand = "undo" | "redo";

const COMMANDS_BY_INPUT_TYPE: Record<string, UndoCommand> = { historyUndo: "undo", historyRedo: "redo" };
const HAS_OWN_HISTORY = "input, textarea, .monaco-editor, [role=dialog]";

/** Sends Undo and Redo to the document, from `form` and from any element that has no undo history of its own. */
export function useUndoShortcuts(form: RefObject<HTMLElement | null>, onCommand: (command: UndoCommand) => void): void {
  const handleEvent = useEffectEvent((event: Event, command: UndoCommand | undefined) => {
    const { target } = event;
    if (!command || !(target instanceof Element)) return;
    if (target.closest(HAS_OWN_HISTORY) && !form.current?.contains(target)) return;
    event.preventDefault();
    onCommand(command);
  });
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    addEventListener("keydown", (event) => handleEvent(event, getShortcutCommand(event)), { signal });
    // From the Edit menu and the context menu.
    addEventListener("beforeinput", (event) => handleEvent(event, COMMANDS_BY_INPUT_TYPE[event.inputType]), { signal });
    return () => controller.abort();
  }, []);
}

function getShortcutCommand({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): UndoCommand | undefined {
  if (!(ctrlKey || metaKey) || altKey) return undefined;
  if (key.toLowerCase() === "z") return shiftKey ? "redo" : "undo";
  return key.toLowerCase() === "y" && ctrlKey ? "redo" : undefined;
}
