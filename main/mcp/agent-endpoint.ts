import { createMcpHandler, isLegacyRequest, type McpHttpHandler } from "@modelcontextprotocol/server";
import type { Core } from "../core.ts";
import { LegacySessions } from "./legacy-sessions.ts";
import { createToolServer, listingsFor } from "./tool-server.ts";

/** MCP for one agent, in both eras. Sessions and notices are per agent, so none can reach another's. */
export class AgentEndpoint {
  readonly #modern: McpHttpHandler;
  readonly #legacy: LegacySessions;
  #listed: string;

  constructor(
    private readonly core: Core,
    private readonly agentId: string,
    /** Its sessions end with this token. */
    readonly tokenHash: string,
  ) {
    this.#modern = createMcpHandler(() => createToolServer(core, agentId), { legacy: "reject" });
    this.#legacy = new LegacySessions(core, agentId);
    this.#listed = this.#currentList();
  }

  async fetch(request: Request, parsedBody: unknown): Promise<Response> {
    // Classifying is slow, and the modern handler does it again. A named call outside a session can only be its own.
    const isModernCall = request.headers.has("mcp-name") && !request.headers.has("mcp-session-id");
    const isLegacy = !isModernCall && (await isLegacyRequest(request, parsedBody));
    return isLegacy ? this.#legacy.fetch(request, parsedBody) : this.#modern.fetch(request, { parsedBody });
  }

  notifyIfToolsChanged(): void {
    const listed = this.#currentList();
    if (listed === this.#listed) return;
    this.#listed = listed;
    this.#modern.notify.toolsChanged();
    this.#legacy.notifyToolsChanged();
  }

  async close(): Promise<void> {
    await Promise.all([this.#modern.close(), this.#legacy.close()]);
  }

  #currentList(): string {
    const published = listingsFor(this.agentId, this.core).map(
      ({ name, tool, published: { revision } }) => `${name} ${tool.id} ${revision}`,
    );
    return [...published, JSON.stringify(this.core.proposals.definitionsFor(this.core.agents.find(this.agentId)))].join(
      "\n",
    );
  }
}
