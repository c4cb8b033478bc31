import type { Grant, GrantSubject } from "../../approvals/grant.ts";
import { fingerprintOf } from "../../tools/schema/check-value.ts";
import type { CallContext, PipelineServices } from "./context.ts";
import type { OutboundRequest } from "./outbound-request.ts";
import { connectionPolicy } from "./policies/connection-policy.ts";
import { resolveCurrentPermission } from "./policies/permission-policy.ts";
import { principalPolicy } from "./policies/principal-policy.ts";

/** A grant is for one revision on one connection as it was, and only while that token is permitted. */
export function isGrantValid(grant: GrantSubject, services: PipelineServices): boolean {
  const { principal, tool } = grant;
  return (
    !principalPolicy(grant, services) &&
    !connectionPolicy(grant, services) &&
    resolveCurrentPermission(principal, tool, services).permission !== "deny" &&
    services.tools.find(tool.toolId)?.published?.revision === tool.revision
  );
}

/** The grant that covers the call, and `request` if it is given. One that has already counted the call comes first. */
export function findCoveringGrant(call: CallContext, request?: OutboundRequest): Grant | undefined {
  if (request && isDuplicateRequest(call, request)) return undefined;
  const grants = listGrants(call);
  return (
    grants.find((grant) => grant.hasAdmitted(call)) ??
    grants.find((grant) => grant.canAdmit(call.input) && !isDuplicateCall(call))
  );
}

/** The grants that have admitted the call, or that would admit its retry. */
export function listSupportingGrants(call: CallContext): Grant[] {
  return listGrants(call).filter(
    (grant) => grant.hasAdmitted(call) || (grant.canAdmit(call.input) && !isDuplicateCall(call)),
  );
}

/**
 * Whether another call with the same arguments has written, or may yet write, under a grant. Comparing requests alone
 * would miss a handler that adds a timestamp or an idempotency key.
 */
export function isDuplicateCall(call: CallContext): boolean {
  return listGrants(call).some((grant) => grant.isDuplicateWrite(getCallFingerprint(call), call));
}

/** Whether the same write has been sent under a grant, whatever the arguments of its call were. */
export function isDuplicateRequest(call: CallContext, request: OutboundRequest): boolean {
  if (!request.isWrite) return false;
  // A call can outlast the grant that admitted it.
  const grants = [...listGrants(call), call.approval.grant];
  return grants.some((grant) => grant?.isDuplicateWrite(getRequestFingerprint(call, request), request));
}

/** Counts the call and reserves its writes. It is synchronous, so that two calls cannot both take the same one. */
export function chargeGrant(grant: Grant, call: CallContext, request?: OutboundRequest): void {
  grant.admitCall(call);
  if (!call.tool.definition.readOnly) grant.reserveWrite(getCallFingerprint(call), call);
  if (request?.isWrite) grant.reserveWrite(getRequestFingerprint(call, request), request);
}

/** Gives back what a call that has ended did not use. */
export function releaseUnusedGrants(call: CallContext): void {
  for (const grant of listGrants(call)) {
    if (!call.journal.hasLogRecord) grant.releaseCall(call);
    if (!call.journal.hasWritten) grant.releaseWrite(call);
  }
}

function listGrants({ principal, tool, services }: CallContext): Grant[] {
  if (!services || tool.origin !== "published") return [];
  const isForCall = (grant: Grant): boolean =>
    grant.principal.id === principal.id && grant.tool.toolId === tool.toolId && grant.tool.revision === tool.revision;
  return services.grants.all().filter((grant) => isForCall(grant) && isGrantValid(grant, services));
}

function getCallFingerprint({ input }: CallContext): string {
  return fingerprintOf({ input });
}

function getRequestFingerprint({ tool, input }: CallContext, { description }: OutboundRequest): string {
  // The description of an MCP request leaves out its arguments.
  const isMcp = tool.origin === "published" && tool.record.kind === "upstream";
  return fingerprintOf({ description, input: isMcp ? input : undefined });
}
