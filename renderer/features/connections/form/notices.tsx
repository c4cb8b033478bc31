import type { ReactNode } from "react";
import type { Outputs } from "../../../api/client.ts";
import type { Connection } from "../../../api/queries.ts";
import { Button } from "../../../ui/button.tsx";
import { InertText } from "../../../ui/inert-text.tsx";
import { Notice } from "../../../ui/notice.tsx";

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

export function TestResult({
  result: { verdict, headline, detail },
}: {
  result: Outputs["connections"]["test"];
}): ReactNode {
  const failedTone = verdict === "reachable" || verdict === "permission" ? "warn" : "bad";
  return (
    <div ref={bringIntoView} className="scroll-mb-20">
      <Notice tone={verdict === "ok" ? "good" : failedTone}>
        <p className="font-medium">
          <InertText>{headline}</InertText>.
        </p>
        <p className="line-clamp-3 text-muted">
          <InertText>{detail}</InertText>
        </p>
      </Notice>
    </div>
  );
}

export function StaleNotice({
  from,
  to,
  onReload,
}: {
  from: Connection;
  to: Connection;
  onReload: () => void;
}): ReactNode {
  const before = new Map(Object.entries(from.settings));
  const changes = changedEntries(from.settings, to.settings);
  return (
    <Notice tone="warn" actions={<Button onClick={onReload}>Reload, keeping my edits</Button>}>
      Not saved: this connection was changed elsewhere.
      {changes.length === 0 && " Its credentials were replaced."}
      {changes.map(([name, value]) => (
        <code key={name} className="line-clamp-3">
          {name}: {JSON.stringify(before.get(name))} → {JSON.stringify(value)}
        </code>
      ))}
    </Notice>
  );
}

export function changedEntries(before: object, after: object): [string, unknown][] {
  return Object.entries(after).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(Reflect.get(before, name)),
  );
}
