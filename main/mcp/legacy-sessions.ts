import { randomUUID } from "node:crypto";
import {
  isInitializeRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Core } from "../core.ts";
import { rpcError } from "./errors.ts";
import { createToolServer } from "./tool-server.ts";

const MAX_SESSIONS = 256;
const EXPIRE_IDLE_AFTER_MS = 24 * 3_600_000;

interface Session {
  server: Server;
  transport: WebStandardStreamableHTTPServerTransport;
  lastUsedAt: number;
  isListening: boolean;
}

/**
 * One agent's sessions under the protocol revisions before 2026. The SDK can serve those without sessions,
 * but a cancellation then never reaches its call, and a person could approve what the agent has abandoned.
 */
export class LegacySessions {
  readonly #sessions = new Map<string, Session>();

  constructor(
    private readonly core: Core,
    private readonly agentId: string,
  ) {}

  async fetch(request: Request, parsedBody: unknown): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null && !isInitializeRequest(parsedBody)) {
      return rpcError(400, "Send initialize first, then its Mcp-Session-Id with each request.");
    }
    const session = id === null ? await this.#open() : this.#sessions.get(id);
    if (!session) return rpcError(404, "Session not found. Initialize again.", -32001);

    session.lastUsedAt = Date.now();
    const response = await session.transport.handleRequest(request, { parsedBody });
    if (request.method === "GET" && response.ok) {
      session.isListening = true;
      // Frees the session's one stream at once, so that a client that reconnects is not turned away.
      request.signal.addEventListener("abort", () => {
        session.isListening = false;
        session.transport.closeStandaloneSSEStream();
      });
    }
    return response;
  }

  notifyToolsChanged(): void {
    for (const { server } of this.#sessions.values()) server.sendToolListChanged().catch(() => undefined);
  }

  async close(): Promise<void> {
    await Promise.all(this.#sessions.values().map(({ server }) => server.close()));
  }

  async #open(): Promise<Session> {
    this.#evict();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id): void => void this.#sessions.set(id, session),
    });
    // A cancelled request gets no response, so its stream would otherwise stay open.
    const server = createToolServer(this.core, this.agentId, (requestId) => transport.closeSSEStream(requestId));
    server.onclose = (): void => void this.#sessions.delete(transport.sessionId ?? "");
    const session: Session = { server, transport, lastUsedAt: Date.now(), isListening: false };
    await server.connect(transport);
    return session;
  }

  /** Few clients end their sessions. Those that listen are the last to go. */
  #evict(): void {
    const byWorth = [...this.#sessions.values()].toSorted(
      (a, b) => Number(b.isListening) - Number(a.isListening) || b.lastUsedAt - a.lastUsedAt,
    );
    for (const [rank, { server, isListening, lastUsedAt }] of byWorth.entries()) {
      const isIdle = !isListening && Date.now() - lastUsedAt > EXPIRE_IDLE_AFTER_MS;
      if (isIdle || rank >= MAX_SESSIONS - 1) void server.close();
    }
  }
}
