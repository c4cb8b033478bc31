import { agentPolicySchema, hasExpired } from "../agents/agent.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { Refusal } from "../support/refusal.ts";
import { counted } from "../support/text.ts";
import { withOpenCore } from "./unlock.ts";

export function addAgent(
  name: string,
  { connection: keys, propose }: { connection: string[]; propose?: boolean },
): Promise<void> {
  return withOpenCore(({ agents, connections }) => {
    const connectionIds = [...new Set(keys.map((key) => connections.getByKey(key).id))];
    console.log(
      agents.create(
        parseOrRefuse(agentPolicySchema, { name, connectionIds, proposeConnectionIds: propose ? connectionIds : [] }),
      ).token,
    );
  });
}

export function listAgents(): Promise<void> {
  return withOpenCore(({ agents, connections }) => {
    const nameWidth = Math.max(0, ...agents.all().map(({ name }) => name.length));
    for (const agent of agents.all()) {
      const { name, revoked, connectionIds, toolIds } = agent;
      const grants = connectionIds.map((id) => connections.find(id)?.key);
      if (toolIds.length > 0) grants.push(counted(toolIds.length, "single tool"));
      if (agent.proposeConnectionIds.length > 0) grants.push("may propose");
      console.log(
        `${name.padEnd(nameWidth)}  ${revoked ? "revoked" : hasExpired(agent) ? "expired" : "active "}  ${grants.join(", ")}`.trimEnd(),
      );
    }
    if (nameWidth === 0) console.error("No agents yet. Add one with: toolbooth agent add NAME --connection KEY");
  });
}

export function revokeAgent(name: string): Promise<void> {
  return withOpenCore(({ agents }) => {
    const agent = agents.findActiveByName(name);
    if (!agent) throw new Refusal("missing", `No active agent is named "${name}". See: toolbooth agent list`);
    agents.revoke(agent.id);
    console.log(`Revoked ${agent.name}.`);
  });
}
