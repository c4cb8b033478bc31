import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client.ts";
import type { Agent } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Confirm, Dialog } from "../../ui/dialog.tsx";
import { formatMoment } from "../../ui/format.ts";
import { Facts, Section } from "../../ui/page.tsx";
import { ClientSetup } from "./client-setup.tsx";
import { TokenHandover } from "./token-handover.tsx";

export function TokenSection({ agent }: { agent: Agent }): ReactNode {
  const { id, name, lastSeenAt, expiresAt, hasExpired } = agent;
  const [asking, setAsking] = useState<"connect" | "rotate" | null>(null);
  const rotate = useMutation(api.agents.rotateToken.mutationOptions());
  const close = (): void => setAsking(null);
  return (
    <Section title="Token">
      <Facts
        facts={{
          "Last seen": lastSeenAt === null ? "Never" : formatMoment(lastSeenAt),
          [hasExpired ? "Expired" : "Expires"]: expiresAt === null ? "Never" : formatMoment(expiresAt),
        }}
      />
      <div className="flex gap-2">
        <Button onClick={() => setAsking("connect")}>Connect a client…</Button>
        <Button onClick={() => setAsking("rotate")}>Replace the token…</Button>
      </div>
      {asking === "connect" && (
        <Dialog wide title={`Connect ${name}`} description="Choose its MCP client." onClose={close}>
          <ClientSetup agent={agent} />
          <Button className="self-end" onClick={close}>
            Close
          </Button>
        </Dialog>
      )}
      {asking === "rotate" && (
        <Confirm
          title={`Replace the token of ${name}?`}
          description="The old token stops working at once, and its waiting calls and timed grants end. Its access stays."
          action="Replace"
          onConfirm={() => rotate.mutate({ id })}
          onClose={close}
        />
      )}
      {rotate.data && (
        <Dialog wide title={`New token of ${name}`} description="The old one no longer works." onClose={rotate.reset}>
          <TokenHandover agent={agent} token={rotate.data} />
          <Button className="self-end" onClick={rotate.reset}>
            Close
          </Button>
        </Dialog>
      )}
    </Section>
  );
}
