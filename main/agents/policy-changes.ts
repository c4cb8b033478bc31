import type { Subject } from "../activity/activity.ts";
import type { Connection } from "../connections/connection.ts";
import type { Permission, Tool } from "../tools/tool.ts";
import { publishedName } from "../tools/names.ts";
import type { AgentPolicy } from "./agent.ts";

/** Looks up what an agent's policy refers to. */
export interface PolicyTargets {
  findTool: (id: string) => Tool | undefined;
  findConnection: (id: string) => Connection | undefined;
}

export interface PolicyChange {
  /** As in `permission for refund: Default → Allow`. */
  description: string;
  subject: Subject;
}

const PERMISSION_LABELS: Record<Permission, string> = { deny: "Deny", ask: "Ask", allow: "Allow" };

/** One change for each right or setting that differs, with its old and its new value. */
export function listPolicyChanges(before: AgentPolicy, after: AgentPolicy, targets: PolicyTargets): PolicyChange[] {
  const compare = (label: string, subject: Subject, read: (policy: AgentPolicy) => string): PolicyChange[] =>
    read(before) === read(after) ? [] : [{ description: `${label}: ${read(before)} → ${read(after)}`, subject }];
  const listIds = (read: (policy: AgentPolicy) => string[]): string[] => [
    ...new Set([...read(before), ...read(after)]),
  ];
  const formatGrant = (ids: string[], id: string): string => (ids.includes(id) ? "granted" : "not granted");

  const connectionChanges = listIds((policy) => [...policy.connectionIds, ...policy.proposeConnectionIds]).flatMap(
    (id) => {
      const connection = targets.findConnection(id);
      const name = connection?.settings.account_alias ?? id;
      return [
        ...compare(`all tools of ${name}`, { connection }, ({ connectionIds }) => formatGrant(connectionIds, id)),
        ...compare(`proposing for ${name}`, { connection }, ({ proposeConnectionIds }) =>
          formatGrant(proposeConnectionIds, id),
        ),
      ];
    },
  );
  const toolChanges = listIds((policy) => [...policy.toolIds, ...Object.keys(policy.exceptions)]).flatMap((toolId) => {
    const tool = targets.findTool(toolId);
    const connection = tool && targets.findConnection(tool.connectionId);
    const toolName = tool && connection ? publishedName(tool, connection) : toolId;
    const subject = { connection, toolId, toolName };
    return [
      ...compare(toolName, subject, ({ toolIds }) => formatGrant(toolIds, toolId)),
      ...compare(`permission for ${toolName}`, subject, ({ exceptions: { [toolId]: own } }) =>
        own ? PERMISSION_LABELS[own] : "Default",
      ),
    ];
  });
  return [
    ...compare("name", {}, ({ name }) => `"${name}"`),
    ...compare("wait limit", {}, ({ waitSeconds }) => `${waitSeconds} s`),
    ...compare("rate limit", {}, ({ callsPerMinute }) =>
      callsPerMinute === null ? "none" : `${callsPerMinute} calls per minute`,
    ),
    ...compare("token expiry", {}, ({ expiresAt }) =>
      expiresAt === null ? "never" : new Date(expiresAt).toISOString(),
    ),
    ...connectionChanges,
    ...toolChanges,
  ];
}

/**
 * Removes the agent's own permissions that would return unseen when a tool is granted again: those of tools that
 * `before` or `after` does not grant. One that is stricter than the tool's stays, as does one that `after` sets.
 */
export function dropDormantExceptions(
  before: AgentPolicy,
  after: AgentPolicy,
  { findTool }: PolicyTargets,
): AgentPolicy {
  const isKept = ([toolId, own]: [string, Permission]): boolean => {
    const tool = findTool(toolId);
    if (!tool || own !== before.exceptions[toolId] || own === "deny") return true;
    const isGranted = ({ connectionIds, toolIds }: AgentPolicy): boolean =>
      connectionIds.includes(tool.connectionId) || toolIds.includes(toolId);
    return (isGranted(before) && isGranted(after)) || (own === "ask" && tool.permission !== "deny");
  };
  return { ...after, exceptions: Object.fromEntries(Object.entries(after.exceptions).filter(isKept)) };
}
