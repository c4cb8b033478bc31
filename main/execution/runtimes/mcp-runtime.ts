import type { Connection } from "../../connections/connection.ts";
import type { Build } from "../../tools/tool.ts";
import { fittedTo, outputSchemaOf } from "../../tools/upstream/output-schema.ts";
import type { ListedTool } from "../../upstream/listing.ts";
import type { CallContext } from "../pipeline/context.ts";
import { McpRequest } from "./mcp-request.ts";
import type { ToolOutput, ToolRuntime } from "./runtime.ts";

/** Runs the tools of an upstream MCP server. */
export class McpRuntime implements ToolRuntime {
  readonly isCancellableAfterWrite = true;
  readonly #pinnedTools = new WeakMap<Build["program"], ListedTool>();

  async run(program: Build["program"], connection: Connection, call: CallContext): Promise<ToolOutput> {
    const { services } = call;
    if (!services) throw new Error("An MCP server cannot be reached in an offline run.");
    const tool =
      this.#pinnedTools.get(program) ?? (JSON.parse(program.source ?? "") as { upstream: ListedTool }).upstream;
    this.#pinnedTools.set(program, tool);

    const { content, structuredContent, isError } = await call.sendRequest(
      () => new McpRequest(services.destinations.of(connection), () => services.upstreams.of(connection), tool, call),
    );
    const text = content.map((block) => (block.type === "text" ? block.text : `[${block.type}]`)).join("\n");
    const json = fittedTo(outputSchemaOf(call.tool.definition), JSON.stringify(structuredContent));
    return { text, content, isError, json };
  }
}
