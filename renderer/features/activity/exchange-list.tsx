import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Exchange, Fate } from "../../../main/egress/exchange.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { CodeBlock } from "../../ui/code-block.tsx";
import { formatDuration } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { List } from "../../ui/page.tsx";

const FATES: Record<Fate, [label: string, tone: Tone]> = {
  sending: ["Sending", "warn"],
  succeeded: ["", "good"],
  rejected: ["", "bad"],
  "not-sent": ["Not sent", "bad"],
  unknown: ["Outcome unknown", "warn"],
};

const SIMULATED: [label: string, tone: Tone] = ["typed, not sent", "neutral"];

export function ExchangeList({ exchanges, empty }: { exchanges: Exchange[]; empty: string }): ReactNode {
  if (exchanges.length === 0) return <p className="text-muted">{empty}</p>;
  return (
    <List>
      {exchanges.map((exchange, index) => (
        <ExchangeRow key={index} exchange={exchange} />
      ))}
    </List>
  );
}

function ExchangeRow({
  exchange: { request, fate, isSimulated, status, replyBody, error, durationMs },
}: {
  exchange: Exchange;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [label, tone] = isSimulated ? SIMULATED : FATES[fate];
  const headers = Object.entries(request?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  const parts = {
    Request: request && [`${request.method} ${request.url}`, ...headers].join("\n"),
    Body: request?.body,
    Reply: replyBody,
    Error: error,
  };
  return (
    <li>
      <button
        type="button"
        aria-expanded={isOpen}
        className="flex h-8 w-full items-center gap-2 px-2 text-left -outline-offset-2 hover:bg-panel"
        onClick={() => setOpen(!isOpen)}
      >
        <ChevronRight className={isOpen ? "rotate-90 text-muted" : "text-muted"} />
        <code className="min-w-0 flex-1 truncate">
          <InertText>
            {request ? `${request.method} ${request.url.replace(/^\w+:(?:\/\/[^/]*)?/, "")}` : (error ?? "")}
          </InertText>
        </code>
        <Badge tone={tone}>{[status, label].filter(Boolean).join(" ")}</Badge>
        {durationMs !== undefined && (
          <span className="w-12 text-right text-xs text-muted tabular-nums">{formatDuration(durationMs)}</span>
        )}
      </button>
      {isOpen && (
        <div className="flex flex-col gap-2 px-3 pt-1 pb-3">
          {Object.entries(parts).map(
            ([heading, text]) =>
              text && (
                <div key={heading}>
                  <p className="mb-1 text-xs text-muted">{heading}</p>
                  <CodeBlock label={heading} text={text} />
                </div>
              ),
          )}
        </div>
      )}
    </li>
  );
}

export function ConsoleLines({ lines }: { lines: string[] }): ReactNode {
  if (lines.length === 0) return <p className="text-muted">What the handler passes to console.log appears here.</p>;
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap">
      <InertText>{lines.join("\n")}</InertText>
    </pre>
  );
}
