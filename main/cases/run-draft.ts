import type { CallJournal } from "../execution/calls/call-journal.ts";
import type { CallRegistry } from "../execution/calls/call-registry.ts";
import { executeCall } from "../execution/calls/execute-call.ts";
import type { CallOutcome } from "../execution/calls/outcome.ts";
import type { CallOptions } from "../execution/pipeline/context.ts";
import { createCall } from "../execution/pipeline/pipeline.ts";
import { ADMINISTRATOR_PRINCIPAL } from "../execution/pipeline/principal.ts";
import type { ToolRuntimes } from "../execution/runtimes/runtime.ts";
import { type DraftBuild, resolveDraftTool } from "../execution/runtimes/runtimes.ts";
import { DISCONNECTED } from "../support/abort.ts";

interface DraftRunOptions extends Pick<CallOptions, "mode" | "arguments" | "simulateResponse"> {
  signal?: AbortSignal;
}

/** Runs a build through the pipeline for the administrator. With no `registry`, it has no credential, network or log. */
export async function runDraft(
  runtimes: ToolRuntimes,
  draft: DraftBuild,
  { signal = new AbortController().signal, ...options }: DraftRunOptions,
  registry?: CallRegistry,
): Promise<{ outcome: CallOutcome; journal: CallJournal }> {
  const { tool, run } = resolveDraftTool(runtimes, draft);
  const services = registry?.services ?? null;
  const call = createCall({ ...options, principal: ADMINISTRATOR_PRINCIPAL, tool, services });
  // A window that closes, as when the app quits, is not a press of Stop: a run that has written continues.
  const hasCancelled = (): boolean => signal.reason !== DISCONNECTED;
  const caller = { signal, hasCancelled, abortMessage: "The run was stopped, or its window was closed" };
  const { outcome } = registry ? registry.start(call, run, caller) : executeCall(call, run, caller);
  return { outcome: await outcome, journal: call.journal };
}
