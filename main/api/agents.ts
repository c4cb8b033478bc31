import { ADMINISTRATOR, APP_ACTOR } from "../activity/activity.ts";
import { type Agent, agentPolicySchema, hasExpired } from "../agents/agent.ts";
import { type Verdict, verdictFor } from "../agents/permission.ts";
import type { Core } from "../core.ts";
import { PLAYGROUND_NAME } from "../playground/agent.ts";
import { refuseField } from "../support/refusal.ts";
import { byId, byIdAndVersion } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

const BUILT_IN_ACTORS = [ADMINISTRATOR, APP_ACTOR, PLAYGROUND_NAME];

export type AgentView = Omit<Agent, "tokenHash"> & { hasExpired: boolean; lastSeenAt: number | null };

function viewOf(agent: Agent, { presence }: Core): AgentView {
  const { tokenHash: _hash, ...view } = agent;
  return { ...view, hasExpired: hasExpired(agent), lastSeenAt: presence.lastSeenAt(agent.id) };
}

/** In prompts and in the log, such an agent would pass for a built-in actor. Commands and stored data may keep the name. */
function requireUnreservedName(name: string): void {
  const reserved = BUILT_IN_ACTORS.find((actor) => actor.toLowerCase() === name.normalize("NFKC").toLowerCase());
  if (reserved) refuseField("name", `The log uses the name "${reserved}" already. Choose another name.`);
}

export const agentsRouter = router({
  list: procedure.query(({ ctx }) => ctx.core.agents.all().map((agent) => viewOf(agent, ctx.core))),

  /** What the agent may do with each tool, and why, by tool id. */
  verdicts: procedure.input(byId).query(({ ctx: { core }, input }) => {
    const agent = core.agents.find(input.id);
    const verdicts: Record<string, Verdict> = {};
    for (const tool of core.tools.all()) {
      const connection = core.connections.find(tool.connectionId);
      if (agent && connection) verdicts[tool.id] = verdictFor(agent, tool, connection);
    }
    return verdicts;
  }),

  create: procedure.input(agentPolicySchema).mutation(({ ctx, input }) => {
    requireUnreservedName(input.name);
    const { agent, token } = ctx.core.agents.create(input);
    return { agent: viewOf(agent, ctx.core), token };
  }),

  update: procedure
    .input(agentPolicySchema.extend(byIdAndVersion.shape))
    .mutation(({ ctx: { core }, input: { id, version, ...policy } }) => {
      if (policy.name !== core.agents.get(id).name) requireUnreservedName(policy.name);
      return viewOf(core.agents.update(id, version, policy), core);
    }),

  rotateToken: procedure.input(byId).mutation(({ ctx, input }) => ctx.core.agents.rotateToken(input.id)),

  revoke: procedure.input(byId).mutation(({ ctx, input }) => ctx.core.agents.revoke(input.id)),

  delete: procedure.input(byId).mutation(({ ctx, input }) => ctx.core.agents.delete(input.id)),
});
