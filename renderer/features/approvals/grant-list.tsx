import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import type { Grant } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { formatMoment } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { List, Section } from "../../ui/page.tsx";
import { describeConditions } from "./condition-rows.ts";

export function GrantList({ grants }: { grants: Grant[] }): ReactNode {
  const revoke = useMutation(api.approvals.revokeGrant.mutationOptions());
  if (grants.length === 0) return null;
  return (
    <Section title="Timed grants" hint="Matching calls run with no prompt.">
      <List>
        {grants.map((grant) => (
          <li key={grant.id} className="flex flex-col gap-1 py-2 pr-2 pl-3 wrap-anywhere">
            <div className="flex items-center gap-2">
              <code className="min-w-0 flex-1 font-medium">{grant.toolName}</code>
              <Button
                look="danger"
                aria-label={`Revoke the grant of ${grant.toolName} to ${grant.agentName}`}
                onClick={() => revoke.mutate({ id: grant.id })}
              >
                Revoke
              </Button>
            </div>
            <p className="text-muted">
              {grant.agentName}, revision {grant.revision}, until {formatMoment(grant.expiresAt)}. {grant.callCount} of{" "}
              {grant.maxCalls} calls used.
            </p>
            {describeScope(grant).map((line) => (
              <p key={line} className="text-xs text-muted">
                <InertText>{line}</InertText>
              </p>
            ))}
          </li>
        ))}
      </List>
    </Section>
  );
}

function describeScope({ pinnedPreview, widenedPaths, conditions }: Grant): string[] {
  return [
    pinnedPreview !== "{}" && `Pinned: ${pinnedPreview}`,
    widenedPaths.length > 0 && `Widened: ${widenedPaths.map((path) => path.join(".")).join(", ")}`,
    conditions !== null && `Only if ${describeConditions(conditions)}`,
  ].filter((line) => line !== false);
}
