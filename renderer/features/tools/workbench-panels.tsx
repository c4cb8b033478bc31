import { type ReactNode, useState } from "react";
import type { Connection, Tool } from "../../api/queries.ts";
import { Tabs } from "../../ui/tabs.tsx";
import { ConsoleLines, ExchangeList } from "../activity/exchange-list.tsx";
import { PolicyView } from "../connections/policy-view.tsx";
import { SaveCaseDialog } from "./cases/case-dialogs.tsx";
import { CasesPanel } from "./cases/cases-panel.tsx";
import { addCase, type TestCase, useCases } from "./cases/use-cases.ts";
import { DefinitionPreview } from "./definition-preview.tsx";
import { HistoryPanel } from "./history-panel.tsx";
import type { EditorHandle } from "./monaco/code-editor.tsx";
import { ProblemList } from "./problem-list.tsx";
import { type RunMode, RunPanel } from "./run/run-panel.tsx";
import type { RunReport } from "./run/run-result.tsx";
import { TimingView } from "./run/timing-view.tsx";
import { ToolSettings } from "./tool-controls.tsx";
import type { Draft } from "./use-draft.ts";
import type { LiveValidation } from "./use-validation.ts";

export type BottomTab = "Problems" | "Requests" | "Console" | "Timing" | "Cases";

interface Props {
  connection: Connection;
  tool: Tool | undefined;
  draft: Draft;
  validation: LiveValidation;
  editor: () => EditorHandle | null;
  bottomTab: BottomTab;
  setBottomTab: (tab: BottomTab) => void;
  onPublishRevision: (revision: number, source: string) => void;
}

/** The panels beside and below the editor. */
export function WorkbenchPanels(props: Props): ReactNode {
  const { connection, tool, draft, validation, editor, bottomTab, setBottomTab } = props;
  const { problems, advice, definition, isDefinitionCurrent, validateNow } = validation;
  const [sideTab, setSideTab] = useState<"Definition" | "Run" | "History" | "Policy">("Definition");
  const [mode, setMode] = useState<RunMode>();
  const [report, setReport] = useState<RunReport>();
  const [newCase, setNewCase] = useState<TestCase>();
  const { cases } = useCases(draft.toolId);
  const reveal: EditorHandle["reveal"] = (line, column) => editor()?.reveal(line, column);

  const saveCase = async (testCase: TestCase): Promise<void> => {
    if (!tool) await draft.save();
    await addCase(draft.toolId, testCase);
    setBottomTab("Cases");
  };
  const typeCase = (): void => {
    setMode("offline");
    setSideTab("Run");
  };

  const isWritable = draft.kind !== "upstream" && tool?.status !== "archived";
  const prefix = connection.settings.tool_prefix;
  const side = {
    Definition: { content: <DefinitionPreview {...{ definition, prefix }} isCurrent={isDefinitionCurrent} /> },
    Run: {
      content: (
        <RunPanel
          {...{ connection, draft, definition, validateNow, mode }}
          onMode={setMode}
          isShown={sideTab === "Run"}
          onShow={() => setSideTab("Run")}
          onReport={(next) => {
            setReport(next);
            if (next && bottomTab === "Problems") setBottomTab("Requests");
          }}
          onRevealLine={reveal}
          onSaveCase={setNewCase}
        />
      ),
    },
    History: {
      content: tool ? (
        <HistoryPanel
          tool={tool}
          text={draft.text}
          onLoad={(source) => editor()?.replaceText(source)}
          onPublish={props.onPublishRevision}
        />
      ) : (
        <p className="text-muted">Each save adds a revision here, which you can compare and publish again.</p>
      ),
    },
    Policy: { content: <PolicyView connection={connection} stacked /> },
  };
  const bottom = {
    Problems: {
      count: (problems?.length ?? 0) + advice.length,
      content: (
        <ProblemList
          problems={problems}
          advice={advice}
          onReveal={reveal}
          onFix={isWritable ? (each) => void editor()?.applyFix(each) : undefined}
        />
      ),
    },
    Requests: {
      count: report?.exchanges.length,
      content: (
        <ExchangeList
          exchanges={report?.exchanges ?? []}
          empty={report ? "The run made no request." : "Run the tool to see its requests and their replies."}
        />
      ),
    },
    Console: { count: report?.console.length, content: <ConsoleLines lines={report?.console ?? []} /> },
    Timing: { content: <TimingView report={report} /> },
    Cases: {
      count: cases.length,
      content:
        draft.kind === "upstream" ? (
          <p className="text-muted">An MCP server makes its own requests, so its tools cannot be replayed.</p>
        ) : (
          <CasesPanel
            toolId={draft.toolId}
            text={draft.text}
            onShow={() => setBottomTab("Cases")}
            onNew={typeCase}
            onRevealLine={reveal}
          />
        ),
    },
  };

  return (
    <>
      <aside aria-label="Definition and run" className="row-span-2 flex min-h-0 flex-col border-l bg-panel">
        <Tabs className="flex-1" value={sideTab} onChange={setSideTab} tabs={side} />
        {tool && tool.publishedRevision !== null && (
          <div className="flex h-12 shrink-0 items-center gap-2 border-t pr-1.5 pl-4">
            <span className="min-w-0 flex-1 truncate text-muted">{tool.enabled ? "Enabled" : "Disabled"}</span>
            <ToolSettings tool={tool} />
          </div>
        )}
      </aside>
      <Tabs className="border-t" value={bottomTab} onChange={setBottomTab} tabs={bottom} />
      {newCase && <SaveCaseDialog testCase={newCase} onSave={saveCase} onClose={() => setNewCase(undefined)} />}
    </>
  );
}
