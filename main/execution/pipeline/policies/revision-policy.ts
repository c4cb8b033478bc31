import { type CallPolicy, denyAsOutdated } from "./policy.ts";

/** Publishing ends a wait for a person, unless the call has written. A running call keeps its own revision. */
export const revisionPolicy: CallPolicy = ({ tool, approval, journal }, { tools }) => {
  if (tool.origin !== "published" || approval.promptRevision === undefined || journal.hasAppliedWrite) return null;
  const isCurrent = tools.find(tool.toolId)?.published?.revision === approval.promptRevision;
  return isCurrent ? null : denyAsOutdated("a new revision was published");
};
