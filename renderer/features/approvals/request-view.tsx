import type { ReactNode } from "react";
import type { OutgoingRequest } from "../../../main/egress/exchange.ts";
import { indented } from "../../ui/code-block.tsx";
import { InertText } from "../../ui/inert-text.tsx";

const PART = "overflow-hidden px-3 py-2 wrap-anywhere whitespace-break-spaces";

/** A request in full. Its parts have frames of their own, so that a body cannot pose as a header. */
export function RequestView({ request: { method, url, headers, body } }: { request: OutgoingRequest }): ReactNode {
  const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return (
    <div className="divide-y overflow-hidden rounded-lg border">
      <pre className={`${PART} bg-panel`}>
        <b className="text-warn">{method}</b> <InertText>{url}</InertText>
      </pre>
      {headerLines.length > 0 && (
        <pre className={`${PART} text-muted`}>
          <InertText>{headerLines.join("\n")}</InertText>
        </pre>
      )}
      {body !== undefined && (
        <pre className={PART}>
          <InertText>{indented(body)}</InertText>
        </pre>
      )}
    </div>
  );
}
