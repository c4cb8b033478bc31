import type { Exchange } from "../egress/exchange.ts";

export type CallStatus =
  | "running"
  | "waiting"
  | "succeeded"
  | "failed"
  /** Toolbooth did not let it start, or did not let it go on after a wait. */
  | "refused"
  /** A person said no. */
  | "denied"
  | "expired"
  | "cancelled"
  | "interrupted";

/** One line of the log: a call, an administrator's change, or an alert about the database. */
export interface Entry {
  id: number;
  at: number;
  status: CallStatus | "change" | "alert";
  actor: string;
  agentId: string | null;
  connectionId: string | null;
  connectionName: string | null;
  production: boolean;
  toolId: string | null;
  toolName: string | null;
  revision: number | null;
  durationMs: number | null;
  summary: string;
  /** False for a denial, a dry run, and a wait for a person that ended because Toolbooth stopped. */
  isError: boolean;
  /** True if the call did not succeed, although a write has or may have taken effect. */
  isPartial: boolean;
}

export interface CallDetails {
  /** Decisions and waits, in order. */
  events: { at: number; text: string }[];
  exchanges: Exchange[];
  console: string[];
  result?: string;
  /** How long it waited for a person. */
  waitedMs?: number;
  /** The line of the source at which the handler threw. */
  line?: number;
  isDryRun?: true;
  /** The call was waiting for a person when it was stopped. */
  wasWaiting?: true;
}

export interface EntryInFull extends Entry {
  arguments: string | null;
  details: CallDetails | null;
}
