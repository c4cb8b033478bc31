import { ProtocolError, ProtocolErrorCode, SdkError, Server } from "@modelcontextprotocol/server";
import type { Listing } from "../agents/catalogue.ts";
import type { Core } from "../core.ts";
import { VERSION } from "../support/version.ts";
import { describeForAgent } from "../tools/describe-tool.ts";
import { progressReporter } from "./progress.ts";
import { toProtocolResult } from "./protocol-result.ts";

export function listingsFor(agentId: string, { agents, catalogue }: Core): Listing[] {
  const agent = agents.find(agentId);
  return agent ? catalogue.listedFor(agent) : [];
}

/** The protocol's side of one agent's tools. The SDK wants one per request, or one per session for old clients. */
export function createToolServer(
  core: Core,
  agentId: string,
  onAbandoned?: (requestId: string | number) => void,
): Server {
  const server = new Server(
    { name: "toolbooth", version: VERSION },
    { capabilities: { tools: { listChanged: true } } },
  );

  server.setRequestHandler("tools/list", () => {
    core.presence.noteRequest(agentId, server.getClientVersion()?.name);
    const own = core.proposals.definitionsFor(core.agents.find(agentId));
    const published = listingsFor(agentId, core).filter(({ name }) => !own.some((each) => each.name === name));
    return {
      tools: [
        ...published.map(({ name, published: { definition } }) => describeForAgent(name, definition)),
        ...own.map((definition) => describeForAgent(definition.name, definition)),
      ],
    };
  });

  server.setRequestHandler("tools/call", async ({ params }, context) => {
    const { signal: cancelled, id } = context.mcpReq;
    // In a session the SDK tells only of cancellation, so a dropped connection is watched as well.
    const dropped = onAbandoned && context.http?.req?.signal;
    const signal = dropped ? AbortSignal.any([cancelled, dropped]) : cancelled;
    // Only a session has a notice for it, and its end aborts too. Without one, cancelling is dropping the connection.
    const hasCancelled = (): boolean =>
      Boolean(onAbandoned) && cancelled.aborted && !(cancelled.reason instanceof SdkError);
    const { name, arguments: given = {} } = params;
    const result = await core.calls.call(
      { agentId, name, arguments: given },
      { signal, hasCancelled, reportProgress: progressReporter(context) },
    );
    if (cancelled.aborted) onAbandoned?.(id);
    if (!result) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${name.slice(0, 200)}`);
    const listedSchema = result.delivery && core.catalogue.find(name)?.published.definition.outputSchema;
    return server.projectCallToolResult(toProtocolResult(result, listedSchema), result.outputSchema);
  });
  return server;
}
