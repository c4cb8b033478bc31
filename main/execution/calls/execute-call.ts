import type { CallContext } from "../pipeline/context.ts";
import { runCallStages } from "../pipeline/pipeline.ts";
import type { RunTool } from "../runtimes/runtime.ts";
import type { Caller } from "./caller.ts";
import type { CallOutcome, CallResult } from "./outcome.ts";

export interface CallExecution {
  /** What the first caller is told, which may be only that the call is pending. */
  result: Promise<CallResult>;
  /** How the call ends, with or without a caller. */
  outcome: Promise<CallOutcome>;
}

/** Attaches `caller` and runs the call stages. `beforeFinish` runs in the same tick in which the call finishes. */
export function executeCall(
  call: CallContext,
  runTool: RunTool,
  caller: Caller,
  beforeFinish?: (result: CallResult) => void,
): CallExecution {
  const { lifecycle, tool } = call;
  const result = lifecycle.attach(caller);
  const outcome = runCallStages(call, async () => {
    const { json, isError = false, ...output } = await runTool(call);
    const ending = isError ? ({ status: "failed", summary: output.text } as const) : SUCCESS;
    return { ...ending, json, result: { ...output, isError } };
  }).then((finalOutcome) => {
    const finalResult = { ...finalOutcome.result, outputSchema: tool.definition.outputSchema };
    beforeFinish?.(finalResult);
    lifecycle.finish(finalResult);
    return finalOutcome;
  });
  return { result, outcome };
}

const SUCCESS = { status: "succeeded", summary: "" } as const;
