import { HANDLER_ENDED } from "../../calls/call-lifecycle.ts";
import { clearApproval, requestApproval } from "../approval-gate.ts";
import type { CallContext, RequestStage } from "../context.ts";
import { chargeGrant, isDuplicateRequest } from "../grant-coverage.ts";
import type { OutboundRequest } from "../outbound-request.ts";

const previousRequests = new WeakMap<CallContext, Promise<unknown>>();

/**
 * Asks about the request itself: at the call's approval point, or for a write that duplicates one sent under a timed
 * grant. A call that may be asked so sends one request at a time, so each prompt lists the writes before it.
 */
export const awaitRequestApproval: RequestStage = (request, call, next) => {
  const { approval, journal, tool } = call;
  const canWriteUnderGrant = approval.grant !== undefined && !tool.definition.readOnly;
  if (!isAskedPerRequest(call) && !canWriteUnderGrant) return next();
  const approveAndSend = async (): ReturnType<typeof next> => {
    try {
      await waitForApproval(request, call);
      journal.restartTiming(request.exchange);
      return await next();
    } finally {
      if (!request.sendState.hasStarted) approval.grant?.releaseWrite(request);
      if (isAskedPerRequest(call)) clearApproval(call);
    }
  };
  const response = (previousRequests.get(call) ?? Promise.resolve()).then(approveAndSend, approveAndSend);
  previousRequests.set(call, response);
  return response;
};

function isAskedPerRequest({ approval }: CallContext): boolean {
  return approval.point === "request" || approval.point === "write";
}

async function waitForApproval(request: OutboundRequest, call: CallContext): Promise<void> {
  const { approval, lifecycle, signal, tool } = call;
  signal.throwIfAborted();
  if (lifecycle.state.type === "settling" && isAskedPerRequest(call)) throw HANDLER_ENDED;
  if (!request.isWrite && approval.point !== "request") return;
  if (approval.grant && !isAskedPerRequest(call)) {
    if (approval.source === "person" || !isDuplicateRequest(call, request))
      return chargeGrant(approval.grant, call, request);
    if (lifecycle.state.type === "settling") throw HANDLER_ENDED;
    approval.point = tool.origin === "published" && tool.isSingleRequest ? "request" : "write";
  }
  await call.deadline.pauseDuring(requestApproval(call, request));
}
