import type { CallDetails } from "../activity/entry.ts";
import type { Connections } from "../connections/connections.ts";
import { methodAndPathOf, type OutgoingRequest } from "../egress/exchange.ts";
import type { RawReply } from "../egress/transport.ts";
import type { CallRegistry } from "../execution/calls/call-registry.ts";
import { CallRejectedError, type CallResult } from "../execution/calls/outcome.ts";
import type { CallMode } from "../execution/pipeline/context.ts";
import type { ToolRuntimes } from "../execution/runtimes/runtime.ts";
import type { JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import type { Authoring } from "../tools/authoring.ts";
import type { Draft } from "../tools/tools.ts";
import { caseFrom } from "./recording.ts";
import { rawReplyOf } from "./replies.ts";
import { runDraft } from "./run-draft.ts";
import type { CaseReply, TestCase } from "./test-case.ts";

/** JSON's punctuation and ids take more tokens than prose does. */
const BYTES_PER_TOKEN = 3.5;

const CALL_MODES: Record<Trial["mode"], CallMode> = { real: "live", dry: "dry-run", offline: "offline" };

interface Parts {
  authoring: Authoring;
  callRegistry: CallRegistry;
  connections: Connections;
  runtimes: ToolRuntimes;
}

export interface Trial extends Omit<Draft, "baseRevision"> {
  arguments: JsonObject;
  /** What is really sent: everything, only reads, or nothing. */
  mode: "real" | "dry" | "offline";
  /** For the requests that are not sent. Each is used once, for the first with the method and path in `request`. */
  replies: { request?: string; response: CaseReply }[];
}

export interface TrialReport extends Pick<CallDetails, "exchanges" | "console" | "line"> {
  result: CallResult;
  durationMs: number;
  /** An estimate of what the result costs an agent. */
  tokens: number;
  /** The requests that were not sent. */
  heldBack: OutgoingRequest[];
  /** The request at which the run stopped, because no typed response matched it. */
  unanswered?: OutgoingRequest;
  /** The run as a test case, or why it cannot be one. */
  asCase: TestCase | string;
}

/** Runs the editor's text for the administrator, under the limits of any call. */
export async function runTrial(parts: Parts, trial: Trial, signal?: AbortSignal): Promise<TrialReport> {
  const { kind, mode } = trial;
  if (kind === "upstream" && mode === "offline") {
    throw new Refusal("invalid", "An MCP server makes its own requests, so its tools cannot run offline.");
  }
  const build = await parts.authoring.build(kind, trial.source, trial.connectionId);
  signal?.throwIfAborted();
  const connection = parts.connections.get(trial.connectionId);

  const heldBack: OutgoingRequest[] = [];
  const unusedReplies = new Set(trial.replies);
  let unanswered: OutgoingRequest | undefined;
  const simulateResponse = (request: OutgoingRequest): RawReply | null => {
    heldBack.push(request);
    const label = methodAndPathOf(request);
    const reply = unusedReplies.values().find((each) => (each.request ?? label) === label);
    if (!reply) {
      unanswered ??= request;
      return null;
    }
    unusedReplies.delete(reply);
    return rawReplyOf(reply.response);
  };
  const { outcome, journal } = await runDraft(
    parts.runtimes,
    { connection, kind, build, toolId: trial.toolId },
    { mode: CALL_MODES[mode], arguments: trial.arguments, simulateResponse, signal },
    mode === "offline" ? undefined : parts.callRegistry,
  );
  const { result, error } = outcome;
  if (error instanceof CallRejectedError) throw new Refusal("invalid", error.message);

  const { exchanges, console, line, elapsedMs: durationMs } = journal;
  let asCase: TrialReport["asCase"];
  try {
    if (kind === "upstream") throw new Refusal("invalid", "An MCP server's tools have no cases.");
    asCase = caseFrom(trial.arguments, exchanges, { ...outcome, text: result.text }, connection.settings.base_url);
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    asCase = refusal.message;
  }
  const tokens = Math.ceil(Buffer.byteLength(result.text) / BYTES_PER_TOKEN);
  return { result, exchanges, console, line, durationMs, tokens, heldBack, unanswered, asCase };
}
