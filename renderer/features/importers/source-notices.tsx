import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import { Button } from "../../ui/button.tsx";
import { formatList } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { Listing, Plan } from "./use-import.ts";

interface Props {
  id: string;
  listing: Listing;
  plan: Plan | undefined;
  onRead: (listing: Listing) => void;
}

/** What to know before picking: where the tools will really go, and what of the source was not read. */
export function SourceNotices({ id, listing: { unread }, plan, onRead }: Props): ReactNode {
  const follow = useMutation(api.importers.read.mutationOptions({ onSuccess: (listing) => onRead(listing) }));
  return (
    <>
      {plan?.isElsewhere && (
        <Notice tone="neutral" bar>
          The source describes <InertText>{plan.address}</InertText>. The tools will call {plan.settings.base_url}{" "}
          instead.
        </Notice>
      )}
      {unread.hosts.length > 0 && (
        <Notice
          tone="warn"
          bar
          actions={
            <Button busy={follow.isPending} onClick={() => follow.mutate({ id, followsReferences: true })}>
              Fetch them
            </Button>
          }
        >
          The source refers to documents on <InertText>{formatList(unread.hosts)}</InertText>, which were not fetched.
        </Notice>
      )}
      {unread.files.length > 0 && (
        <Notice tone="warn" bar>
          The source refers to other files, such as <InertText>{unread.files[0] ?? ""}</InertText>. To read those too,
          use <code>toolbooth convert --follow-references</code>.
        </Notice>
      )}
    </>
  );
}
