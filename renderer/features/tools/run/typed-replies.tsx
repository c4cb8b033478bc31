import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { OutgoingRequest } from "../../../../main/egress/exchange.ts";
import { Button } from "../../../ui/button.tsx";
import { TextField } from "../../../ui/form.tsx";
import { formatRequest } from "../../../ui/format.ts";
import { InertText } from "../../../ui/inert-text.tsx";

export interface TypedReply {
  /** The request that it answers, as `POST /path`. */
  request: string;
  status: string;
  body: string;
  /** The last run did not make that request. The response is kept in case a later run does. */
  isHidden?: boolean;
}

/** The responses after a run: one for each unsent request, new if it had none, and then the unused ones. */
export function withRepliesFor(heldBack: OutgoingRequest[], replies: TypedReply[]): TypedReply[] {
  const unused = new Set(replies);
  const used = heldBack.map(formatRequest).map((request) => {
    const reply = unused.values().find((each) => each.request === request) ?? { request, status: "200", body: "{}" };
    unused.delete(reply);
    return { ...reply, isHidden: false };
  });
  return [...used, ...unused.values().map((reply) => ({ ...reply, isHidden: true }))];
}

/** What the tool is told in place of the requests that are not sent. */
export function TypedReplies({
  replies,
  onChange,
}: {
  replies: TypedReply[];
  onChange: (replies: TypedReply[]) => void;
}): ReactNode {
  return replies.map((reply, index) => {
    if (reply.isHidden) return null;
    const change = (changes: Partial<TypedReply>): void => onChange(replies.with(index, { ...reply, ...changes }));
    return (
      <fieldset
        key={index}
        aria-label={`Reply to ${reply.request}`}
        className="flex min-w-0 flex-col gap-2 rounded-md border p-2"
      >
        <div className="flex items-start gap-1">
          <code className="min-w-0 flex-1 pt-1 wrap-anywhere">
            <InertText>{reply.request}</InertText>
          </code>
          <Button
            look="quiet"
            aria-label="Remove this reply"
            className="px-1.5!"
            onClick={() => onChange(replies.toSpliced(index, 1))}
          >
            <X />
          </Button>
        </div>
        <div className="flex gap-2">
          <TextField
            label="Status"
            name={`replies.${index}.status`}
            inputMode="numeric"
            className="w-14 shrink-0"
            value={reply.status}
            onChange={(status) => change({ status })}
          />
          <TextField
            label="Reply"
            name={`replies.${index}.body`}
            mono
            rows={Math.min(10, Math.max(2, reply.body.split("\n").length))}
            className="flex-1"
            value={reply.body}
            onChange={(body) => change({ body })}
          />
        </div>
      </fieldset>
    );
  });
}
