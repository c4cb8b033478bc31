import { agentPolicySchema } from "../../main/agents/agent.ts";

const updateAgent = ({ agents }, { agent: { id } }, changes) =>
  agents.update(id, agents.get(id).version, agentPolicySchema.parse({ ...agents.get(id), ...changes }));

const forEachTool =
  (change) =>
  (core, { tools }) =>
    tools.forEach(({ id }) => change(core, core.tools.get(id)));

const forEachConnection =
  (change) =>
  (core, { connections }) =>
    connections.forEach(({ id }) => change(core, core.connections.get(id)));

const configureTools = (settings) =>
  forEachTool(({ tools }, { id, version }) => tools.configure(id, version, settings));

/** After any of these, no further request leaves. Each takes a core, and `{ agent, tools, connections }`. */
export const STRICT_STOPS = {
  "Pause all": ({ pause }) => pause.setPaused(true),
  Deny: configureTools({ permission: "deny" }),
  "Deny for the agent": (core, target) =>
    updateAgent(core, target, { exceptions: Object.fromEntries(target.tools.map(({ id }) => [id, "deny"])) }),
  "a change to Ask": configureTools({ permission: "ask" }),
  "removing the agent's access": (core, target) => updateAgent(core, target, { connectionIds: [], toolIds: [] }),
  "the token's expiry": (core, target) => updateAgent(core, target, { expiresAt: 1 }),
  Revoke: ({ agents }, { agent }) => agents.revoke(agent.id),
  "replacing the token": ({ agents }, { agent }) => agents.rotateToken(agent.id),
  "deleting the agent": ({ agents }, { agent }) => agents.delete(agent.id),
  "changing the connection": forEachConnection(({ connections }, { id, version, settings }) =>
    connections.amend(id, version, { production: !settings.production }),
  ),
  "deleting the connection": forEachConnection(({ connections }, { id, version }) => connections.delete(id, version)),
};

/** These let a call that has written finish. */
export const LENIENT_STOPS = {
  Disable: configureTools({ enabled: false }),
  Archive: forEachTool(({ tools }, { id, version }) => tools.archive(id, version)),
  "deleting the tool": forEachTool(({ tools }, { id, version }) => tools.delete(id, version)),
  Publish: forEachTool(({ tools, revisions }, { id, connectionId, kind, latestRevision, published }) => {
    const source = `${revisions.get(id, latestRevision).source}\n`;
    const saved = tools.addRevision({ toolId: id, connectionId, kind, baseRevision: latestRevision, source }, null);
    tools.publish(id, saved.version, { ...published, revision: saved.latestRevision }, { enable: true });
  }),
};
