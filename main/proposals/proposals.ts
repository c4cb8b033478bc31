import { type Agent, isActive } from "../agents/agent.ts";
import type { Connection } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import type { BuiltInTools, CallRequest } from "../execution/calls/agent-calls.ts";
import { CallAbortedError } from "../execution/calls/outcome.ts";
import { requireAuthorization } from "../execution/pipeline/authorization.ts";
import type { CallContext } from "../execution/pipeline/context.ts";
import type { BuiltInTool } from "../execution/pipeline/resolved-tool.ts";
import type { ExecutableTool, ToolOutput } from "../execution/runtimes/runtime.ts";
import type { JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import { counted } from "../support/text.ts";
import type { Definition } from "../tools/tool.ts";
import { type ProposalParts, PROPOSE_TOOLS, type ProposeTool } from "./propose-tools.ts";

/** The propose tools, as built-in tools of the call pipeline. */
export class Proposals implements BuiltInTools {
  /** The checker is shared with the editor, so each agent's calls run one at a time. */
  readonly #lastRuns = new Map<string, Promise<unknown>>();

  constructor(private readonly parts: ProposalParts & { connections: Connections }) {}

  definitionsFor(agent: Agent | undefined): Definition[] {
    const connections = agent ? this.#listGrantedConnections(agent) : [];
    return connections.length === 0 ? [] : PROPOSE_TOOLS.map((tool) => definitionOf(tool, connections));
  }

  resolveTool(agent: Agent, { name, arguments: given }: CallRequest): ExecutableTool<BuiltInTool> | undefined {
    const proposeTool = PROPOSE_TOOLS.find((each) => each.name === name);
    if (!proposeTool) return undefined;
    const connections = this.#listGrantedConnections(agent);
    const connection = connections.find(({ key }) => key === given.connection);
    const isGrantedTo = (current: Agent): boolean =>
      this.#listGrantedConnections(current).some(({ id }) => !connection || id === connection.id);
    // A response can quote the source, and masking it for the agent would reveal a match.
    const maskForLog = (text: string): string => this.parts.vaultSecrets.getMatcher().mask(text);
    const definition = definitionOf(proposeTool, connections);
    return {
      tool: { origin: "built-in", name, definition, connection, isGrantedTo, formatArgumentsForLog, maskForLog },
      run: (call) => {
        const runNow = (): Promise<ToolOutput> => this.#runTool(proposeTool, agent, call);
        const output = (this.#lastRuns.get(agent.id) ?? Promise.resolve()).then(runNow, runNow);
        this.#lastRuns.set(agent.id, output);
        return output;
      },
    };
  }

  async #runTool(proposeTool: ProposeTool, agent: Agent, call: CallContext): Promise<ToolOutput> {
    const { tool, input, signal } = call;
    if (!tool.connection) throw new Error("The input schema lets only a granted connection pass.");
    requireAuthorization(call);
    try {
      const context = {
        agent,
        connection: tool.connection,
        input,
        signal,
        requireAuthorization: () => requireAuthorization(call),
      };
      return { text: await proposeTool.run(this.parts, context), json: undefined };
    } catch (error) {
      throw error instanceof Refusal ? new CallAbortedError("refused", error.message) : error;
    }
  }

  #listGrantedConnections(agent: Agent): Connection[] {
    if (!isActive(agent)) return [];
    return agent.proposeConnectionIds
      .flatMap((id) => this.parts.connections.find(id) ?? [])
      .filter(({ unverified, settings }) => !unverified && settings.provider !== "mcp");
  }
}

/** A source that is refused for holding a secret must not reach the log either. One that is taken is a revision. */
function formatArgumentsForLog({ connection, kind, source }: JsonObject): JsonObject {
  const length = typeof source === "string" ? `(${counted(source.length, "character")})` : undefined;
  return { connection, kind, source: length };
}

function definitionOf({ run: _run, properties, ...tool }: ProposeTool, connections: Connection[]): Definition {
  const names = connections.map(({ key, settings }) => `${key} is ${settings.account_alias}`).join("; ");
  const connection = { type: "string", enum: connections.map(({ key }) => key), description: `${names}.` };
  const required = ["connection", ...Object.keys(properties)];
  return {
    ...tool,
    inputSchema: { type: "object", properties: { connection, ...properties }, required, additionalProperties: false },
  };
}
