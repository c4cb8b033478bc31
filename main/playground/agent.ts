import type { z } from "zod";
import { type Agent, agentPolicySchema } from "../agents/agent.ts";

/** A stored agent's id is a UUID. */
export const PLAYGROUND_ID = "playground";
export const PLAYGROUND_NAME = "Playground";

/** The longest that an agent may wait. The person is at hand, and no client gives up first. */
const WAIT_SECONDS = 900;

/** What takes part in a chat: whole connections, and single tools. */
export const selectionSchema = agentPolicySchema.pick({ connectionIds: true, toolIds: true });
export type Selection = z.output<typeof selectionSchema>;

/**
 * The agent that the Playground calls as. It has no permissions of its own, so the connections' settings govern it.
 * It is never among the stored agents, which is where tokens are looked up, so no MCP client can act as it.
 */
export function playgroundAgent(selection: Selection): Agent {
  const policy = agentPolicySchema.parse({ ...selection, name: PLAYGROUND_NAME, waitSeconds: WAIT_SECONDS });
  return { ...policy, id: PLAYGROUND_ID, version: 0, unverified: false, tokenHash: "", createdAt: 0, revoked: false };
}
