import { type Changes, mayChangePermissions } from "../../support/changes.ts";
import { reevaluateWaitingCall } from "../pipeline/approval-gate.ts";
import { stopIfUnauthorized } from "../pipeline/authorization.ts";
import type { CallContext, PipelineServices } from "../pipeline/context.ts";
import { isGrantValid } from "../pipeline/grant-coverage.ts";
import type { RunTool } from "../runtimes/runtime.ts";
import type { Caller } from "./caller.ts";
import { getDeduplicationKeys } from "./deduplication.ts";
import { getDelivery } from "./delivery.ts";
import { type CallExecution, executeCall } from "./execute-call.ts";
import { CallAbortedError, type CallOutcome, type CallResult } from "./outcome.ts";
import type { RetainedResults } from "./retained-results.ts";

const SHUTDOWN_GRACE_MS = 5000;
const SHUTDOWN = new CallAbortedError("interrupted", "Toolbooth was closed during this call.");

/** Every unfinished call that can reach a provider, whoever made it. Stop controls and shutdown act on all of them. */
export class CallRegistry {
  readonly #calls = new Map<CallContext, Promise<CallOutcome>>();
  #isClosed = false;

  constructor(
    readonly services: PipelineServices,
    private readonly retainedResults: RetainedResults,
    changes: Changes,
  ) {
    changes.listen((topics) => {
      if (mayChangePermissions(topics) || topics.has("status") || topics.has("approvals")) this.#applyChanges();
    });
  }

  start(call: CallContext, runTool: RunTool, caller: Caller): CallExecution {
    if (this.#isClosed) call.lifecycle.stop(SHUTDOWN);
    const execution = executeCall(call, runTool, caller, (result) => this.#unregister(call, result));
    this.#calls.set(call, execution.outcome);
    return execution;
  }

  /** The principal's unfinished calls that have no caller, oldest first. */
  listDetachedCalls(principalId: string): CallContext[] {
    const isDetached = ({ principal, lifecycle }: CallContext): boolean => {
      if (principal.id !== principalId) return false;
      lifecycle.expireIfDue();
      return lifecycle.isAwaitingRetry;
    };
    return [...this.#calls.keys()].filter(isDetached);
  }

  /** Resolves when the calls that the principal has now have ended. */
  async waitForCalls(principalId: string): Promise<void> {
    await Promise.all(
      this.#calls.entries().flatMap(([call, outcome]) => (call.principal.id === principalId ? [outcome] : [])),
    );
  }

  /** Ends every call. Those that have written and are not waiting for a person get a grace period to finish. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { lifecycle } of this.#calls.keys()) {
      if (lifecycle.isWaiting || !lifecycle.hasWritten) lifecycle.stop(SHUTDOWN);
    }
    const abortAll = (): void => this.#calls.keys().forEach(({ lifecycle }) => lifecycle.abort(SHUTDOWN));
    const graceTimer = setTimeout(abortAll, SHUTDOWN_GRACE_MS);
    await Promise.all(this.#calls.values());
    clearTimeout(graceTimer);
    const { activity, rejections, unacknowledgedWrites } = this.services;
    activity.flush();
    rejections.close();
    unacknowledgedWrites.close();
  }

  /** A stopped call and a dropped grant stay so, even if the change is undone. */
  #applyChanges(): void {
    const { services } = this;
    services.grants.dropWhere((grant) => !isGrantValid(grant, services));
    for (const call of this.#calls.keys()) {
      stopIfUnauthorized(call, services);
      reevaluateWaitingCall(call, services);
      call.lifecycle.continueIfApproved();
    }
  }

  #unregister(call: CallContext, result: CallResult): void {
    const { principal, lifecycle, journal } = call;
    this.#calls.delete(call);
    if (principal.type === "administrator" || !lifecycle.isAwaitingRetry) {
      return this.services.unacknowledgedWrites.acknowledge(journal.entryId);
    }
    const [keys, delivery] = [getDeduplicationKeys(call), getDelivery(journal.exchanges)];
    this.retainedResults.add({ agentId: principal.id, keys, delivery, entryId: journal.entryId }, result);
  }
}
