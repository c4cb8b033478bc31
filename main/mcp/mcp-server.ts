import { createServer, type IncomingMessage, type Server } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { z } from "zod";
import { type Agent, findInactiveReason, isActive } from "../agents/agent.ts";
import type { Core } from "../core.ts";
import { createAgentPrincipal } from "../execution/pipeline/principal.ts";
import { logError } from "../platform/logger.ts";
import { mayChangePermissions } from "../support/changes.ts";
import { isJsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";
import { closeServer, isAddressedToSelf, listenOnLoopback, loopbackOrigin } from "../support/loopback.ts";
import { readWithin } from "../support/read-stream.ts";
import { messageOf } from "../support/refusal.ts";
import { formatBytes } from "../support/text.ts";
import { hashToken } from "../support/tokens.ts";
import type { AgentEndpoint } from "./agent-endpoint.ts";
import { rpcError } from "./errors.ts";
import { type Cause, TurnedAway } from "./turned-away.ts";

const PATH = "/mcp";

const ANSWERS: Record<Cause, [status: number, message: string]> = {
  token: [401, "Send an agent's token, as Authorization: Bearer TOKEN."],
  locked: [503, "Toolbooth is locked. Ask its administrator to unlock it."],
  origin: [403, "This Host or Origin is not allowed."],
};

/** Longer than clients keep a connection, so that none sends a call down one that is just being closed. */
const KEEP_ALIVE_MS = 120_000;

const callParamsSchema = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).default({}) });

class HttpRefusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly rpcCode?: number,
  ) {
    super(message);
  }
}

/** The loopback port that agents call. It serves tools, and nothing administrative. */
export class McpServer {
  readonly #endpoints = new Map<string, AgentEndpoint>();
  readonly #stopListeningForChanges: () => void;
  readonly #turnedAway: TurnedAway;
  #Endpoint: typeof AgentEndpoint | undefined;
  #listening: { server: Server; port: number } | null = null;

  constructor(private readonly core: Core) {
    this.#turnedAway = new TurnedAway(core.activity);
    this.#stopListeningForChanges = core.changes.listen((topics) => {
      if (mayChangePermissions(topics)) this.#refreshEndpoints();
    });
  }

  get address(): { port: number; url: string } | null {
    return this.#listening && { port: this.#listening.port, url: loopbackOrigin(this.#listening.port) + PATH };
  }

  /** Loads the SDK, which the window does not need and should not wait for. */
  async warmUp(): Promise<typeof AgentEndpoint> {
    return (this.#Endpoint ??= (await import("./agent-endpoint.ts")).AgentEndpoint);
  }

  /** Moves to `port`. If that fails, the server stays where it was. */
  async listen(port: number): Promise<void> {
    if (port === this.#listening?.port) return;
    // The SDK speaks in web Requests and Responses. This adapter makes them lazily, at a fraction of the usual cost.
    const listener = getRequestListener((request, node) => this.#handle(request, node as HttpBindings).catch(refusal));
    const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (...exchange) => void listener(...exchange));
    const previous = this.#listening;
    this.#listening = { server, port: await listenOnLoopback(server, port) };
    if (previous) await closeServer(previous.server);
  }

  async close(): Promise<void> {
    this.#stopListeningForChanges();
    await Promise.all(this.#endpoints.values().map((endpoint) => endpoint.close()));
    if (this.#listening) await closeServer(this.#listening.server);
    this.#turnedAway.close();
  }

  async #handle(request: Request, { incoming, outgoing }: HttpBindings): Promise<Response> {
    if (!isAddressedToSelf(incoming)) throw this.#turnAway("origin");
    if (incoming.url?.split("?", 1)[0] !== PATH) throw new HttpRefusal(404, `Not found. MCP is served at ${PATH}.`);
    const Endpoint = this.#Endpoint ?? (await this.warmUp());
    const tokenHash = this.#tokenHashOf(incoming);
    // Enough to turn a stranger away unread. The check that counts follows the body.
    const sender = this.core.agents.findByTokenHash(tokenHash) ?? this.#currentHolderOf(tokenHash);
    const message = request.method === "POST" ? await this.#readMessage(incoming, sender) : undefined;
    // A body can be held back for minutes, in which its token may have been replaced.
    const agent = this.#currentHolderOf(tokenHash);
    if (isJsonObject(message) && message.method === "tools/call") this.#recordIfDoomed(agent, message.params);
    if (!isActive(agent)) throw new HttpRefusal(401, `This token has ${agent.revoked ? "been revoked" : "expired"}.`);

    const { presence } = this.core;
    presence.noteRequest(agent.id);
    if (request.method === "GET" || (isJsonObject(message) && message.method === "subscriptions/listen")) {
      outgoing.on("close", presence.noteStream(agent.id));
    }
    const endpoint = this.#endpoints.get(agent.id) ?? new Endpoint(this.core, agent.id, agent.tokenHash);
    this.#endpoints.set(agent.id, endpoint);
    return endpoint.fetch(request, message);
  }

  #tokenHashOf({ headers }: IncomingMessage): string {
    const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    if (token === undefined) throw this.#turnAway("token");
    if (!this.core.vault.isOpen) throw this.#turnAway("locked");
    return hashToken(token);
  }

  #currentHolderOf(tokenHash: string): Agent {
    this.core.store.catchUp();
    const agent = this.core.agents.findByTokenHash(tokenHash);
    if (!agent) throw this.#turnAway("token");
    return agent;
  }

  #turnAway(cause: Cause): HttpRefusal {
    this.#turnedAway.note(cause);
    return new HttpRefusal(...ANSWERS[cause]);
  }

  async #readMessage(request: IncomingMessage, agent: Agent): Promise<unknown> {
    const body = await readWithin(request, (size) => size <= LIMITS.mcpRequestBytes);
    if (body === null) {
      const reason = `The request is larger than ${formatBytes(LIMITS.mcpRequestBytes)}.`;
      this.core.calls.recordRejection(createAgentPrincipal(agent), { name: "", arguments: {} }, "invalid", reason);
      throw new HttpRefusal(413, reason);
    }
    try {
      return JSON.parse(body.toString());
    } catch {
      throw new HttpRefusal(400, "The request is not valid JSON.", -32700);
    }
  }

  /** These calls never get as far as the call path, which records all others. */
  #recordIfDoomed(agent: Agent, params: unknown): void {
    const call = callParamsSchema.safeParse(params).data;
    const inactiveReason = findInactiveReason(agent);
    if (call && !inactiveReason) return;
    const name = isJsonObject(params) && typeof params.name === "string" ? params.name : "";
    this.core.calls.recordRejection(
      createAgentPrincipal(agent),
      call ?? { name, arguments: {} },
      inactiveReason ? "unauthorized" : "invalid",
      inactiveReason ?? "The call has no name, or its arguments are not an object",
    );
  }

  #refreshEndpoints(): void {
    for (const [agentId, endpoint] of this.#endpoints) {
      const agent = this.core.agents.find(agentId);
      if (agent && isActive(agent) && agent.tokenHash === endpoint.tokenHash) {
        endpoint.notifyIfToolsChanged();
      } else {
        this.#endpoints.delete(agentId);
        this.#closeEndpoint(agentId, endpoint).catch((error: unknown) =>
          logError("Could not close an agent's sessions.", error),
        );
      }
    }
  }

  /** Waits until the agent's calls, which are being stopped, have been told what was sent. */
  async #closeEndpoint(agentId: string, endpoint: AgentEndpoint): Promise<void> {
    await this.core.callRegistry.waitForCalls(agentId);
    await nextTurn();
    await endpoint.close();
  }
}

function refusal(error: unknown): Response {
  if (!(error instanceof HttpRefusal)) logError("An MCP request failed.", error);
  const { status, rpcCode } = error instanceof HttpRefusal ? error : { status: 500, rpcCode: -32603 };
  return rpcError(status, messageOf(error), rpcCode);
}
