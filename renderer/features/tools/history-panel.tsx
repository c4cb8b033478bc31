import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, client } from "../../api/client.ts";
import type { Tool } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { SelectField } from "../../ui/form.tsx";
import { formatMoment } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import { List } from "../../ui/page.tsx";
import { DiffView } from "./diff-view.tsx";

const PAGE_SIZE = 50;
const EDITOR = "editor";

interface Props {
  tool: Tool;
  /** The editor's. */
  text: string;
  onLoad: (source: string) => void;
  onPublish: (revision: number, source: string) => void;
}

export function HistoryPanel(props: Props): ReactNode {
  const { id, latestRevision, publishedRevision } = props.tool;
  const [opened, setOpened] = useState<number>();
  const [shownCount, setShownCount] = useState(PAGE_SIZE);
  const { data: revisions = [] } = useQuery({
    queryKey: ["history", id, latestRevision],
    queryFn: () => client.tools.history.query({ id }),
    placeholderData: keepPreviousData,
  });
  return (
    <div className="flex flex-col gap-2">
      <List>
        {revisions.slice(0, shownCount).map(({ number, savedAt }) => (
          <li key={number}>
            <button
              type="button"
              className="flex w-full flex-wrap items-center gap-x-2 bg-page px-3 py-1.5 text-left -outline-offset-2 hover:bg-hover"
              onClick={() => setOpened(number)}
            >
              <span className="font-medium">Revision {number}</span>
              {number === publishedRevision && <Badge tone="good">Published</Badge>}
              <time className="w-full text-xs text-muted">{formatMoment(savedAt)}</time>
            </button>
          </li>
        ))}
      </List>
      {revisions.length > shownCount && (
        <Button onClick={() => setShownCount(shownCount + PAGE_SIZE)}>Show older</Button>
      )}
      {opened !== undefined && <RevisionDialog {...props} number={opened} onClose={() => setOpened(undefined)} />}
    </div>
  );
}

function RevisionDialog(props: Props & { number: number; onClose: () => void }): ReactNode {
  const { tool, text, number, onLoad, onPublish, onClose } = props;
  const { id, kind, status, latestRevision, publishedRevision } = tool;
  const usual = publishedRevision !== number && publishedRevision ? publishedRevision : number - 1;
  const [other, setOther] = useState(usual > 0 ? `#${usual}` : EDITOR);
  const own = useQuery(api.tools.revision.queryOptions({ id, number })).data;
  const theirs = useQuery(
    api.tools.revision.queryOptions({ id, number: Number(other.slice(1)) }, { enabled: other !== EDITOR }),
  ).data;
  if (!own) return null;

  const options: Record<string, string> = { [EDITOR]: "The editor's text" };
  for (let each = latestRevision; each > 0; each -= 1) {
    if (each !== number) options[`#${each}`] = `Revision ${each}${each === publishedRevision ? " (published)" : ""}`;
  }
  const before = other === EDITOR ? text : theirs?.source;
  const isUsable = kind !== "upstream" && status !== "archived";
  const closingAfter = (action: () => void) => (): void => {
    onClose();
    action();
  };
  return (
    <Dialog
      title={`Revision ${number}`}
      description={`Saved ${formatMoment(own.savedAt)}.${isUsable ? " If you load it, Undo in the editor brings your text back." : ""}`}
      wide
      onClose={onClose}
    >
      {own.unverified && <Notice tone="bad">This revision was changed outside Toolbooth. Read it with care.</Notice>}
      <SelectField label="Compare with" className="w-64" value={other} options={options} onChange={setOther} />
      {before !== undefined && (
        <DiffView
          before={{ label: options[other] ?? "", text: before }}
          after={{ label: `Revision ${number}`, text: own.source }}
        />
      )}
      <DialogActions onCancel={onClose}>
        {isUsable && <Button onClick={closingAfter(() => onLoad(own.source))}>Load into the editor</Button>}
        {isUsable && number !== publishedRevision && (
          <Button look="primary" onClick={closingAfter(() => onPublish(number, own.source))}>
            Publish revision {number}…
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
