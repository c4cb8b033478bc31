import { RadioGroup } from "radix-ui";
import type { ReactNode } from "react";
import { type Provider, useProviders } from "../../../api/queries.ts";

export function ProviderPicker({
  value,
  onChange,
}: {
  value: string;
  onChange: (provider: Provider) => void;
}): ReactNode {
  const providers = useProviders();
  return (
    <RadioGroup.Root
      aria-label="System"
      className="grid grid-cols-3 gap-2"
      value={value}
      onValueChange={(id) => providers.filter((provider) => provider.id === id).forEach(onChange)}
    >
      {providers.map(({ id, title }) => (
        <RadioGroup.Item
          key={id}
          value={id}
          className="h-9 rounded-md border border-edge bg-raised font-medium text-muted hover:text-ink data-[state=checked]:border-accent data-[state=checked]:bg-accent/10 data-[state=checked]:text-ink"
        >
          {title}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
