import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { api, type Outputs } from "../../api/client.ts";
import { type Prompt, useSettings } from "../../api/queries.ts";
import { Badge, ConnectionName } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Form, TextField } from "../../ui/form.tsx";
import { formatList, formatMoment } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Facts, Section } from "../../ui/page.tsx";
import { toTool } from "../tools/links.ts";
import { ArgumentView } from "./argument-view.tsx";
import { GrantDialog } from "./grant-dialog.tsx";
import { RequestView } from "./request-view.tsx";
import { useArmed } from "../../ui/use-armed.ts";

export type Answer = "approved" | "denied";

interface Props {
  prompt: Prompt;
  onAnswered: (answer: Answer) => void;
}

/** Shows nothing, and so nothing to approve, until the arguments are there. */
export function PromptView(props: Props): ReactNode {
  const { data } = useQuery(api.approvals.detailsOf.queryOptions({ id: props.prompt.id }, { gcTime: 0 }));
  return data && <LoadedPrompt {...props} details={data} />;
}

function LoadedPrompt({
  prompt,
  details,
  onAnswered,
}: Props & { details: Outputs["approvals"]["detailsOf"] }): ReactNode {
  const { id, agentName, connectionId, connectionName, production, toolId, toolName, revision, approved, parkedUntil } =
    prompt;
  const [reason, setReason] = useState("");
  const [isGranting, setGranting] = useState(false);
  const { isPaused } = useSettings();
  const isArmed = useArmed();
  const approve = useMutation(api.approvals.approve.mutationOptions({ onSuccess: () => onAnswered("approved") }));
  const deny = useMutation(api.approvals.deny.mutationOptions({ onSuccess: () => onAnswered("denied") }));
  const cannotApprove = !isArmed || approved || approve.isPending;
  return (
    <article aria-label={`${agentName} asks to call ${toolName}`} className="flex flex-col gap-5">
      <div className="wrap-anywhere">
        <h2 className="text-base font-semibold">
          {agentName} asks to call <code className="text-[15px]!">{toolName}</code>
        </h2>
        <p className="mt-1 line-clamp-4 text-muted">
          <InertText>{prompt.description}</InertText>
        </p>
      </div>
      <Facts
        facts={{
          Connection: <ConnectionName name={connectionName} production={production} />,
          Tool: (
            <span className="flex items-center gap-2">
              <Link
                {...toTool(connectionId, toolId)}
                className="underline decoration-edge underline-offset-2 hover:decoration-ink"
              >
                Revision {revision}
              </Link>
              <Badge tone={prompt.readOnly ? "neutral" : "warn"}>{prompt.readOnly ? "Read-only" : "Can write"}</Badge>
            </span>
          ),
          Asked: formatMoment(prompt.askedAt),
        }}
      />
      {prompt.earlierWrites.length > 0 && (
        <Notice tone="warn">
          This call has already sent <InertText>{formatList(prompt.earlierWrites)}</InertText>. Denying does not undo
          that.
        </Notice>
      )}
      {prompt.isDuplicateWrite && !approved && (
        <Notice tone="warn">
          A timed grant has already covered an identical write, so this one may be a duplicate.
        </Notice>
      )}
      {details.request && (
        <Section title="Request" hint="Exactly this is sent, once, with the connection's credential.">
          <RequestView request={details.request} />
        </Section>
      )}
      <Section title="Arguments">
        <div className="overflow-hidden rounded-lg border">
          <ArgumentView value={details.arguments} />
        </div>
      </Section>

      {/* The answers come after the arguments, so that none can be approved unseen. Enter in the field denies. */}
      <Form onSubmit={() => deny.mutate({ id, reason })} error={null} className="flex-row! items-end gap-2!">
        <TextField
          label="Reason for denying"
          placeholder="The agent reads this"
          className="flex-1"
          value={reason}
          onChange={setReason}
        />
        <Button type="submit" look="danger" className="h-8! px-4!" busy={deny.isPending}>
          Deny
        </Button>
        <Button className="h-8!" disabled={cannotApprove} onClick={() => setGranting(true)}>
          For a time…
        </Button>
        <Button look="primary" className="h-8! px-4!" disabled={cannotApprove} onClick={() => approve.mutate({ id })}>
          {approved ? "Approved" : "Approve once"}
        </Button>
      </Form>
      {isGranting && !approved && (
        <GrantDialog
          prompt={prompt}
          details={details}
          onApproved={() => {
            setGranting(false);
            onAnswered("approved");
          }}
          onClose={() => setGranting(false)}
        />
      )}
      {prompt.hasSupportingGrant && <Notice tone="neutral">Denying this call also revokes its timed grant.</Notice>}
      {isPaused && (
        <Notice tone="neutral">
          {approved
            ? "Approved, and held until you resume calls. You can still deny it."
            : "If you approve, the call is held until you resume calls."}
        </Notice>
      )}
      {parkedUntil !== null && (
        <Notice tone="neutral">
          {approved
            ? `${details.request ? "This request has not been sent" : "Nothing has run yet"}. It`
            : `${agentName} has stopped waiting. If you approve, the call`}{" "}
          runs when {agentName} repeats it, until {formatMoment(parkedUntil)}.
        </Notice>
      )}
    </article>
  );
}
