import { clsx } from "clsx";
import { Tabs as RadixTabs } from "radix-ui";
import type { ReactNode } from "react";

interface Props<Name extends string> {
  value: Name;
  onChange: (name: Name) => void;
  tabs: Record<Name, { count?: number; isChanged?: boolean; content: ReactNode }>;
  className?: string;
}

/** Hidden tabs stay mounted, and so keep what was typed in them. */
export function Tabs<Name extends string>({ value, onChange, tabs, className }: Props<Name>): ReactNode {
  const entries = Object.entries<Props<Name>["tabs"][Name]>(tabs);
  return (
    <RadixTabs.Root
      // Radix makes ids of the values, and an id has no spaces.
      value={encodeURI(value)}
      onValueChange={(name) => onChange(decodeURI(name) as Name)}
      className={clsx("flex min-h-0 min-w-0 flex-col", className)}
    >
      <RadixTabs.List className="flex shrink-0 gap-4 border-b px-4">
        {entries.map(([name, { count = 0, isChanged }]) => (
          <RadixTabs.Trigger
            key={name}
            value={encodeURI(name)}
            className="-mb-px flex h-9 items-center gap-1.5 border-b-2 border-transparent font-medium text-muted -outline-offset-2 hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
          >
            {name}
            {count > 0 && <span className="rounded-full bg-hover px-1.5 text-[11px] leading-4">{count}</span>}
            {isChanged && <span role="img" aria-label="changed" className="size-1.5 rounded-full bg-warn" />}
          </RadixTabs.Trigger>
        ))}
      </RadixTabs.List>
      {entries.map(([name, { content }]) => (
        <RadixTabs.Content
          key={name}
          value={encodeURI(name)}
          forceMount
          className="min-h-0 flex-1 overflow-y-auto px-4 py-3 -outline-offset-2 data-[state=inactive]:hidden"
        >
          {content}
        </RadixTabs.Content>
      ))}
    </RadixTabs.Root>
  );
}
