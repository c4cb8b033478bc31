import { Check, Copy } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Button } from "./button.tsx";
import { InertText } from "./inert-text.tsx";

/** Laying out more than this would hold up the window. */
const MAX_SHOWN_LENGTH = 64 * 1024;

interface Props {
  label: string;
  text: string;
  copyable?: boolean;
}

export function CodeBlock({ label, text, copyable = false }: Props): ReactNode {
  const isCut = text.length > MAX_SHOWN_LENGTH;
  const shown = useMemo(() => indented(text.slice(0, MAX_SHOWN_LENGTH)), [text]);
  return (
    <figure aria-label={label} className="flex items-start rounded-md border bg-panel">
      <pre className="min-w-0 flex-1 overflow-hidden px-3 py-2 wrap-anywhere whitespace-pre-wrap">
        <InertText>{shown}</InertText>
        {isCut && (
          <span className="block pt-2 font-sans text-muted">Only the start is shown. Copy gives all of it.</span>
        )}
      </pre>
      {(copyable || isCut) && <CopyButton label={label} text={text} />}
    </figure>
  );
}

/** Indents JSON, if that changes nothing but white space: parsing would round a long number, for one. */
export function indented(text: string): string {
  try {
    const value: unknown = JSON.parse(text);
    return JSON.stringify(value) === text.trim() ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}

export function CopyButton({ label, text }: Omit<Props, "copyable">): ReactNode {
  const [copiedText, setCopiedText] = useState<string>();
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => setCopiedText(text));
  return (
    <Button look="quiet" aria-label={`Copy: ${label}`} className="m-1 px-1.5!" onClick={copy}>
      {copiedText === text ? <Check className="text-good" /> : <Copy />}
    </Button>
  );
}
