import { usePrompts } from "../../api/queries.ts";

/** The number of waiting approvals that a change to the connection's settings would end. */
export function useApprovalCount(connectionId: string | undefined): number {
  return usePrompts().filter((prompt) => prompt.connectionId === connectionId).length;
}
