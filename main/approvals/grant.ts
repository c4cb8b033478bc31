import { randomUUID } from "node:crypto";
import type { AgentPrincipal } from "../execution/pipeline/principal.ts";
import type { PublishedTool } from "../execution/pipeline/resolved-tool.ts";
import type { JsonObject } from "../support/json.ts";
import { type GrantScope, isInScope } from "./grant-scope.ts";

/** An agent and a revision, as they stood when the grant was made. */
export interface GrantSubject {
  principal: AgentPrincipal;
  tool: PublishedTool;
}

export interface GrantOptions extends GrantScope {
  minutes: number;
}

/** One timed grant, and what has been used of it. Calls and requests are held weakly, since it outlasts them. */
export class Grant implements GrantSubject {
  readonly id = randomUUID();
  readonly principal: AgentPrincipal;
  readonly tool: PublishedTool;
  readonly expiresAt: number;
  /** Stops the calls that it has admitted and that are still running. */
  isRevoked = false;
  #callCount = 0;
  readonly #admittedCalls = new WeakSet<object>();
  /** The fingerprints of the writes that were or are about to be sent under it, and the call or request that took each. */
  readonly #writeOwners = new Map<string, WeakRef<object>>();

  constructor(
    { principal, tool }: GrantSubject,
    readonly approvedInput: JsonObject,
    readonly options: GrantOptions,
    private readonly onChanged: () => void,
  ) {
    this.principal = principal;
    this.tool = tool;
    this.expiresAt = Date.now() + options.minutes * 60_000;
  }

  get callCount(): number {
    return this.#callCount;
  }

  hasAdmitted(call: object): boolean {
    return this.#admittedCalls.has(call);
  }

  canAdmit(input: JsonObject): boolean {
    return this.#callCount < this.options.maxCalls && isInScope(this.options, this.approvedInput, input);
  }

  admitCall(call: object): void {
    if (this.hasAdmitted(call)) return;
    this.#admittedCalls.add(call);
    this.#callCount += 1;
    this.onChanged();
  }

  /** Takes back the count of a call that never began. */
  releaseCall(call: object): void {
    if (!this.#admittedCalls.delete(call)) return;
    this.#callCount -= 1;
    this.onChanged();
  }

  isDuplicateWrite(fingerprint: string, owner: object): boolean {
    const firstOwner = this.#writeOwners.get(fingerprint);
    return firstOwner !== undefined && firstOwner.deref() !== owner;
  }

  reserveWrite(fingerprint: string, owner: object): void {
    if (!this.#writeOwners.has(fingerprint)) this.#writeOwners.set(fingerprint, new WeakRef(owner));
  }

  /** Ends the reservation of a write that was not sent after all. */
  releaseWrite(owner: object): void {
    for (const [fingerprint, reference] of this.#writeOwners) {
      if (reference.deref() !== owner) continue;
      this.#writeOwners.delete(fingerprint);
      this.onChanged();
    }
  }
}
