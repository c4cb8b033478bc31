import type { PipelineServices } from "../context.ts";
import { denyAsOutdated, denyAsUnavailable, type PolicyDecision, type PolicySubject } from "./policy.ts";

/** The connection must be as it was, its name and prefix aside: new credentials may be another account's. */
export function connectionPolicy({ tool }: PolicySubject, { connections }: PipelineServices): PolicyDecision | null {
  if (!tool.connection) return null;
  const current = connections.find(tool.connection.id);
  if (!current) return denyAsUnavailable("the connection was deleted");
  if (current.unverified) return denyAsUnavailable("the connection could not be verified");
  return connections.actAlike(current, tool.connection) ? null : denyAsOutdated("the connection was changed");
}
