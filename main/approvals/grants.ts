import type { Activity } from "../activity/activity.ts";
import { getLogSubject } from "../execution/pipeline/resolved-tool.ts";
import type { Changes } from "../support/changes.ts";
import type { JsonObject } from "../support/json.ts";
import { checkConditions } from "./check-conditions.ts";
import { Grant, type GrantOptions, type GrantSubject } from "./grant.ts";
import { describeScope } from "./grant-scope.ts";

/** Approvals that last for a time. Like prompts they live in memory only, so nothing in the database can make one. */
export class Grants {
  readonly #timers = new Map<Grant, NodeJS.Timeout>();

  constructor(private readonly dependencies: { activity: Activity; changes: Changes }) {}

  /** Oldest first. The timer cannot be set back with the clock, and the date goes on while the computer sleeps. */
  all(): Grant[] {
    return [...this.#timers.keys()].filter(({ expiresAt }) => Date.now() < expiresAt);
  }

  /** Throws if `options.conditions` do not fit the tool. */
  add(subject: GrantSubject, approvedInput: JsonObject, options: GrantOptions): Grant {
    const { principal, tool } = subject;
    const { minutes, conditions } = options;
    if (conditions) checkConditions(conditions, tool.definition.inputSchema);
    const summary = `Approved revision ${tool.revision} for ${principal.name} for ${minutes} minutes`;
    this.#recordChange(`${summary}: ${describeScope(options)}`, subject);
    const grant = new Grant(subject, approvedInput, options, () => this.#announceChange());
    this.#timers.set(grant, setTimeout(() => this.#dropGrant(grant), minutes * 60_000).unref());
    this.#announceChange();
    return grant;
  }

  revoke(id: string): void {
    const grant = this.all().find((each) => each.id === id);
    if (!grant) return;
    grant.isRevoked = true;
    this.#dropGrant(grant);
    this.#recordChange(`Revoked the timed grant of ${grant.principal.name}`, grant);
  }

  dropWhere(isOutdated: (subject: GrantSubject) => boolean): void {
    for (const grant of this.#timers.keys()) if (isOutdated(grant)) this.#dropGrant(grant);
  }

  #dropGrant(grant: Grant): void {
    clearTimeout(this.#timers.get(grant));
    if (this.#timers.delete(grant)) this.#announceChange();
  }

  #announceChange(): void {
    this.dependencies.changes.announce("approvals");
  }

  #recordChange(summary: string, { principal, tool }: GrantSubject): void {
    this.dependencies.activity.recordChange(summary, getLogSubject(tool, principal));
  }
}
