import { Redo2, Undo2 } from "lucide-react";
import { type ReactNode, type Ref, useImperativeHandle, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Problem } from "../../../main/tools/tool-kind.ts";
import { type Connection, useProvider } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { HttpForm } from "./http/http-form.tsx";
import { CodeEditor, type DocumentHandle, type EditorHandle } from "./monaco/code-editor.tsx";
import type { Draft } from "./use-draft.ts";
import { useUndoShortcuts } from "./use-undo-shortcuts.ts";

interface Props {
  ref: Ref<EditorHandle>;
  connection: Connection;
  draft: Draft;
  readOnly: boolean;
  problems: Problem[];
  advice: Problem[];
}

const VIEWS = { form: { label: "Form" }, json: { label: "JSON" } };

/** Where a tool is written. Monaco's model is the one document and undo history; an HTTP tool's form is a view of it. */
export function SourcePane({ ref, connection, draft, readOnly, problems, advice }: Props): ReactNode {
  const hasForm = draft.kind === "http" && !readOnly;
  const editor = useRef<DocumentHandle>(null);
  const form = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<keyof typeof VIEWS>("form");
  const [undoState, setUndoState] = useState({ canUndo: false, canRedo: false });
  const isFormVisible = hasForm && view === "form";
  const { starters } = useProvider(connection.settings.provider);
  const subject = useMemo(() => ({ kind: draft.kind, connection, starters }), [draft.kind, connection, starters]);
  useUndoShortcuts(form, (command) => editor.current?.[command]());

  useImperativeHandle(ref, () => ({
    reveal: (line, column): void => {
      flushSync(() => setView("json"));
      editor.current?.reveal(line, column);
    },
    replaceText: (text): void => editor.current?.replaceText(text),
    applyFix: async (shown): Promise<void> => editor.current?.applyFix(shown),
  }));

  return (
    <div className="flex min-h-0 min-w-0 flex-col">
      {hasForm && (
        <div className="flex h-[37px] shrink-0 items-center gap-1 border-b pr-2 pl-4">
          <Segmented label="View" value={view} choices={VIEWS} onChange={setView} />
          <Button look="quiet" className="ml-auto" disabled={!undoState.canUndo} onClick={() => editor.current?.undo()}>
            <Undo2 /> Undo
          </Button>
          <Button look="quiet" disabled={!undoState.canRedo} onClick={() => editor.current?.redo()}>
            <Redo2 /> Redo
          </Button>
        </div>
      )}
      {isFormVisible && (
        <div ref={form} className="min-h-0 flex-1 overflow-y-auto p-4">
          <HttpForm
            text={draft.text}
            baseUrl={connection.settings.base_url}
            problems={problems}
            onChange={(text, field) => editor.current?.replaceText(text, field)}
          />
        </div>
      )}
      <CodeEditor
        ref={editor}
        hidden={isFormVisible}
        initialText={draft.initialText}
        onChange={(text, state) => {
          draft.setText(text);
          setUndoState(state);
        }}
        {...{ subject, readOnly, problems, advice }}
      />
    </div>
  );
}
