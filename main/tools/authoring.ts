import type { Connections } from "../connections/connections.ts";
import type { VaultSecrets } from "../connections/vault-secrets.ts";
import { Refusal } from "../support/refusal.ts";
import type { Revisions } from "./revisions.ts";
import { findSecretProblem } from "./secret-guard.ts";
import type { Build, Tool, ToolKindName } from "./tool.ts";
import type { Home, Validation } from "./tool-kind.ts";
import type { Draft, Tools } from "./tools.ts";
import type { ToolValidators } from "./validators.ts";

/** One spelling for a text however an editor saved it, so that line endings alone never make a new revision. */
export function tidySource(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll(/\r\n?/g, "\n")
    .toWellFormed();
}

/** The steps of a tool's life that need its source checked. */
export class Authoring {
  constructor(
    private readonly parts: {
      validators: ToolValidators;
      connections: Connections;
      tools: Tools;
      revisions: Revisions;
      vaultSecrets: VaultSecrets;
    },
  ) {}

  /** The result does not depend on the vault, so an agent or a model may see it. */
  validate(kind: ToolKindName, source: string, home?: Home, signal?: AbortSignal): Promise<Validation> {
    return this.parts.validators.validate(kind, source, home, signal);
  }

  /** Also reports a secret of the vault in `source`. An agent could use this result to test guesses. */
  async validateForAdministrator(
    kind: ToolKindName,
    source: string,
    home?: Home,
    signal?: AbortSignal,
  ): Promise<Validation> {
    const validation = await this.validate(kind, source, home, signal);
    const problem = findSecretProblem(this.parts.vaultSecrets.getMatcher(), source, validation.definition);
    if (!problem) return validation;
    return { ...validation, problems: [problem, ...validation.problems], build: null, whyNotSaved: problem.message };
  }

  /** Refuses a source that has problems, by naming the first. */
  async build(kind: ToolKindName, source: string, connectionId?: string): Promise<Build> {
    const home = connectionId === undefined ? undefined : this.parts.connections.get(connectionId).settings;
    const { build, problems } = await this.validate(kind, source, home);
    if (build) return build;
    throw new Refusal("invalid", `The source does not validate. Line ${problems[0]?.line}: ${problems[0]?.message}`);
  }

  /** Code that does not validate is saved too. */
  async saveDraft(draft: Draft): Promise<Tool> {
    const { definition, whyNotSaved } = await this.validate(draft.kind, draft.source);
    if (whyNotSaved !== undefined) throw new Refusal("invalid", `Not saved. ${whyNotSaved}`);
    return this.parts.tools.addRevision(draft, definition);
  }

  /** Builds exactly what was saved as that revision, for `Tools.publish`. */
  async buildRevision(toolId: string, revision: number): Promise<Build & { revision: number }> {
    const { kind, connectionId } = this.parts.tools.get(toolId);
    const source = this.parts.revisions.verifiedSource(toolId, revision);
    return { ...(await this.build(kind, source, connectionId)), revision };
  }
}
