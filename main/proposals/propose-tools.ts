import { randomUUID } from "node:crypto";
import type { Connection } from "../connections/connection.ts";
import type { VaultSecrets } from "../connections/vault-secrets.ts";
import type { JsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";
import { Refusal } from "../support/refusal.ts";
import type { Agent } from "../agents/agent.ts";
import { type Authoring, tidySource } from "../tools/authoring.ts";
import { authoringGuide } from "../tools/authoring-guide.ts";
import type { Revisions } from "../tools/revisions.ts";
import { type Definition, isUnreviewed } from "../tools/tool.ts";
import type { Problem, Validation } from "../tools/tool-kind.ts";
import type { Tools } from "../tools/tools.ts";
import type { Vault } from "../vault/vault.ts";

export interface ProposalParts {
  authoring: Authoring;
  revisions: Revisions;
  tools: Tools;
  vault: Vault;
  vaultSecrets: VaultSecrets;
}

interface ProposalContext {
  agent: Agent;
  connection: Connection;
  input: JsonObject;
  signal: AbortSignal;
  /** Throws if the call was stopped while its source was being checked. */
  requireAuthorization: () => void;
}

export interface ProposeTool extends Pick<Definition, "name" | "title" | "description" | "readOnly"> {
  /** Besides `connection`. All are required. */
  properties: JsonObject;
  run: (parts: ProposalParts, context: ProposalContext) => string | Promise<string>;
}

const SOURCE_PROPERTIES = {
  kind: {
    type: "string",
    enum: ["code", "http"],
    description: "code for a TypeScript tool; http for the JSON of an HTTP or GraphQL tool.",
  },
  source: { type: "string", maxLength: LIMITS.sourceBytes, description: "The whole text of the tool's file." },
};

/** What an agent that is granted propose gets. None of them runs, publishes or overwrites anything. */
export const PROPOSE_TOOLS: readonly ProposeTool[] = [
  {
    name: "toolbooth_read_guide",
    title: "Read the authoring guide",
    description: "Read how to write a Toolbooth tool for a connection, and what its policy allows. Read this first.",
    readOnly: true,
    properties: {},
    run: (_, { connection }) => authoringGuide(connection),
  },
  {
    name: "toolbooth_validate_tool",
    title: "Validate a tool's source",
    description:
      "Check a tool's source without running or saving it. Gives its problems, and advice that blocks nothing.",
    readOnly: true,
    properties: SOURCE_PROPERTIES,
    run: async (parts, context) => {
      const { problems, advice } = await validate(parts, context);
      return JSON.stringify({
        valid: problems.length === 0,
        problems: problems.map(asLine),
        advice: advice.map(asLine),
      });
    },
  },
  {
    name: "toolbooth_propose_tool",
    title: "Propose a tool",
    description:
      "Submit valid source as a new draft. Nobody can call it until an administrator has read and published it.",
    readOnly: false,
    properties: SOURCE_PROPERTIES,
    run: propose,
  },
];

/** The response must not reveal whether the source matches a secret of the vault, so a match is masked, not refused. */
async function propose(parts: ProposalParts, context: ProposalContext): Promise<string> {
  const { agent, connection, input, requireAuthorization } = context;
  const { build, problems, advice } = await validate(parts, context);
  if (!build) throw new Refusal("invalid", ["Nothing was saved. Fix these first:", ...problems.map(asLine)].join("\n"));
  requireAuthorization();

  const { kind, source } = sourceIn(input);
  // Comparing stored sources would reveal a match, through the limit on waiting proposals.
  const sourceDigest = parts.vault.seal(source, `proposal ${connection.id}`).toString("base64");
  const waiting = parts.tools.all().filter((tool) => isUnreviewed(tool) && tool.proposedBy?.agentId === agent.id);
  const isRepeat = waiting.some(({ id, connectionId, proposedBy }) =>
    // A proposal that was stored without a digest was not masked either.
    proposedBy?.sourceDigest === undefined
      ? connectionId === connection.id && parts.revisions.find(id, 1)?.source === source
      : proposedBy.sourceDigest === sourceDigest,
  );
  if (!isRepeat) {
    if (waiting.length >= LIMITS.waitingProposalsPerAgent) {
      throw new Refusal(
        "unavailable",
        `${waiting.length} of your drafts wait already. Ask the user to review them first.`,
      );
    }
    const matcher = parts.vaultSecrets.getMatcher();
    const draft = { toolId: randomUUID(), connectionId: connection.id, kind, baseRevision: 0 };
    const { name, description } = build.definition;
    // A name that is taken makes a second draft: refusing it would tell the agent of a tool that it may not see.
    parts.tools.addRevision(
      { ...draft, source: matcher.mask(source) },
      { name: matcher.mask(name), description: matcher.mask(description) },
      { agentId: agent.id, name: agent.name, sourceDigest },
    );
  }
  const next = "Tell the user to review and publish it in Toolbooth. Until then it cannot be called.";
  return JSON.stringify({ draft: build.definition.name, next, advice: advice.map(asLine) });
}

function validate({ authoring }: ProposalParts, { connection, input, signal }: ProposalContext): Promise<Validation> {
  const { kind, source } = sourceIn(input);
  return authoring.validate(kind, source, connection.settings, signal);
}

function sourceIn({ kind, source }: JsonObject): { kind: "code" | "http"; source: string } {
  return { kind: kind === "code" ? "code" : "http", source: tidySource(String(source)) };
}

function asLine({ line, column, message }: Problem): string {
  return `Line ${line}, column ${column}: ${message}`;
}
