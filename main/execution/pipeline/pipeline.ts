// The order of these two lists is the security model. Every call, whoever makes it, passes through the first from top
// to bottom, and each request that it makes, HTTP or MCP, through the second. Responses and outcomes travel back up.
import { CallJournal } from "../calls/call-journal.ts";
import { CallLifecycle } from "../calls/call-lifecycle.ts";
import { Deadline } from "../calls/deadline.ts";
import { type CallOutcome, createFailure } from "../calls/outcome.ts";
import { audit } from "./call-stages/audit.ts";
import { awaitCallApproval } from "./call-stages/await-call-approval.ts";
import { checkPause } from "./call-stages/check-pause.ts";
import { decide } from "./call-stages/decide.ts";
import { enforceDeadline } from "./call-stages/enforce-deadline.ts";
import { limitRate } from "./call-stages/limit-rate.ts";
import { openLogEntry } from "./call-stages/open-log-entry.ts";
import { reportDelivery } from "./call-stages/report-delivery.ts";
import { settleRequests } from "./call-stages/settle-requests.ts";
import { validateInput } from "./call-stages/validate-input.ts";
import { validateOutput } from "./call-stages/validate-output.ts";
import type { CallContext, CallOptions, CallStage, RequestStage } from "./context.ts";
import type { OutboundRequest } from "./outbound-request.ts";
import { checkRequestPolicy } from "./request-policy.ts";
import { authenticate } from "./request-stages/authenticate.ts";
import { awaitRequestApproval } from "./request-stages/await-request-approval.ts";
import { followRedirects } from "./request-stages/follow-redirects.ts";
import { journalWrite } from "./request-stages/journal-write.ts";
import { reauthorize } from "./request-stages/reauthorize.ts";
import { recordExchange } from "./request-stages/record-exchange.ts";
import { retry } from "./request-stages/retry.ts";
import { simulate } from "./request-stages/simulate.ts";
import { waitForServer } from "./request-stages/wait-for-server.ts";

/** The tool's runtime follows the last. No stage before `openLogEntry` awaits, so admission is synchronous. */
export const CALL_STAGES: readonly CallStage[] = [
  audit,
  reportDelivery,
  checkPause,
  validateInput,
  decide,
  limitRate,
  openLogEntry,
  awaitCallApproval,
  enforceDeadline,
  validateOutput,
  settleRequests,
];

/** `checkRequestPolicy` precedes the first, and `OutboundRequest.send`, which masks the response, follows the last. */
export const REQUEST_STAGES: readonly RequestStage[] = [
  recordExchange,
  simulate,
  awaitRequestApproval,
  followRedirects,
  retry,
  waitForServer,
  authenticate,
  reauthorize,
  journalWrite,
];

export function createCall(options: CallOptions): CallContext {
  const journal = new CallJournal();
  if (options.mode === "dry-run") journal.isDryRun = true;
  const lifecycle = new CallLifecycle(journal);
  const call: CallContext = {
    ...options,
    signal: lifecycle.signal,
    lifecycle,
    journal,
    deadline: new Deadline(),
    approval: { point: "never" },
    input: options.arguments,
    sendRequest: async (createRequest) => runRequestStages(checkRequestPolicy(call, createRequest), call),
  };
  return call;
}

/** Never rejects. */
export function runCallStages(
  call: CallContext,
  runTool: (call: CallContext) => Promise<CallOutcome>,
  index = 0,
): Promise<CallOutcome> {
  const stage = CALL_STAGES[index] ?? runTool;
  return Promise.try(stage, call, () => runCallStages(call, runTool, index + 1)).catch((error: unknown) =>
    // A stopped call fails with whatever it was waiting for; why it was stopped says more.
    createFailure(call.lifecycle.stopReason ?? error),
  );
}

function runRequestStages<Response>(
  request: OutboundRequest<Response>,
  call: CallContext,
  index = 0,
): Promise<Response> {
  const stage = REQUEST_STAGES[index];
  if (stage) return stage(request, call, () => runRequestStages(request, call, index + 1));
  return request.send(request.isWrite ? call.lifecycle.writeSignal : call.signal);
}
