import type { ReactNode } from "react";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Plan } from "./use-import.ts";

interface Props {
  /** For an existing connection, whose sign-in an import never changes. */
  plan: Plan;
  onNewConnection: (baseUrl: string) => void;
}

/** Offers a home for the source's credential while there is still time to keep it. */
export function UnusedCredential({ plan: { settings, address }, onNewConnection }: Props): ReactNode {
  const hasNone = settings.auth_type === "none";
  return (
    <Notice
      tone={hasNone ? "warn" : "neutral"}
      bar
      actions={<Button onClick={() => onNewConnection(address)}>Use it in a new connection</Button>}
    >
      The source holds a credential, which will not be kept.{" "}
      {hasNone
        ? "This connection has no sign-in, so the tools will send none."
        : "The tools will use this connection's."}
    </Notice>
  );
}
