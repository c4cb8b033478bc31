import type { PromptOwner, Question } from "../../approvals/approvals.ts";
import type { GrantSubject } from "../../approvals/grant.ts";
import { methodAndPathOf, type OutgoingRequest, writesThat } from "../../egress/exchange.ts";
import { LIMITS } from "../../support/limits.ts";
import { CallAbortedError } from "../calls/outcome.ts";
import { evaluatePolicies, requireAuthorization } from "./authorization.ts";
import type { CallContext, PipelineServices } from "./context.ts";
import {
  chargeGrant,
  findCoveringGrant,
  isDuplicateCall,
  isDuplicateRequest,
  listSupportingGrants,
} from "./grant-coverage.ts";
import type { OutboundRequest } from "./outbound-request.ts";
import type { PolicyDecision } from "./policies/policy.ts";

const NEXT_STEP = "Ask the user to answer them in Toolbooth first.";

/**
 * Evaluates the policies for the call, or for `request`, and notes in `call.approval` what an Allow rests on. A timed
 * grant is used only where it turns Ask into Allow, so every other policy still binds.
 */
export function decideApproval(
  call: CallContext,
  services: PipelineServices,
  request?: OutboundRequest,
): PolicyDecision {
  const { approval } = call;
  clearApproval(call);
  let decision = evaluatePolicies(call, services);
  if (decision.permission === "ask") approval.grant = findCoveringGrant(call, request);
  if (approval.grant) decision = evaluatePolicies(call, services);
  if (decision.permission === "allow") approval.source = "policy";
  else clearApproval(call);
  if (approval.grant) chargeGrant(approval.grant, call, request);
  return decision;
}

export function clearApproval({ approval }: CallContext): void {
  approval.source = undefined;
  approval.grant = undefined;
}

/** Resolves once a person or the policies have approved the call, or `request`, and the call is still authorized. */
export async function requestApproval(call: CallContext, request?: OutboundRequest): Promise<void> {
  const { services, principal, tool, approval, journal, lifecycle } = call;
  if (!services || principal.type === "administrator" || tool.origin !== "published") {
    throw new Error("Only an agent's call of a published tool can ask for approval.");
  }
  clearApproval(call);
  requireAuthorization(call);
  const decision = decideApproval(call, services, request);
  if (decision.permission === "allow") return journal.recordEvent(`Allow: ${decision.reason}`);
  // The limits do not apply after a write, so that a partly applied call can finish.
  const limitError = request && !journal.hasWritten && findPromptLimitError(call, services);
  if (limitError) throw lifecycle.stop(new CallAbortedError("refused", limitError));

  const subject = { principal, tool };
  const question = createQuestion(subject, call, request?.description);
  approval.promptRevision = services.tools.find(tool.toolId)?.published?.revision;
  approval.promptRequest = request;
  await lifecycle.waitForApproval(
    () => services.approvals.open(question, createPromptOwner(subject, call, services)),
    () => services.pause.isPaused,
  );
  requireAuthorization(call);
  approval.promptRevision = undefined;
  approval.promptRequest = undefined;
}

/**
 * Decides a waiting call again after a change. It is approved if the policies now allow it, and waits for a person again
 * if they no longer do. A person's approval stands, unless the grant that it came with is revoked.
 */
export function reevaluateWaitingCall(call: CallContext, services: PipelineServices): void {
  const { approval, journal, lifecycle } = call;
  if (!lifecycle.isWaiting || (approval.source === "person" && !approval.grant?.isRevoked)) return;
  const { permission, reason } = decideApproval(call, services, approval.promptRequest);
  const isAllowed = permission === "allow";
  if (isAllowed === (lifecycle.state.type === "approved")) return;
  journal.recordEvent(`${isAllowed ? "Allow" : "The approval was withdrawn. Ask"}: ${reason}`);
  lifecycle.setApproved(isAllowed);
}

/** Why the call may not open another prompt, if it may not. */
export function findPromptLimitError(
  { principal, approval }: CallContext,
  { approvals }: PipelineServices,
): string | undefined {
  const prompts = approvals.list();
  const ownPrompts = prompts.filter(({ agentId }) => agentId === principal.id);
  const countHandlers = (list: Question[]): number => list.filter(({ isHandlerPaused }) => isHandlerPaused).length;
  const hasTooManyHandlers =
    countHandlers(prompts) >= LIMITS.pausedHandlers || countHandlers(ownPrompts) >= LIMITS.pausedHandlersPerAgent;
  if (approval.point === "write" && hasTooManyHandlers)
    return `Too many tools are already paused at a write. ${NEXT_STEP}`;
  if (ownPrompts.length < LIMITS.waitingCallsPerAgent) return undefined;
  return `${LIMITS.waitingCallsPerAgent} of this agent's calls are already waiting for a person. ${NEXT_STEP}`;
}

function createPromptOwner(subject: GrantSubject, call: CallContext, { grants }: PipelineServices): PromptOwner {
  const { approval, journal, lifecycle } = call;
  const request = approval.promptRequest;
  return {
    onApproved: (grantOptions) => {
      approval.grant = grantOptions && grants.add(subject, call.input, grantOptions);
      approval.source = "person";
      if (approval.grant) chargeGrant(approval.grant, call, request);
      journal.recordEvent(`Approved by a person${request ? `: ${methodAndPathOf(request.description)}` : ""}`);
      lifecycle.setApproved(true);
    },
    onDenied: (reason) => {
      lifecycle.stop(createDenial(reason));
      // Otherwise a retry of the denied call would be sent under the grant.
      for (const { id } of listSupportingGrants(call)) grants.revoke(id);
    },
    getGrantStatus: () => ({
      isDuplicateWrite: isDuplicateCall(call) || (request !== undefined && isDuplicateRequest(call, request)),
      hasSupportingGrant: listSupportingGrants(call).length > 0,
    }),
  };
}

function createDenial(reason: string): CallAbortedError {
  const quoted = reason === "" ? "" : ` Their reason: ${reason}`;
  const message = `A person denied this call. Do not repeat it unless the user asks you to.${quoted}`;
  return new CallAbortedError("denied", message, `Denied by a person.${quoted}`);
}

function createQuestion(
  { principal, tool }: GrantSubject,
  { input, approval, journal }: CallContext,
  request: OutgoingRequest | undefined,
): Question {
  const { connection, definition } = tool;
  return {
    agentId: principal.id,
    agentName: principal.name,
    connectionId: connection.id,
    connectionName: connection.settings.account_alias,
    production: connection.settings.production,
    toolId: tool.toolId,
    toolName: tool.name,
    description: definition.description,
    readOnly: definition.readOnly,
    revision: tool.revision,
    inputSchema: definition.inputSchema,
    arguments: input,
    request,
    isHandlerPaused: approval.point === "write",
    earlierWrites: writesThat(journal.exchanges, "succeeded", "unknown"),
  };
}
