import { randomUUID } from "node:crypto";
import type { OutgoingRequest } from "../egress/exchange.ts";
import type { Changes } from "../support/changes.ts";
import type { JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import type { GrantOptions } from "./grant.ts";
import { DEFAULT_GRANT_SCOPE, type GrantScope } from "./grant-scope.ts";

/** What a person is asked about. It is exactly what will run. */
export interface Question {
  agentId: string;
  agentName: string;
  connectionId: string;
  connectionName: string;
  production: boolean;
  toolId: string;
  toolName: string;
  description: string;
  readOnly: boolean;
  revision: number;
  inputSchema: JsonObject;
  arguments: JsonObject;
  /** Present if the question is about one request. */
  request?: OutgoingRequest;
  /** True if a handler waits in the sandbox for the answer. */
  isHandlerPaused: boolean;
  /** What this call has already written, each as `POST /path`. */
  earlierWrites: string[];
}

export interface Prompt extends Question {
  id: string;
  askedAt: number;
  /** Set while no caller is attached: when the call will expire. */
  parkedUntil: number | null;
  /** An approved prompt stays until its caller is back, and can still be denied until then. */
  approved: boolean;
}

/** How a waiting call relates to its agent's timed grants at present. */
export interface GrantStatus {
  /** An identical write was already sent, or approved, under a grant. */
  isDuplicateWrite: boolean;
  /** Denying the call revokes a grant. */
  hasSupportingGrant: boolean;
}

/** The waiting call behind a prompt. */
export interface PromptOwner {
  /** With `grantOptions`, a timed grant is made too. */
  onApproved: (grantOptions?: GrantOptions) => void;
  onDenied: (reason: string) => void;
  getGrantStatus: () => GrantStatus;
}

export interface OpenPrompt {
  id: string;
  setParkedUntil: (time: number | null) => void;
  setApproved: (isApproved: boolean) => void;
  close: () => void;
}

/** The inbox. Prompts live in memory only, so nothing in the database can answer one. */
export class Approvals {
  readonly #open = new Map<string, { prompt: Prompt; owner: PromptOwner }>();

  constructor(private readonly changes: Changes) {}

  /** Oldest first, so that a new prompt never moves the others. */
  list(): Prompt[] {
    return Array.from(this.#open.values(), ({ prompt }) => prompt);
  }

  get(id: string): Prompt {
    return this.#get(id).prompt;
  }

  open(question: Question, owner: PromptOwner): OpenPrompt {
    const prompt: Prompt = { ...question, id: randomUUID(), askedAt: Date.now(), parkedUntil: null, approved: false };
    this.#open.set(prompt.id, { prompt, owner });
    this.changes.announce("approvals");
    return {
      id: prompt.id,
      setParkedUntil: (time) => {
        prompt.parkedUntil = time;
        this.changes.announce("approvals");
      },
      setApproved: (isApproved) => {
        prompt.approved = isApproved;
        this.changes.announce("approvals");
      },
      close: () => {
        this.#open.delete(prompt.id);
        this.changes.announce("approvals");
      },
    };
  }

  getGrantStatus(id: string): GrantStatus {
    return this.#get(id).owner.getGrantStatus();
  }

  /** With `minutes`, it also makes a timed grant, which is pinned to the call's arguments unless `scope` widens it. */
  approve(id: string, minutes?: number, scope?: Partial<GrantScope>): void {
    const { prompt, owner } = this.#get(id);
    if (prompt.approved) return;
    owner.onApproved(minutes === undefined ? undefined : { ...DEFAULT_GRANT_SCOPE, ...scope, minutes });
  }

  deny(id: string, reason: string): void {
    this.#get(id).owner.onDenied(reason);
  }

  #get(id: string): { prompt: Prompt; owner: PromptOwner } {
    const open = this.#open.get(id);
    if (!open) throw new Refusal("missing", "This call is no longer waiting. Activity shows what became of it.");
    return open;
  }
}
