import { expect, test } from "vitest";
import { REFUND_TOOL } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const api = app.windowApi();

function listChanges(filter) {
  app.core.logIndex.catchUp(Infinity);
  return app.core.log
    .list({ status: "changes", limit: 50, ...filter })
    .map(({ summary }) => summary)
    .toReversed();
}

test("each change of an agent's rights is logged with its tool, the old value and the new one", async () => {
  const { agent, tool, name, connection } = await app.setUp(REFUND_TOOL, { permission: "ask" });
  app.updateAgent(agent, { exceptions: { [tool.id]: "allow" }, callsPerMinute: 5 });
  app.configure(tool, { permission: "deny" });
  app.updateAgent(agent, { connectionIds: [], toolIds: [tool.id] });
  const { account_alias } = connection.settings;
  expect(listChanges({ agentId: agent.id }).slice(1)).toEqual(
    [
      `all tools of ${account_alias}: not granted → granted`,
      "rate limit: none → 5 calls per minute",
      `permission for ${name}: Default → Allow`,
      `permission for ${name}: Allow → Default`,
      `all tools of ${account_alias}: granted → not granted`,
      `${name}: not granted → granted`,
    ].map((change) => `Agent "${agent.name}", ${change}`),
  );
  expect(listChanges({ toolId: tool.id })).toEqual(
    expect.arrayContaining(["Set to deny (was ask)", expect.stringContaining("Default → Allow")]),
  );
});

test.each([
  ["ask", "allow", "ask"],
  ["deny", "ask", "deny"],
  ["allow", "ask", "ask"],
  ["allow", "deny", "deny"],
])(
  "with a tool at %s, an agent's own %s is %s once its connection is granted again",
  async (permission, own, expected) => {
    const { agent, tool, connection } = await app.setUp(REFUND_TOOL, { permission });
    app.updateAgent(agent, { exceptions: { [tool.id]: own } });
    app.updateAgent(agent, { connectionIds: [] });
    app.updateAgent(agent, { connectionIds: [connection.id] });
    expect((await api.agents.verdicts({ id: agent.id }))[tool.id].permission).toBe(expected);
  },
);

test("an Allow that is stored for a tool that is not granted does not return either", async () => {
  const { tool, connection } = await app.setUp(REFUND_TOOL, { permission: "ask" });
  const agent = app.addAgent({ exceptions: { [tool.id]: "allow" } });
  app.updateAgent(agent, { connectionIds: [connection.id] });
  expect(app.core.agents.get(agent.id).exceptions).toEqual({});
});

test.each(["Administrator", "toolbooth", " PLAYGROUND "])(
  "the window refuses the name %j, and an agent that has it stays editable",
  async (name) => {
    await expect(api.agents.create({ name })).rejects.toThrow("Choose another name");
    await expect(api.agents.update({ ...app.addAgent(), name })).rejects.toThrow("Choose another name");
    expect(await api.agents.update({ ...app.addAgent({ name }), waitSeconds: 5 })).toMatchObject({ waitSeconds: 5 });
  },
);

test("an expired agent does not count as connected", async () => {
  const { agent, client } = await app.setUp(REFUND_TOOL);
  await client.toolNames();
  expect((await api.settings.get()).connectedAgentIds).toContain(agent.id);
  app.updateAgent(agent, { expiresAt: 1 });
  expect((await api.settings.get()).connectedAgentIds).not.toContain(agent.id);
});
