import { X } from "lucide-react";
import type { ClipboardEvent, KeyboardEvent, ReactNode } from "react";
import { Field } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { listItems, splitList } from "./split-list.ts";

interface ChipList {
  chips: string[];
  /** What is typed after the last chip. */
  text: string;
}

interface Props extends ChipList {
  label: string;
  hint: string;
  isNumeric: boolean;
  className?: string;
  onChange: (list: ChipList) => void;
}

/** A list whose items become chips as they are typed or pasted, so that it is plain where each ends. */
export function ChipField({ label, hint, chips, text, isNumeric, className, onChange }: Props): ReactNode {
  const addChips = (items: string[], rest = ""): void =>
    onChange({ chips: [...new Set([...chips, ...items])], text: rest });
  const changeText = (typed: string): void => {
    const { items, rest } = splitList(typed, isNumeric);
    addChips(items, rest);
  };
  const commitText = (): void => {
    if (text !== "") addChips(listItems(text, isNumeric));
  };
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    commitText();
  };
  // An input would turn the line breaks into spaces.
  const handlePaste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData.getData("text/plain");
    if (!pasted.includes("\n")) return;
    event.preventDefault();
    addChips(listItems(`${text}\n${pasted}`, isNumeric));
  };
  return (
    <Field label={label} hint={hint} className={className}>
      {(props) => (
        <div className="flex min-h-8 flex-wrap items-center gap-1 rounded-md border border-edge bg-raised p-1 font-mono">
          {chips.map((chip) => (
            <span key={chip} className="flex min-w-0 items-center gap-1 rounded bg-hover pr-0.5 pl-1.5 wrap-anywhere">
              <InertText>{chip}</InertText>
              <button
                type="button"
                aria-label={`Remove ${chip}`}
                className="rounded text-muted hover:text-ink"
                onClick={() => onChange({ chips: chips.filter((other) => other !== chip), text })}
              >
                <X />
              </button>
            </span>
          ))}
          <input
            spellCheck={false}
            className="w-0 min-w-16 flex-1 rounded px-1.5"
            value={text}
            onChange={({ target }) => changeText(target.value)}
            onKeyDown={handleKeyDown}
            onPaste={handlePaste}
            onBlur={commitText}
            {...props}
          />
        </div>
      )}
    </Field>
  );
}
