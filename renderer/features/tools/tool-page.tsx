import { useNavigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useRef, useState } from "react";
import { type Connection, useTools } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { formatShortcut } from "../../ui/format.ts";
import { Missing } from "../../ui/missing.tsx";
import { Page } from "../../ui/page.tsx";
import { ConnectionCrumb } from "../connections/connection-crumb.tsx";
import { useConnection } from "../connections/use-connection.ts";
import { ConflictDialog } from "./conflict-dialog.tsx";
import type { EditorHandle } from "./monaco/code-editor.tsx";
import { type Opening, useOpening } from "./opening.ts";
import { OtherBackupsNotice } from "./other-backups-notice.tsx";
import { PublishDialog } from "./publish-dialog.tsx";
import { SourcePane } from "./source-pane.tsx";
import { ToolMenu, ToolStatus } from "./tool-controls.tsx";
import { ToolNotice } from "./tool-notice.tsx";
import { useActions } from "./use-actions.ts";
import { type Base, useDraft } from "./use-draft.ts";
import { useValidation } from "./use-validation.ts";
import { type BottomTab, WorkbenchPanels } from "./workbench-panels.tsx";

const NO_PROBLEMS: never[] = [];

export function ToolPage(): ReactNode {
  const connection = useConnection();
  const { toolId } = useParams({ from: "/connections/$connectionId/tools/$toolId" });
  const tool = useTools().find(({ id }) => id === toolId);
  // An upstream tool has no edits to keep, so the page follows its server.
  const serversRevision = tool?.kind === "upstream" ? tool.latestRevision : 0;
  const opening = useOpening(toolId, serversRevision);
  if (!connection) return <Missing what="connection" />;
  return opening && <Workbench key={serversRevision} {...{ connection, toolId, opening }} />;
}

interface Props {
  connection: Connection;
  toolId: string;
  opening: Opening;
}

function Workbench({ connection, toolId, opening }: Props): ReactNode {
  const navigate = useNavigate();
  const tool = useTools().find(({ id }) => id === toolId);
  const draft = useDraft(connection, toolId, opening);
  const validation = useValidation(draft, connection.id);
  const { problems, advice, whyNotSaved, validateNow } = validation;
  const isUpstream = draft.kind === "upstream";

  const editor = useRef<EditorHandle>(null);
  const [bottomTab, setBottomTab] = useState<BottomTab>("Problems");

  const { canSave, canPublish, validate, save, publish, publishRevision, explainStale, dialog, setDialog } = useActions(
    {
      tool,
      draft,
      validateNow,
      isSavable: whyNotSaved === undefined,
      onProblem: ({ line, column }) => {
        setBottomTab("Problems");
        editor.current?.reveal(line, column);
      },
    },
  );
  const resolveConflict = (theirs: Base, text: string): void => {
    editor.current?.replaceText(text);
    draft.setBase(theirs);
    setDialog(null);
  };

  return (
    <Page
      title={
        <>
          <ConnectionCrumb connection={connection} />
          <span className="truncate">{tool?.name ?? "New tool"}</span>
          {tool && <ToolStatus tool={tool} />}
          {draft.isUnsaved && <Badge tone="warn">Unsaved</Badge>}
        </>
      }
      actions={
        <>
          {!isUpstream && (
            <>
              <Button onClick={validate}>Validate</Button>
              <Button disabled={!canSave} title={formatShortcut("s")} onClick={save}>
                Save draft
              </Button>
            </>
          )}
          <Button look="primary" disabled={!canPublish} onClick={publish}>
            Publish
          </Button>
          {tool && (
            <ToolMenu
              isInPalette
              editorText={draft.text}
              tool={tool}
              onDeleted={() =>
                void navigate({ to: "/connections/$connectionId", params: { connectionId: connection.id } })
              }
            />
          )}
        </>
      }
    >
      <ToolNotice
        {...{ tool, draft, opening }}
        onReview={canPublish && problems?.length === 0 ? publish : undefined}
        onCompare={() => setDialog("conflict")}
        onDiscard={(savedText) => editor.current?.replaceText(savedText)}
        onSaveAsNew={() => draft.setBase({ revision: 0, source: null })}
      />
      <OtherBackupsNotice toolId={toolId} />
      <div className="grid min-h-0 flex-1 grid-cols-[minmax(0,1fr)_clamp(19.5rem,32%,28rem)] grid-rows-[minmax(0,1fr)_clamp(8rem,30%,18rem)]">
        <SourcePane
          ref={editor}
          {...{ connection, draft, advice }}
          readOnly={isUpstream || tool?.status === "archived"}
          problems={problems ?? NO_PROBLEMS}
        />
        <WorkbenchPanels
          {...{ connection, tool, draft, validation, bottomTab, setBottomTab }}
          editor={() => editor.current}
          onPublishRevision={publishRevision}
        />
      </div>
      {dialog === "conflict" && tool && (
        <ConflictDialog
          toolId={toolId}
          revision={tool.latestRevision}
          text={draft.text}
          onResolve={resolveConflict}
          onClose={() => setDialog(null)}
        />
      )}
      {dialog !== null && dialog !== "conflict" && (
        <PublishDialog
          key={`${dialog.tool.version} ${dialog.outdated?.version}`}
          candidate={dialog}
          connection={connection}
          onStale={() => void explainStale(dialog)}
          onClose={() => setDialog(null)}
        />
      )}
    </Page>
  );
}
