import type { Activity } from "../../activity/activity.ts";
import { EventSampler } from "../../activity/event-sampler.ts";
import type { JsonObject } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { clip, counted } from "../../support/text.ts";
import { getAgentId, type Principal } from "../pipeline/principal.ts";
import { getLogSubject, type LoggedTool, serializeArgumentsForLog } from "../pipeline/resolved-tool.ts";
import type { RejectionCause } from "./outcome.ts";

const CAUSE_DESCRIPTIONS: Record<RejectionCause, string> = {
  unauthorized: "with a revoked or expired token",
  denied: "of an unknown or denied tool",
  paused: "while all calls were paused",
  invalid: "with invalid arguments",
  limit: "over a limit",
  duplicate: "that had written before a restart",
};

export interface Rejection {
  principal: Principal;
  tool: LoggedTool;
  arguments: JsonObject;
  cause: RejectionCause;
  summary: string;
  resultText?: string;
}

/** Logs the calls that never began to run. No rate limit applies to those, so they are sampled and counted. */
export class RejectionLog {
  readonly #sampler = new EventSampler({ sampleSize: LIMITS.sampledRejections, intervalMs: 60_000 });

  constructor(private readonly activity: Activity) {}

  record(rejection: Rejection): void {
    const { principal, cause } = rejection;
    this.#sampler.add(
      `${principal.id} ${cause}`,
      () => this.#storeEntry(rejection),
      (skippedCount) => {
        const summary = `Refused ${counted(skippedCount, "more call")} by ${principal.name} ${CAUSE_DESCRIPTIONS[cause]}.`;
        this.activity.recordAlert(summary, { agentId: getAgentId(principal) });
      },
    );
  }

  close(): void {
    this.#sampler.close();
  }

  #storeEntry({ principal, tool, arguments: given, summary, resultText = "" }: Rejection): void {
    const argumentsJson = clip(serializeArgumentsForLog(tool, given), LIMITS.rejectedArgumentBytes);
    const record = this.activity.prepareCall(principal.name, getLogSubject(tool, principal), argumentsJson);
    const details = { events: [], exchanges: [], console: [] };
    record.finish(details, { status: "refused", summary, result: resultText, durationMs: 0 });
  }
}
