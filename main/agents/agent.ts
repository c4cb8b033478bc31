import { z } from "zod";
import { permissionSchema } from "../tools/tool.ts";
import { sealedRecordSchema } from "../vault/sealed-table.ts";

const WAIT_RULE = "Use a whole number of seconds from 1 to 900.";
const RATE_RULE = "Use a whole number from 1 to 100,000, or leave it empty.";

/** What an administrator decides about an agent. */
export const agentPolicySchema = z.object({
  name: z
    .string()
    .trim()
    .min(1, "Enter a name.")
    .max(60, "Use at most 60 characters.")
    .regex(/^\P{C}*$/u, "Use visible characters only."),
  /** Granted whole, tools published later included. */
  connectionIds: z.array(z.string()).default([]),
  /** Granted one by one. */
  toolIds: z.array(z.string()).default([]),
  /** The connections for which it may propose drafts. */
  proposeConnectionIds: z.array(z.string()).default([]),
  /** Permissions of its own, by tool id, in place of the connection's. */
  exceptions: z.record(z.string(), permissionSchema).default({}),
  /** How long a call waits for a person before it is parked. Common clients give up at 60 s. */
  waitSeconds: z.int(WAIT_RULE).min(1, WAIT_RULE).max(900, WAIT_RULE).default(45),
  callsPerMinute: z.int(RATE_RULE).min(1, RATE_RULE).max(100_000, RATE_RULE).nullable().default(null),
  /** When its token stops working. */
  expiresAt: z.int().nullable().default(null),
});
export type AgentPolicy = z.output<typeof agentPolicySchema>;

export const agentSchema = sealedRecordSchema.extend({
  ...agentPolicySchema.shape,
  tokenHash: z.string(),
  createdAt: z.int(),
  revoked: z.boolean(),
});
export type Agent = z.output<typeof agentSchema>;

export function isActive(agent: Agent): boolean {
  return !agent.revoked && !hasExpired(agent);
}

export function findInactiveReason(agent: Agent): string | undefined {
  if (agent.revoked) return "The agent is revoked";
  return hasExpired(agent) ? "The agent's token has expired" : undefined;
}

export function hasExpired({ expiresAt }: Agent): boolean {
  return expiresAt !== null && Date.now() >= expiresAt;
}
