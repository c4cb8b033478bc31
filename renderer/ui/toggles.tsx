import { clsx } from "clsx";
import { Switch as RadixSwitch, ToggleGroup } from "radix-ui";
import type { ReactNode } from "react";
import { type Tone, TONES } from "./badge.tsx";

interface ControlProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

export function Switch({ label, value, onChange }: ControlProps<boolean>): ReactNode {
  return (
    <RadixSwitch.Root
      aria-label={label}
      checked={value}
      onCheckedChange={onChange}
      className="block h-4 w-7 shrink-0 rounded-full bg-edge p-0.5 transition-colors data-[state=checked]:bg-accent"
    >
      <RadixSwitch.Thumb className="block size-3 rounded-full bg-page transition-transform data-[state=checked]:translate-x-3" />
    </RadixSwitch.Root>
  );
}

export type Choices<Value extends string> = Record<Value, { label: string; tone?: Tone }>;

/** One of a few values. Arrow keys only move the focus, so passing over "Allow" does not choose it. */
export function Segmented<Value extends string>(props: ControlProps<Value> & { choices: Choices<Value> }): ReactNode {
  const { label, value, choices, onChange } = props;
  return (
    <ToggleGroup.Root
      type="single"
      role="radiogroup"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen !== "" && onChange(chosen as Value)}
      className="inline-flex h-7 w-fit shrink-0 gap-0.5 rounded-md border border-edge bg-raised p-0.5"
    >
      {Object.entries<Choices<Value>[Value]>(choices).map(([choice, { label: text, tone }]) => (
        <ToggleGroup.Item
          key={choice}
          value={choice}
          className={clsx(
            "rounded px-2 text-xs font-medium",
            choice === value ? (tone ? TONES[tone] : "bg-hover") : "text-muted hover:text-ink",
          )}
        >
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
