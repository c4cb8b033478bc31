import type { Agent } from "../../agents/agent.ts";
import type { Catalogue } from "../../agents/catalogue.ts";
import { verdictFor } from "../../agents/permission.ts";
import type { JsonObject } from "../../support/json.ts";
import type { CallContext } from "../pipeline/context.ts";
import { createCall } from "../pipeline/pipeline.ts";
import { getPausedMessage } from "../pipeline/policies/pause-policy.ts";
import { type AgentPrincipal, createAgentPrincipal } from "../pipeline/principal.ts";
import type { BuiltInTool } from "../pipeline/resolved-tool.ts";
import type { ExecutableTool, ToolRuntimes } from "../runtimes/runtime.ts";
import { resolvePublishedTool } from "../runtimes/runtimes.ts";
import type { CallRegistry } from "./call-registry.ts";
import type { Caller } from "./caller.ts";
import { getDeduplicationKeys } from "./deduplication.ts";
import type { CallResult, RejectionCause } from "./outcome.ts";
import type { RetainedResults } from "./retained-results.ts";

const RECOVERED_DUPLICATE = "It repeats a call that had written when Toolbooth stopped";

export interface CallRequest {
  name: string;
  arguments: JsonObject;
}

export interface BuiltInTools {
  /** Finds a tool by its name, whether or not `agent` is granted it. */
  resolveTool(agent: Agent, request: CallRequest): ExecutableTool<BuiltInTool> | undefined;
}

interface Dependencies {
  builtInTools: BuiltInTools;
  catalogue: Catalogue;
  registry: CallRegistry;
  retainedResults: RetainedResults;
  runtimes: ToolRuntimes;
}

/** The entry to the pipeline for agents and the Playground: resolve the tool, authorize, then join a duplicate or start. */
export class AgentCalls {
  constructor(private readonly dependencies: Dependencies) {}

  /** As `callAs`, for a stored agent. */
  call({ agentId, ...request }: CallRequest & { agentId: string }, caller: Caller): Promise<CallResult | null> {
    const agent = this.dependencies.registry.services.agents.find(agentId);
    return agent ? this.callAs(createAgentPrincipal(agent), request, caller) : Promise.resolve(null);
  }

  /**
   * Resolves to null if the agent has no such tool: a denied one looks exactly like one that does not exist.
   * The store must be up to date.
   */
  async callAs(principal: AgentPrincipal, request: CallRequest, client: Caller): Promise<CallResult | null> {
    const { registry } = this.dependencies;
    const { services } = registry;
    const { executable, denialReason } = this.#resolveTool(principal.agent, request);
    // A call that has written may finish after its tool is disabled or removed, and its retry must still reach it.
    const tool =
      denialReason === undefined
        ? executable?.tool
        : registry.listDetachedCalls(principal.id).find((call) => isFinishing(call, request.name))?.tool;
    const isCancellable = tool?.origin === "published" && tool.isCancellableAfterWrite;
    const caller = {
      ...client,
      waitMs: principal.agent.waitSeconds * 1000,
      hasCancelled: isCancellable ? client.hasCancelled : undefined,
    };
    const call = tool && createCall({ principal, tool, mode: "live", arguments: request.arguments, services });

    const duplicateResult = call && !caller.signal.aborted ? this.#joinDuplicate(call, caller) : undefined;
    if (duplicateResult) return duplicateResult;
    if (call && executable && denialReason === undefined) return registry.start(call, executable.run, caller).result;
    this.recordRejection(principal, request, "denied", denialReason ?? "");
    return null;
  }

  /** Logs a call that does not reach the pipeline. */
  recordRejection(principal: AgentPrincipal, request: CallRequest, cause: RejectionCause, summary: string): void {
    const tool = this.#resolveTool(principal.agent, request).executable?.tool ?? { name: request.name };
    const { rejections } = this.dependencies.registry.services;
    rejections.record({ principal, tool, arguments: request.arguments, cause, summary });
  }

  #resolveTool(agent: Agent, request: CallRequest): { executable?: ExecutableTool; denialReason?: string } {
    const { builtInTools, catalogue, runtimes } = this.dependencies;
    const builtIn = builtInTools.resolveTool(agent, request);
    if (builtIn?.tool.isGrantedTo?.(agent)) return { executable: builtIn };
    const listing = catalogue.find(request.name);
    if (!listing) return { executable: builtIn, denialReason: "No published tool has this name" };
    const { permission, reason } = verdictFor(agent, listing.tool, listing.connection);
    return {
      executable: resolvePublishedTool(runtimes, listing),
      denialReason: permission === "deny" ? reason : undefined,
    };
  }

  /** Gives the result of the earlier call that `call` retries, if there is one. `call` then never starts. */
  #joinDuplicate(call: CallContext, caller: Caller): CallResult | Promise<CallResult> | undefined {
    const { registry, retainedResults } = this.dependencies;
    const { pause, rejections, unacknowledgedWrites } = registry.services;
    const { principal, tool } = call;
    // Hashing the arguments is left until there is something to compare them with.
    const getKeys = (): string[] => getDeduplicationKeys(call);
    const retained = retainedResults.countByAgent(principal.id) > 0 && retainedResults.take(getKeys());
    if (retained) return retained;

    const { lifecycle, journal } =
      registry
        .listDetachedCalls(principal.id)
        .find((other) => getDeduplicationKeys(other).some((key) => getKeys().includes(key))) ?? {};
    if (lifecycle?.isWaiting && pause.isPaused) {
      journal?.recordEvent("The agent repeated the call while all calls were paused");
      return lifecycle.createPendingResult(getPausedMessage(principal));
    }
    journal?.recordEvent("The agent repeated the call");
    if (lifecycle) return lifecycle.attach(caller);

    const recovered = pause.isPaused ? undefined : unacknowledgedWrites.takeRecoveryResult(getKeys);
    if (!recovered) return undefined;
    const rejection = { principal, tool, arguments: call.arguments, resultText: recovered.text };
    rejections.record({ ...rejection, cause: "duplicate", summary: RECOVERED_DUPLICATE });
    return recovered;
  }
}

function isFinishing({ tool, lifecycle }: CallContext, toolName: string): boolean {
  return tool.name === toolName && lifecycle.hasWritten && !lifecycle.stopReason;
}
