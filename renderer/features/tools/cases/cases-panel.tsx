import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Play, Plus, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Button } from "../../../ui/button.tsx";
import { useCommands } from "../../../ui/commands.ts";
import { formatCount } from "../../../ui/format.ts";
import { Menu } from "../../../ui/menu.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { List } from "../../../ui/page.tsx";
import { AcceptDialog, EditCaseDialog } from "./case-dialogs.tsx";
import { CaseRow } from "./case-row.tsx";
import { addCase, hasFailed, putCases, type TestCase, useCases, useReplay } from "./use-cases.ts";

interface Props {
  toolId: string;
  text: string;
  onShow: () => void;
  /** Leads to an offline run, where replies are typed. */
  onNew: () => void;
  onRevealLine: (line: number) => void;
}

/** What a dialog works on stays as it was when the dialog opened. */
interface Opened {
  version: number;
  index: number;
  testCase: TestCase;
  actual?: TestCase;
}

export function CasesPanel({ toolId, text, onShow, onNew, onRevealLine }: Props): ReactNode {
  const { version, cases } = useCases(toolId);
  const [request, setRequest] = useState<{ text: string; attempt: number }>();
  const [opened, setOpened] = useState<Opened>();
  const replaying = useReplay(toolId, request?.text, { enabled: request !== undefined, attempt: request?.attempt });
  const replays = request?.text === text ? replaying.data : undefined;
  const run = (): void => {
    setRequest({ text, attempt: (request?.attempt ?? 0) + 1 });
    onShow();
  };
  useCommands(cases.length > 0 ? [{ label: "Run the test cases", run }] : []);

  const { mutate: remove } = useMutation({
    mutationFn: async (testCase: TestCase) => {
      await putCases(
        toolId,
        version,
        cases.filter((each) => each !== testCase),
      );
      const undo = (): void => void addCase(toolId, testCase).catch((error: Error) => toast.error(error.message));
      toast(`Deleted the case “${testCase.name}”.`, { action: { label: "Undo", onClick: undo } });
    },
  });
  const Dialog = opened?.actual ? AcceptDialog : EditCaseDialog;

  return (
    <div className="flex flex-col gap-2">
      <div className="flex items-center gap-2">
        {replaying.isFetching ? (
          <Button onClick={() => setRequest(undefined)}>
            <Square /> Stop
          </Button>
        ) : (
          cases.length > 0 && (
            <Button onClick={run}>
              <Play /> Run cases
            </Button>
          )
        )}
        <Button onClick={onNew}>
          <Plus /> New case
        </Button>
        <p role="status" className="min-w-0 text-muted">
          {cases.length === 0 && "A case replays a call with no network, and runs before you publish."}
          {replays &&
            `${replays.filter((each) => !hasFailed(each)).length} of ${formatCount(replays.length, "case")} passed.`}
        </p>
      </div>
      {request?.text === text && replaying.error && <Notice tone="bad">{replaying.error.message}</Notice>}
      {cases.length > 0 && (
        <List>
          {cases.map((testCase, index) => {
            const replay = replays?.[index];
            const { actual, line } = replay && hasFailed(replay) ? replay : {};
            const open = (more: Partial<Opened>) => () => setOpened({ version, index, testCase, ...more });
            return (
              <CaseRow key={index} name={testCase.name} replay={replay}>
                {line !== undefined && (
                  <Button look="quiet" onClick={() => onRevealLine(line)}>
                    Line {line}
                  </Button>
                )}
                {actual && (
                  <Button look="quiet" onClick={open({ actual })}>
                    Compare
                  </Button>
                )}
                <Menu items={{ "Edit…": open({}), Delete: () => remove(testCase) }}>
                  <Button look="quiet" aria-label={`More actions for ${testCase.name}`} className="px-1.5!">
                    <Ellipsis />
                  </Button>
                </Menu>
              </CaseRow>
            );
          })}
        </List>
      )}
      {opened && (
        <Dialog
          testCase={opened.testCase}
          actual={opened.actual ?? opened.testCase}
          onSave={(changed) => putCases(toolId, opened.version, cases.with(opened.index, changed))}
          onClose={() => setOpened(undefined)}
        />
      )}
    </div>
  );
}
