import { isDeepStrictEqual } from "node:util";
import type { Activity, Subject } from "../activity/activity.ts";
import { checkConditions } from "../approvals/check-conditions.ts";
import type { Cases } from "../cases/cases.ts";
import type { TestCase } from "../cases/test-case.ts";
import type { Connection } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import type { VaultSecrets } from "../connections/vault-secrets.ts";
import { Refusal, refuseField } from "../support/refusal.ts";
import { clip } from "../support/text.ts";
import { SealedTable, type SealedTableParts } from "../vault/sealed-table.ts";
import { publishedName, requireFreeNames } from "./names.ts";
import type { Revisions } from "./revisions.ts";
import { requireNoSecretInSource, requireNoSecretInValue } from "./secret-guard.ts";
import {
  CHANGED_UPSTREAM,
  type Definition,
  isUnreviewed,
  nameOf,
  type Publication,
  type Tool,
  type ToolKindName,
  toolSchema,
} from "./tool.ts";
import type { UnsavedTexts } from "./unsaved-texts.ts";

interface Parts extends SealedTableParts {
  activity: Activity;
  cases: Cases;
  connections: Connections;
  revisions: Revisions;
  unsavedTexts: UnsavedTexts;
  vaultSecrets: VaultSecrets;
  agentPolicies: {
    forgetTool: (toolId: string) => void;
    /** Returns the names of the agents that had one. */
    clearExceptions: (toolId: string) => string[];
  };
}

export interface Draft {
  toolId: string;
  connectionId: string;
  kind: ToolKindName;
  /** The revision that the edits started from, or 0 for a new tool. */
  baseRevision: number;
  source: string;
}

export type ToolSettings = Partial<Pick<Tool, "enabled" | "permission" | "askAt" | "conditions">>;

const WITHOUT_POWER = { published: null, enabled: false, permission: "ask", askAt: "call", conditions: null } as const;

/** Of several tools that go by a name, the one that agents know it by, and never an agent's proposal. */
export function findByName(tools: Tool[], name: string): Tool | undefined {
  const candidates = tools.filter((tool) => (tool.draftName === name || nameOf(tool) === name) && !isUnreviewed(tool));
  return (
    candidates.find((tool) => tool.published && nameOf(tool) === name) ??
    candidates.find((tool) => tool.draftName === name && !tool.archived) ??
    candidates.find((tool) => tool.draftName === name)
  );
}

/** The lifecycle of every kind of tool. Each method is one transaction; `Authoring` does the slow checking first. */
export class Tools {
  readonly #table: SealedTable<Tool>;

  constructor(private readonly parts: Parts) {
    this.#table = new SealedTable(parts, {
      table: "tools",
      noun: "tool",
      schema: toolSchema,
      nameOf,
      disarm: (tool) => ({ ...tool, ...WITHOUT_POWER, permission: "deny" }),
    });
  }

  all(): Tool[] {
    return this.#table.all();
  }

  ofConnection(connectionId: string): Tool[] {
    return this.all().filter((tool) => tool.connectionId === connectionId);
  }

  find(id: string): Tool | undefined {
    return this.#table.find(id);
  }

  get(id: string, version?: number): Tool {
    return this.#table.get(id, version);
  }

  /** Adds a revision, unless the text is that of the newest. `definition` is null if the text does not tell it. */
  addRevision(
    { toolId, connectionId, kind, baseRevision, source }: Draft,
    definition: Pick<Definition, "name" | "description"> | null,
    proposedBy?: Tool["proposedBy"],
  ): Tool {
    const { store, revisions, unsavedTexts } = this.parts;
    return store.write(() => {
      const blank = { id: toolId, version: 0, unverified: false, connectionId, kind, archived: false, proposedBy };
      const tool =
        baseRevision === 0 && !this.find(toolId)
          ? { ...blank, ...WITHOUT_POWER, draftName: "untitled", draftDescription: "", latestRevision: 0 }
          : this.#unarchived(toolId);
      const isOfServer = this.parts.connections.get(tool.connectionId).settings.provider === "mcp";
      if (tool.kind !== kind || isOfServer !== (kind === "upstream")) {
        throw new Refusal(
          "invalid",
          isOfServer ? "An MCP server lists its own tools." : "A tool cannot change its kind.",
        );
      }
      if (tool.latestRevision !== baseRevision) {
        throw new Refusal("stale", `Revision ${tool.latestRevision} was saved elsewhere since these edits began.`);
      }
      // A proposal arrives masked, and an error would tell its agent that it had guessed a secret.
      if (!proposedBy) requireNoSecretInSource(this.parts.vaultSecrets.getMatcher(), source, definition);
      const newest = revisions.find(toolId, baseRevision);
      if (newest?.source === source && !newest.unverified) return tool;

      const latestRevision = revisions.add(toolId, source);
      unsavedTexts.discardSaved(toolId, source);
      return this.#save(
        {
          ...tool,
          latestRevision,
          ...(definition && { draftName: definition.name, draftDescription: clip(definition.description, 300) }),
        },
        proposedBy ? "Proposed a draft" : `Saved revision ${latestRevision}`,
        proposedBy,
      );
    });
  }

  /** A first publication starts at Ask; later ones keep the permission and the switch. */
  publish(id: string, version: number, published: Publication, { enable }: { enable: boolean }): Tool {
    return this.parts.store.write(() => {
      const current = this.#unarchived(id, version);
      const { source } = this.parts.revisions.get(id, published.revision);
      requireNoSecretInSource(this.parts.vaultSecrets.getMatcher(), source, published.definition);
      const start = current.published ? {} : ({ permission: "ask", enabled: enable } as const);
      // Only the newest revision of an upstream tool is what its server lists.
      const heldBack =
        published.revision === current.latestRevision && current.heldBack === CHANGED_UPSTREAM
          ? undefined
          : current.heldBack;
      const tool = this.#save(
        { ...current, ...start, published, publishedOver: current.latestRevision, heldBack },
        `Published revision ${published.revision}`,
      );
      const connection = this.parts.connections.get(tool.connectionId);
      // Only these could clash, whatever their prefixes. Thousands can be published in one go.
      const name = publishedName(tool, connection);
      this.requireFreeNames(
        connection,
        this.all().filter((other) => name.endsWith(nameOf(other))),
      );
      return tool;
    });
  }

  /** Returns the names of the agents whose exceptions a Deny cleared. */
  configure(id: string, version: number, settings: ToolSettings): string[] {
    return this.parts.store.write(() => {
      const tool = this.get(id, version);
      if (!tool.published) throw new Refusal("invalid", "Publish the tool first.");
      const {
        enabled = tool.enabled,
        permission = tool.permission,
        askAt = tool.askAt,
        conditions = tool.conditions,
      } = settings;
      if (askAt === "write" && tool.kind !== "code") refuseField("askAt", "Only a code tool can ask at each write.");
      if (settings.conditions) checkConditions(settings.conditions, tool.published.definition.inputSchema);
      if (settings.conditions)
        requireNoSecretInValue(this.parts.vaultSecrets.getMatcher(), "A condition", settings.conditions);
      const changed = [
        enabled !== tool.enabled && (enabled ? "Enabled" : "Disabled"),
        permission !== tool.permission && `Set to ${permission} (was ${tool.permission})`,
        askAt !== tool.askAt && (askAt === "write" ? "Asks at each write" : "Asks before the call"),
        !isDeepStrictEqual(conditions, tool.conditions) &&
          `Conditions: ${JSON.stringify(tool.conditions ?? "none")} → ${JSON.stringify(conditions ?? "none")}`,
      ].filter((change) => change !== false);
      if (changed.length === 0) return [];
      this.#save({ ...tool, enabled, permission, askAt, conditions }, changed.join("; "));
      return permission === "deny" && tool.permission !== "deny" ? this.parts.agentPolicies.clearExceptions(id) : [];
    });
  }

  /** Returns whether anything changed. `version` is that of the cases. */
  putCases(id: string, version: number, cases: TestCase[]): boolean {
    return this.parts.store.write(() => {
      const tool = this.get(id);
      if (tool.kind === "upstream") throw new Refusal("invalid", "An MCP server's tools have no cases.");
      // Stored test cases are exempt, so that one with a secret does not block deleting another.
      const [matcher, stored] = [this.parts.vaultSecrets.getMatcher(), this.parts.cases.of(id).cases];
      for (const testCase of cases) {
        if (!stored.some((other) => isDeepStrictEqual(other, testCase)))
          requireNoSecretInValue(matcher, `The test case "${testCase.name}"`, testCase);
      }
      const isChanged = this.parts.cases.put(id, version, cases);
      if (isChanged) this.#record(`Changed the test cases, now ${cases.length}`, tool);
      return isChanged;
    });
  }

  /** Notes what an upstream server now says of a tool. */
  noteUpstream(id: string, facts: Pick<Tool, "upstreamName" | "heldBack">): void {
    this.parts.store.write(() => {
      const tool = this.get(id);
      if (tool.heldBack === facts.heldBack && tool.upstreamName === facts.upstreamName) return;
      // A record that was edited elsewhere stays without its powers, and stays marked.
      this.#table.save({ ...tool, ...facts });
      if (tool.heldBack === facts.heldBack || !tool.published) return;
      const summary = facts.heldBack
        ? `Held back. ${facts.heldBack}`
        : "No longer held back: it is again what was published.";
      this.parts.activity.recordAlert(summary, this.#subjectOf(tool));
    });
  }

  archive(id: string, version: number): void {
    this.parts.store.write(() => {
      this.#save({ ...this.get(id, version), ...WITHOUT_POWER, archived: true }, "Archived");
      this.parts.agentPolicies.forgetTool(id);
    });
  }

  restore(id: string, version: number): Tool {
    return this.parts.store.write(() =>
      this.#save({ ...this.get(id, version), archived: false }, "Restored as a draft"),
    );
  }

  delete(id: string, version: number): void {
    this.parts.store.write(() => {
      const tool = this.get(id, version);
      this.#remove(id);
      this.#record("Deleted", tool);
    });
  }

  deleteAllOf(connectionId: string): void {
    for (const { id } of this.ofConnection(connectionId)) this.#remove(id);
    this.parts.unsavedTexts.deleteByConnection(connectionId);
  }

  requireFreeNames(connection: Connection, among: Tool[] = this.all()): void {
    requireFreeNames(connection, among, (id) => this.parts.connections.find(id));
  }

  #unarchived(id: string, version?: number): Tool {
    const tool = this.get(id, version);
    if (tool.archived) throw new Refusal("invalid", "This tool is archived. Restore it first.");
    return tool;
  }

  #save(changed: Tool, summary: string, agent?: Tool["proposedBy"]): Tool {
    const tool = this.#table.save({ ...changed, unverified: false });
    this.#record(summary, tool, agent);
    return tool;
  }

  #remove(id: string): void {
    this.#table.delete(id);
    this.parts.revisions.deleteAll(id);
    this.parts.cases.deleteAll(id);
    this.parts.unsavedTexts.deleteByTool(id);
    this.parts.agentPolicies.forgetTool(id);
  }

  #record(summary: string, tool: Tool, agent?: Tool["proposedBy"]): void {
    this.parts.activity.recordChange(summary, { ...this.#subjectOf(tool), agentId: agent?.agentId }, agent?.name);
  }

  #subjectOf(tool: Tool): Subject {
    const connection = this.parts.connections.get(tool.connectionId);
    return { connection, toolId: tool.id, toolName: publishedName(tool, connection) };
  }
}
