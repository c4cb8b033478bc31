import type { ContentBlock } from "@modelcontextprotocol/server";
import type { Connection } from "../../connections/connection.ts";
import type { Build, ToolKindName } from "../../tools/tool.ts";
import type { CallContext } from "../pipeline/context.ts";
import type { ResolvedTool } from "../pipeline/resolved-tool.ts";

export interface ToolOutput {
  /** What the agent reads, and the log keeps. */
  text: string;
  /** What an output schema is checked against, as JSON. */
  json: string | undefined;
  note?: string;
  /** The provider answered, and its answer is a failure. */
  isError?: boolean;
  /** Sent in place of `text`. */
  content?: ContentBlock[];
}

/** A tool's own failure, whose message the agent gets as it is. */
export class ToolFailure extends Error {}

/** Runs one kind of tool, at the end of the call stages. It reaches the network only through `call.sendRequest`. */
export interface ToolRuntime {
  readonly isSingleRequest?: boolean;
  readonly isCancellableAfterWrite?: boolean;
  getTimeoutMs?(program: Build["program"]): number;
  run(program: Build["program"], connection: Connection, call: CallContext): Promise<ToolOutput>;
}

export type ToolRuntimes = Record<ToolKindName, ToolRuntime>;

export type RunTool = (call: CallContext) => Promise<ToolOutput>;

export interface ExecutableTool<Tool extends ResolvedTool = ResolvedTool> {
  tool: Tool;
  run: RunTool;
}
