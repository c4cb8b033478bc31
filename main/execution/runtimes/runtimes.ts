import type { Listing } from "../../agents/catalogue.ts";
import type { Connection } from "../../connections/connection.ts";
import type { Sandboxes } from "../../isolation/sandboxes.ts";
import type { Build, ToolKindName } from "../../tools/tool.ts";
import type { DraftTool, PublishedTool } from "../pipeline/resolved-tool.ts";
import { CodeRuntime } from "./code-runtime.ts";
import { HttpRuntime } from "./http-runtime.ts";
import { McpRuntime } from "./mcp-runtime.ts";
import type { ExecutableTool, ToolRuntimes } from "./runtime.ts";

/** A build that need not be saved. */
export interface DraftBuild {
  connection: Connection;
  kind: ToolKindName;
  build: Build;
  toolId?: string;
}

export function createRuntimes(sandboxes: Sandboxes): ToolRuntimes {
  return { code: new CodeRuntime(sandboxes), http: new HttpRuntime(), upstream: new McpRuntime() };
}

export function resolvePublishedTool(
  runtimes: ToolRuntimes,
  { name, tool: record, published, connection }: Listing,
): ExecutableTool<PublishedTool> {
  const runtime = runtimes[record.kind];
  const { definition, program, revision } = published;
  const { isSingleRequest = false, isCancellableAfterWrite = false } = runtime;
  const timeoutMs = runtime.getTimeoutMs?.(program);
  return {
    tool: {
      origin: "published",
      name,
      definition,
      connection,
      toolId: record.id,
      revision,
      record,
      timeoutMs,
      isSingleRequest,
      isCancellableAfterWrite,
    },
    run: (call) => runtime.run(program, connection, call),
  };
}

export function resolveDraftTool(
  runtimes: ToolRuntimes,
  { connection, kind, build: { definition, program }, toolId }: DraftBuild,
): ExecutableTool<DraftTool> {
  const runtime = runtimes[kind];
  const name = connection.settings.tool_prefix + definition.name;
  return {
    tool: { origin: "draft", name, definition, connection, toolId, timeoutMs: runtime.getTimeoutMs?.(program) },
    run: (call) => runtime.run(program, connection, call),
  };
}
