import type { Subject } from "../../activity/activity.ts";
import type { Agent } from "../../agents/agent.ts";
import type { Connection } from "../../connections/connection.ts";
import type { JsonObject } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { clip } from "../../support/text.ts";
import { readableArguments } from "../../tools/schema/check-value.ts";
import type { Definition, Tool } from "../../tools/tool.ts";
import { getAgentId, type Principal } from "./principal.ts";

interface ToolDescription {
  /** With the connection's prefix. */
  name: string;
  definition: Definition;
  /** As it was when the call began. */
  connection?: Connection;
  toolId?: string;
  revision?: number;
  /** The tool's own timeout, if it has one. */
  timeoutMs?: number;
}

export interface PublishedTool extends ToolDescription {
  origin: "published";
  connection: Connection;
  toolId: string;
  revision: number;
  /** As it was when the call began. */
  record: Tool;
  /** True if a run is one HTTP request, which a prompt can show. */
  isSingleRequest: boolean;
  /** True if the provider can be told to stop, so that a cancellation ends the call even during its write. */
  isCancellableAfterWrite: boolean;
}

/** Source from the editor or from a file. */
export interface DraftTool extends ToolDescription {
  origin: "draft";
  connection: Connection;
}

export interface BuiltInTool extends ToolDescription {
  origin: "built-in";
  /** Evaluated again whenever the agent's record changes. */
  isGrantedTo?: (agent: Agent) => boolean;
  /** Masks the result and the summary in the log alone. */
  maskForLog?: (text: string) => string;
  /** Replaces arguments that must not be logged. */
  formatArgumentsForLog?: (input: JsonObject) => JsonObject;
}

/** The exact definition that a call runs, whatever is published afterwards. */
export type ResolvedTool = PublishedTool | DraftTool | BuiltInTool;

/** What the log says of a tool. A name that no tool has is all there is of an unknown one. */
export type LoggedTool = Omit<ToolDescription, "definition"> & Pick<BuiltInTool, "formatArgumentsForLog">;

export function getLogSubject({ name, connection, toolId, revision }: LoggedTool, principal: Principal): Subject {
  return {
    agentId: getAgentId(principal),
    connection,
    toolId,
    toolName: clip(name, 2 * LIMITS.toolNameLength),
    revision,
  };
}

export function serializeArgumentsForLog({ formatArgumentsForLog }: LoggedTool, input: JsonObject): string {
  return JSON.stringify(readableArguments(formatArgumentsForLog?.(input) ?? input));
}
