import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import type { Connection } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";

/** How an upstream MCP server is doing. */
export function ServerStatus({ connection: { id, upstream, signIn } }: { connection: Connection }): ReactNode {
  const check = useMutation(api.connections.refreshServer.mutationOptions());
  // Until someone has signed in, that is all there is to say.
  if (signIn.state !== "ready") return null;
  const { state = "starting", detail = "", warnings = [] } = upstream ?? {};
  const text = {
    starting: "Connecting…",
    ready: `Connected to ${detail || "the server"}.`,
    down: `Not connected, and trying again. ${detail}`,
  };
  const button = (
    <Button busy={check.isPending} onClick={() => check.mutate({ id })}>
      {state === "down" ? "Try now" : "Refresh"}
    </Button>
  );
  return (
    <Notice
      tone={state === "down" ? "bad" : warnings.length > 0 ? "warn" : "neutral"}
      actions={state !== "starting" && button}
    >
      <InertText>{[text[state], ...warnings].join(" ")}</InertText>
    </Notice>
  );
}
