import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client.ts";
import { CodeBlock } from "../../ui/code-block.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { formatList } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import type { Model } from "../settings/use-model.ts";

interface Props {
  model: Model;
  connectionId: string;
  url: string;
  hasCurrent: boolean;
}

/** What will be sent, and where. */
export function Disclosure({ model, connectionId, url, hasCurrent }: Props): ReactNode {
  const [isShowingGuide, setShowingGuide] = useState(false);
  const guide = useQuery(
    api.assistant.guide.queryOptions({ connectionId }, { enabled: isShowingGuide, gcTime: 0, staleTime: 0 }),
  );
  const pageHost = URL.parse(url.includes("://") ? url.trim() : `https://${url.trim()}`)?.host;
  const sent = ["what you write here", pageHost && "the page's text", hasCurrent && "the tool's text"];
  return (
    <Notice tone="neutral">
      <p>
        Sent to <strong className="font-semibold">{model.host}</strong> for {model.name}:{" "}
        {formatList(sent.filter((part) => typeof part === "string"))}, with the{" "}
        <button type="button" className="underline underline-offset-2" onClick={() => setShowingGuide(true)}>
          authoring guide
        </button>
        , which names this connection's provider, base path and policy. Credentials and your provider's data are never
        sent.
      </p>
      {pageHost && (
        <p className="mt-1">
          The page is fetched from <strong className="font-semibold">{pageHost}</strong>, without signing in.
        </p>
      )}
      {isShowingGuide && (
        <Dialog
          wide
          title="Authoring guide"
          description="Exactly as the model reads it."
          onClose={() => setShowingGuide(false)}
        >
          {guide.data && <CodeBlock label="Authoring guide" text={guide.data} copyable />}
        </Dialog>
      )}
    </Notice>
  );
}
