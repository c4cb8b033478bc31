import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  items: Record<string, () => void>;
  /** The button that opens it. */
  children: ReactNode;
}

export function Menu({ items, children }: Props): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          onCloseAutoFocus={keepMovedFocus}
          sideOffset={4}
          className="z-50 min-w-36 rounded-md border border-edge bg-raised p-1 shadow-lg"
        >
          {Object.entries(items).map(([text, onSelect]) => (
            <DropdownMenu.Item
              key={text}
              onSelect={onSelect}
              className="rounded px-2 py-1 outline-none select-none data-highlighted:bg-hover"
            >
              {text}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

/** Radix would take the focus back to the button, even from where the chosen item has put it. */
function keepMovedFocus(event: Event): void {
  if (document.activeElement !== document.body) event.preventDefault();
}
