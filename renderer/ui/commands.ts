import { type RefObject, useEffect, useRef } from "react";

/** Something that the open screen can do. */
export interface Command {
  /** Its name in the command palette, if it belongs there. */
  label?: string;
  /** With Ctrl or ⌘. */
  key?: string;
  run: () => void;
}

const sources = new Set<RefObject<Command[]>>();

export function currentCommands(): Command[] {
  return [...sources].flatMap((source) => source.current);
}

/** Offers commands for as long as the component is on screen. */
export function useCommands(commands: Command[]): void {
  const source = useRef(commands);
  useEffect(() => {
    source.current = commands;
  });
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
      const command = source.current.find(({ key }) => key?.toLowerCase() === event.key.toLowerCase());
      if (!command) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat && !document.querySelector("[role=dialog]")) command.run();
    };
    sources.add(source);
    // In the capture phase, ahead of Monaco's own bindings.
    window.addEventListener("keydown", onKeyDown, true);
    return () => {
      sources.delete(source);
      window.removeEventListener("keydown", onKeyDown, true);
    };
  }, []);
}
