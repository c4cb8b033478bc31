import type { Entry } from "./entry.ts";
import type { LogReader } from "./log-reader.ts";

/** The most of each kind that a filter offers. */
const MAX_ENTRIES = 1000;

export type RemovedSubjects = Record<"agents" | "connections" | "tools", { id: string; name: string }[]>;

/**
 * The agents, connections and tools that no longer exist, from the entries that logged their removal. Retention deletes
 * the oldest entries first, so that entry outlasts all others of its subject.
 */
export function listRemovedSubjects(log: LogReader): RemovedSubjects {
  const findChanges = (text: string): Entry[] => log.list({ text, status: "changes", limit: MAX_ENTRIES });
  const createOption = (id: string | null, name: string | null | undefined): RemovedSubjects["agents"] =>
    id && name ? [{ id, name }] : [];
  const deletions = findChanges("Deleted").filter(({ summary }) => summary.startsWith("Deleted"));
  return {
    agents: findChanges("Removed agent").flatMap(({ agentId, summary }) =>
      createOption(agentId, /^Removed the agent "(.*)"$/.exec(summary)?.[1]),
    ),
    connections: deletions.flatMap(({ toolId, connectionId, connectionName }) =>
      toolId === null ? createOption(connectionId, connectionName) : [],
    ),
    tools: deletions.flatMap(({ toolId, toolName }) => createOption(toolId, toolName)),
  };
}
