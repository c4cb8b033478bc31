import { useMutation } from "@tanstack/react-query";
import { Play, Square } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { client, type Inputs, SHOWS_OWN_ERROR } from "../../../api/client.ts";
import type { Connection } from "../../../api/queries.ts";
import { ConnectionName } from "../../../ui/badge.tsx";
import { Button } from "../../../ui/button.tsx";
import { useCommands } from "../../../ui/commands.ts";
import { Confirm } from "../../../ui/dialog.tsx";
import { Form, FormProblem } from "../../../ui/form.tsx";
import { formatShortcut } from "../../../ui/format.ts";
import { Segmented } from "../../../ui/toggles.tsx";
import type { Draft } from "../use-draft.ts";
import type { Definition } from "../use-validation.ts";
import { ArgumentsForm, useArguments } from "./arguments-form.tsx";
import { type RunReport, RunResult } from "./run-result.tsx";
import { type TypedReply, TypedReplies, withRepliesFor } from "./typed-replies.tsx";

type Trial = Inputs["tools"]["run"];
export type RunMode = Trial["mode"];

const MODES = {
  dry: { label: "Reads only", action: "Dry run" },
  real: { label: "Everything", action: "Run" },
  offline: { label: "Nothing", action: "Run offline" },
};

interface Props {
  connection: Connection;
  draft: Draft;
  definition: Definition | null;
  validateNow: () => Promise<{ definition: Definition | null }>;
  /** Undefined until the person has chosen. */
  mode: RunMode | undefined;
  onMode: (mode: RunMode) => void;
  isShown: boolean;
  onShow: () => void;
  /** Called with undefined when a run starts, so that a stopped or refused run shows nothing of the previous one. */
  onReport: (report: RunReport | undefined) => void;
  onRevealLine: (line: number) => void;
  onSaveCase: (testCase: Exclude<RunReport["asCase"], string>) => void;
}

/** Runs the editor's text, saved or not. */
export function RunPanel(props: Props): ReactNode {
  const { connection, draft, definition, validateNow, isShown, onShow, onReport } = props;
  const { account_alias, production } = connection.settings;
  const typedArguments = useArguments(definition?.inputSchema);
  const [replies, setReplies] = useState<Record<RunMode, TypedReply[]>>({ real: [], dry: [], offline: [] });
  const [toConfirm, setToConfirm] = useState<Trial>();
  const isBusy = useRef(false);
  const stop = useRef<AbortController>(null);

  const modeFor = (checked: Definition | null): RunMode => {
    const wanted = props.mode ?? "dry";
    return wanted === "dry" && checked?.readOnly ? "real" : wanted;
  };
  const mode = modeFor(definition);
  const isUpstream = draft.kind === "upstream";
  const choices = Object.entries(MODES).filter(
    ([each]) => !(each === "dry" && definition?.readOnly) && !(each === "offline" && isUpstream),
  );

  const run = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: (trial: Trial) => {
      onReport(undefined);
      stop.current = new AbortController();
      return client.tools.run.mutate(trial, { signal: stop.current.signal });
    },
    onSuccess: (report, trial) => {
      // An MCP server's tool is one call, so there is nothing for a typed reply to lead on to.
      if (!isUpstream)
        setReplies((all) => ({ ...all, [trial.mode]: withRepliesFor(report.heldBack, all[trial.mode]) }));
      onReport(report);
    },
    onSettled: () => (isBusy.current = false),
  });
  const start = async (): Promise<void> => {
    if (isBusy.current) return;
    isBusy.current = true;
    // What runs is what was checked here, whatever is typed meanwhile.
    const { toolId, kind, text: source } = draft;
    const checked = (await validateNow().catch(() => null))?.definition ?? null;
    const trial = {
      connectionId: connection.id,
      toolId,
      kind,
      source,
      argumentsJson: typedArguments.json,
      mode: modeFor(checked),
      replies: replies[modeFor(checked)],
    };
    if (!production || checked?.readOnly || trial.mode !== "real") return run.mutate(trial);
    isBusy.current = false;
    setToConfirm(trial);
  };
  // The shortcut first shows the arguments, so that it never sends what nobody has looked at.
  useCommands([{ label: "Run", key: "Enter", run: isShown ? () => void start() : onShow }]);

  return (
    <Form onSubmit={() => void start()} error={run.error} className="gap-3!">
      <ArgumentsForm {...typedArguments} />
      <div className="flex flex-col gap-1">
        <p className="flex min-w-0 gap-1 font-medium whitespace-nowrap">
          {choices.length > 1 ? "Send to" : "Calls"} <ConnectionName name={account_alias} production={production} />
        </p>
        {choices.length > 1 && (
          <Segmented
            label="What is sent"
            value={mode}
            choices={Object.fromEntries(choices) as typeof MODES}
            onChange={props.onMode}
          />
        )}
      </div>
      <TypedReplies replies={replies[mode]} onChange={(changed) => setReplies({ ...replies, [mode]: changed })} />
      <div className="flex gap-2">
        <Button type="submit" look="primary" title={formatShortcut("Enter")} disabled={run.isPending}>
          <Play /> {MODES[mode].action}
        </Button>
        {run.isPending && (
          <Button onClick={() => stop.current?.abort()}>
            <Square /> Stop
          </Button>
        )}
      </div>
      <FormProblem />
      {run.data && (
        <RunResult
          report={run.data}
          kind={draft.kind}
          onRevealLine={props.onRevealLine}
          onSaveCase={props.onSaveCase}
        />
      )}
      {toConfirm && (
        <Confirm
          title={`Run against ${account_alias}?`}
          description="This is a production system, and the tool can write. Its requests are sent for real, with no approval."
          action="Run on production"
          onConfirm={() => {
            isBusy.current = true;
            run.mutate(toConfirm);
          }}
          onClose={() => setToConfirm(undefined)}
        />
      )}
    </Form>
  );
}
