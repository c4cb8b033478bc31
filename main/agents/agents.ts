import { randomUUID } from "node:crypto";
import type { Activity } from "../activity/activity.ts";
import { Refusal } from "../support/refusal.ts";
import { AGENT_TOKEN_PREFIX, hashToken, newToken } from "../support/tokens.ts";
import { SealedTable, type SealedTableParts } from "../vault/sealed-table.ts";
import { type Agent, type AgentPolicy, agentSchema, hasExpired } from "./agent.ts";
import { dropDormantExceptions, listPolicyChanges, type PolicyTargets } from "./policy-changes.ts";

/** Lets people and secret scanners recognise a token. */

const NO_RIGHTS = { connectionIds: [], toolIds: [], proposeConnectionIds: [], exceptions: {} };

/** The MCP clients that may call tools, each with its own token and policy. */
export class Agents {
  readonly #table: SealedTable<Agent>;

  #expiredIds = "";

  constructor(private readonly parts: SealedTableParts & { activity: Activity; targets: PolicyTargets }) {
    this.#table = new SealedTable(parts, {
      table: "agents",
      noun: "agent",
      schema: agentSchema,
      nameOf: (agent) => agent.name,
      disarm: (agent) => ({ ...agent, ...NO_RIGHTS, revoked: true }),
    });
  }

  all(): Agent[] {
    return this.#table.all();
  }

  find(id: string): Agent | undefined {
    return this.#table.find(id);
  }

  get(id: string): Agent {
    return this.#table.get(id);
  }

  findActiveByName(name: string): Agent | undefined {
    return this.all().find((agent) => !agent.revoked && agent.name.toLowerCase() === name.toLowerCase());
  }

  /** Finds revoked agents too, so that their attempts can be recorded. */
  findByTokenHash(tokenHash: string): Agent | undefined {
    const holders = this.all().filter((agent) => agent.tokenHash === tokenHash);
    return holders.find((agent) => !agent.revoked) ?? holders[0];
  }

  /** The holder of the first token in `text`. */
  findByTokenIn(text: string): Agent | undefined {
    const [token] = new RegExp(`${AGENT_TOKEN_PREFIX}[\\w-]+`).exec(text) ?? [];
    return token === undefined ? undefined : this.findByTokenHash(hashToken(token));
  }

  /** The token is returned once, and only its hash is stored. */
  create(policy: AgentPolicy): { agent: Agent; token: string } {
    const token = AGENT_TOKEN_PREFIX + newToken();
    const identity = { id: randomUUID(), version: 0, unverified: false, createdAt: Date.now(), revoked: false };
    const agent = this.parts.store.write(() => {
      const added = this.#save(
        { ...identity, ...policy, tokenHash: hashToken(token) },
        `Added the agent "${policy.name}"`,
      );
      this.#recordChanges({ ...added, ...NO_RIGHTS }, added);
      return added;
    });
    return { agent, token };
  }

  update(id: string, version: number, policy: AgentPolicy): Agent {
    return this.parts.store.write(() => {
      const agent = this.#table.get(id, version);
      if (agent.revoked) throw new Refusal("invalid", "This agent is revoked. Add a new one.");
      const saved = this.#save({ ...agent, ...dropDormantExceptions(agent, policy, this.parts.targets) });
      this.#recordChanges(agent, saved);
      return saved;
    });
  }

  /** An expiry changes no record, so it has to be looked for. */
  announceExpiries(): void {
    const expiredIds = String(this.all().flatMap((agent) => (hasExpired(agent) ? agent.id : [])));
    if (expiredIds !== this.#expiredIds) this.parts.changes.announce("agents");
    this.#expiredIds = expiredIds;
  }

  /** The old token stops working at once. `fate` tells the log where the new one went. */
  rotateToken(id: string, fate = "shown once"): string {
    const token = AGENT_TOKEN_PREFIX + newToken();
    this.parts.store.write(() => {
      const agent = this.get(id);
      if (agent.revoked) throw new Refusal("invalid", "This agent is revoked. Add a new one.");
      if (hasExpired(agent)) throw new Refusal("invalid", "This agent has expired. Change its expiry first.");
      this.#save({ ...agent, tokenHash: hashToken(token) }, `Gave the agent "${agent.name}" a new token, ${fate}`);
    });
    return token;
  }

  /** Takes no version: shutting an agent out must never be refused as stale. */
  revoke(id: string): void {
    this.parts.store.write(() => {
      const agent = this.get(id);
      this.#save({ ...agent, revoked: true }, `Revoked the agent "${agent.name}"`);
    });
  }

  delete(id: string): void {
    this.parts.store.write(() => {
      const { name } = this.get(id);
      this.#table.delete(id);
      this.parts.activity.recordChange(`Removed the agent "${name}"`, { agentId: id });
    });
  }

  forgetConnection(connectionId: string): void {
    const without = (ids: string[]): string[] => ids.filter((id) => id !== connectionId);
    for (const agent of this.all()) {
      const { connectionIds, proposeConnectionIds } = agent;
      if (![...connectionIds, ...proposeConnectionIds].includes(connectionId)) continue;
      this.#table.save({
        ...agent,
        connectionIds: without(connectionIds),
        proposeConnectionIds: without(proposeConnectionIds),
      });
    }
  }

  forgetTool(toolId: string): void {
    for (const agent of this.all().filter(
      ({ toolIds, exceptions }) => toolIds.includes(toolId) || toolId in exceptions,
    )) {
      this.#table.save({ ...withoutException(agent, toolId), toolIds: agent.toolIds.filter((id) => id !== toolId) });
    }
  }

  /** An agent's own Deny stays, or allowing the tool again would hand it to an agent that was shut out. */
  clearExceptions(toolId: string): string[] {
    const excepted = this.all().filter(({ exceptions }) => (exceptions[toolId] ?? "deny") !== "deny");
    for (const agent of excepted) this.#recordChanges(agent, this.#table.save(withoutException(agent, toolId)));
    return excepted.map((agent) => agent.name);
  }

  /** One entry for each change, so that the log of a tool or a connection shows who gained or lost it. */
  #recordChanges(before: Agent, after: Agent): void {
    for (const { description, subject } of listPolicyChanges(before, after, this.parts.targets)) {
      this.parts.activity.recordChange(`Agent "${after.name}", ${description}`, { ...subject, agentId: after.id });
    }
  }

  #save(changed: Agent, summary?: string): Agent {
    const namesake = changed.revoked ? undefined : this.findActiveByName(changed.name);
    if (namesake && namesake.id !== changed.id) {
      throw new Refusal("invalid", `An agent named "${namesake.name}" already exists.`, { field: "name" });
    }
    if (summary !== undefined) this.parts.activity.recordChange(summary, { agentId: changed.id });
    return this.#table.save(changed);
  }
}

function withoutException(agent: Agent, toolId: string): Agent {
  const { [toolId]: _removed, ...exceptions } = agent.exceptions;
  return { ...agent, exceptions };
}
