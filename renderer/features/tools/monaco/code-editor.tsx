import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
} from "react";
import type { Problem } from "../../../../main/tools/tool-kind.ts";
import { assist } from "./assistance.ts";
import { currentFixFor, editsOf, rangeOf, type Subject, textOf } from "./checks.ts";
import { EDITOR_OPTIONS, monaco, useMonacoTheme } from "./setup.ts";

export interface EditorHandle {
  reveal: (line: number, column?: number) => void;
  /** As one edit, so that Undo brings the old text back. */
  replaceText: (text: string) => void;
  /** Applies the fix that the advice has in the present text, if it still has one. */
  applyFix: (advice: Problem) => Promise<void>;
}

export interface DocumentHandle extends EditorHandle {
  /** Edits in quick succession with the same `field` are one undo step, as typing is. */
  replaceText: (text: string, field?: string) => void;
  undo: () => void;
  redo: () => void;
}

interface Props {
  ref: Ref<DocumentHandle>;
  /** While the form is visible. The model and its undo history stay. */
  hidden: boolean;
  subject: Subject;
  initialText: string;
  readOnly: boolean;
  problems: Problem[];
  advice: Problem[];
  onChange: (text: string, undoState: { canUndo: boolean; canRedo: boolean }) => void;
}

const UNDO_GROUP_TIMEOUT_MS = 1000;
const ENDINGS = { code: ".ts", http: ".tool.json", upstream: ".json" };

/** Monaco owns the text. React creates it once, and only hears of changes. */
export function CodeEditor(props: Props): ReactNode {
  const { ref, hidden, subject, initialText, readOnly, problems, advice, onChange } = props;
  const { kind } = subject;
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  const lastEdit = useRef<{ field?: string; time: number; versionId: number }>(null);
  const reportChange = useEffectEvent(onChange);
  useMonacoTheme();

  useLayoutEffect(() => {
    if (!container.current) return undefined;
    const uri = monaco.Uri.file(crypto.randomUUID() + ENDINGS[kind]);
    const model = monaco.editor.createModel(initialText, kind === "code" ? "typescript" : "json", uri);
    model.updateOptions({ tabSize: 2 });
    model.onDidChangeContent(() => reportChange(textOf(model), { canUndo: model.canUndo(), canRedo: model.canRedo() }));
    const created = monaco.editor.create(container.current, { ...EDITOR_OPTIONS, model, ariaLabel: "Tool source" });
    letTabLeaveAfterEscape(created);
    editor.current = created;
    return () => {
      created.dispose();
      model.dispose();
    };
  }, [initialText, kind]);

  useEffect(() => {
    const model = editor.current?.getModel();
    return model && !readOnly ? assist(model, subject) : undefined;
  }, [subject, readOnly, initialText]);

  useEffect(() => editor.current?.updateOptions({ readOnly }), [readOnly, initialText]);

  useEffect(() => {
    const model = editor.current?.getModel();
    const { Error: error, Warning: warning } = monaco.MarkerSeverity;
    const markers = [
      ...problems.map((each) => markerFor(each, error)),
      ...advice.map((each) => markerFor(each, warning)),
    ];
    if (model) monaco.editor.setModelMarkers(model, "validate", markers);
  }, [problems, advice]);

  const reveal: EditorHandle["reveal"] = (lineNumber, column = 1) => {
    // It may have been hidden until now.
    editor.current?.layout();
    editor.current?.setPosition({ lineNumber, column });
    editor.current?.revealLineInCenterIfOutsideViewport(lineNumber);
    editor.current?.focus();
  };

  useImperativeHandle(ref, () => ({
    reveal,
    replaceText: (text, field): void => {
      const model = editor.current?.getModel();
      if (!model || text === textOf(model)) return;
      const [previous, time] = [lastEdit.current, performance.now()];
      const isSameStep =
        field !== undefined &&
        previous?.field === field &&
        previous.versionId === model.getVersionId() &&
        time - previous.time < UNDO_GROUP_TIMEOUT_MS;
      editAsOneStep(model, [{ range: model.getFullModelRange(), text }], isSameStep);
      lastEdit.current = { field, time, versionId: model.getVersionId() };
    },
    undo: (): void => void (readOnly || editor.current?.getModel()?.undo()),
    redo: (): void => void (readOnly || editor.current?.getModel()?.redo()),
    applyFix: async (shown): Promise<void> => {
      const model = editor.current?.getModel();
      if (!model || readOnly) return;
      const version = model.getVersionId();
      const fix = await currentFixFor(shown, textOf(model), subject);
      if (!fix || model.isDisposed() || model.getVersionId() !== version) return;
      const edits = editsOf(fix);
      editAsOneStep(model, edits);
      const place = edits.at(-1)?.range.getStartPosition();
      if (place) reveal(place.lineNumber, place.column);
    },
  }));

  return (
    <div hidden={hidden} className="group/editor relative flex min-h-0 min-w-0 flex-1">
      <div ref={container} className="min-w-0 flex-1 overflow-hidden" />
      <p className="pointer-events-none absolute right-3 bottom-0 hidden rounded-t bg-page px-1.5 text-[11px] text-muted group-focus-within/editor:block">
        Esc, then Tab leaves the editor
      </p>
    </div>
  );
}

/** Tab indents, which would otherwise trap someone who has only a keyboard. */
function letTabLeaveAfterEscape(editor: monaco.editor.IStandaloneCodeEditor): void {
  const { Escape, Shift, Tab } = monaco.KeyCode;
  editor.onKeyDown(({ keyCode }) => {
    if (keyCode !== Shift && keyCode !== Tab) editor.updateOptions({ tabFocusMode: keyCode === Escape });
  });
  editor.onDidBlurEditorText(() => editor.updateOptions({ tabFocusMode: false }));
}

function editAsOneStep(
  model: monaco.editor.ITextModel,
  edits: monaco.editor.ISingleEditOperation[],
  extendsLastStep = false,
): void {
  if (extendsLastStep) model.popStackElement();
  else model.pushStackElement();
  model.pushEditOperations(null, edits, () => null);
  model.pushStackElement();
}

function markerFor(problem: Problem, severity: monaco.MarkerSeverity): monaco.editor.IMarkerData {
  const { startLineNumber, startColumn, endLineNumber, endColumn } = rangeOf(problem);
  return { severity, message: problem.message, startLineNumber, startColumn, endLineNumber, endColumn };
}
