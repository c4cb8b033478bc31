import { randomUUID } from "node:crypto";
import { homedir } from "node:os";
import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Progress,
  type Tool,
  type Transport as McpTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { z } from "zod";
import type { Account } from "../connections/connections.ts";
import { beginSend, createSendState, type SendState } from "../egress/adapter.ts";
import { sendAuthenticated } from "../egress/authentication.ts";
import { type Fetch, fetchMcpEndpoint } from "../egress/fetch.ts";
import { getCredentialMasker, Masker } from "../egress/masking.ts";
import type { Credential, Destination } from "../egress/policy.ts";
import { parseJsonReply } from "../egress/reply.ts";
import { Rejected, RequestError } from "../egress/request-error.ts";
import type { Transport } from "../egress/transport.ts";
import { logError } from "../platform/logger.ts";
import { unlessAborted } from "../support/abort.ts";
import { CUT_OFF, failWhenCutOff } from "../support/cut-off.ts";
import { getNodePath, runtimePath } from "../support/installation.ts";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";
import { messageOf } from "../support/refusal.ts";
import { VERSION } from "../support/version.ts";
import { secretsInEnv } from "./env-secrets.ts";
import { exactResponse } from "./exact-results.ts";
import type { KeeperOrders } from "./keeper.ts";
import { keepListening } from "./listening.ts";
import { type ListedTool, type Listing, listAllPages } from "./listing.ts";

const STDERR_KEPT = 20_000;
const UNSUPPORTED_VERSION = -32022;
/** Not "invalid params": a server that checks its output after the tool has run answers with that too. */
const CODES_BEFORE_RUNNING = [-32600, -32601];

/** Takes the id of a tool call through the SDK to `fetch`, which removes it. */
const CALL_ID_HEADER = "x-toolbooth-call";

/** Loose, so that one bad tool does not spoil its page. */
const pageSchema = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface LinkTerms {
  account: Account;
  /** Where the keeper process writes the application log. */
  dataDirectory: string;
  transport: Transport;
  /** Throws once `account` is out of date. Called before the server is started and before each HTTP request. */
  requireCurrent: () => void;
  destination: () => Destination;
  onToolsChanged: () => void;
  onClosed: () => void;
}

/** One attempt at a `tools/call`, as the request stages have prepared it. */
export interface ToolCallOptions {
  credential: Credential;
  sendState: SendState;
  signal: AbortSignal;
  onProgress: (step: Progress) => void;
  /** The SDK's errors carry no headers. */
  onRetryAfter: (value: string | undefined) => void;
}

/** One live session with an upstream server. Whatever leaves it has had the connection's secrets masked. */
export class Link {
  #client: Client | undefined;
  #transport: McpTransport | undefined;
  #masker: Masker;
  #stderr = "";
  readonly #closed = new AbortController();
  readonly #runningCalls = new Set<Promise<unknown>>();
  readonly #callOptions = new Map<string, ToolCallOptions>();
  /** The server's own names for the tools whose names masking has changed. */
  readonly #unmaskedNames = new Map<string, string>();

  constructor(private readonly terms: LinkTerms) {
    const { settings, secrets } = terms.account;
    this.#masker = new Masker(settings.command === "" ? [] : secretsInEnv(secrets));
  }

  get serverName(): string {
    const { title, name = "", version = "" } = this.#client?.getServerVersion() ?? {};
    return this.#masker.mask(`${title ?? name} ${version}`.trim());
  }

  get isOpen(): boolean {
    return this.#client?.transport !== undefined && !this.#closed.signal.aborted;
  }

  /** A command is asked in the older protocol first: probing for the newer would start it twice. */
  async open(): Promise<void> {
    const isCommand = this.terms.account.settings.command !== "";
    try {
      await this.#connect(isCommand ? "legacy" : "auto").catch(async (error: unknown) => {
        if (
          !isCommand ||
          this.#closed.signal.aborted ||
          !(error instanceof ProtocolError) ||
          ![UNSUPPORTED_VERSION, -32601].includes(error.code)
        )
          throw error;
        await this.#transport?.close();
        await this.#connect("auto");
      });
    } catch (error) {
      await this.close();
      throw this.explain(error);
    }
  }

  async list(): Promise<Listing> {
    const signal = AbortSignal.timeout(LIMITS.upstreamStartMs);
    try {
      const client = this.#requireClient();
      if (!client.getServerCapabilities()?.tools) return { tools: [], warnings: ["The server offers no tools."] };
      return await listAllPages(async (cursor) => {
        const page = await client.request({ method: "tools/list", params: { cursor } }, pageSchema, { signal });
        this.#noteMaskedNames(page.tools);
        return { tools: this.#masked(page.tools), nextCursor: page.nextCursor };
      });
    } catch (error) {
      throw this.explain(error);
    }
  }

  async call(tool: ListedTool, input: JsonObject, options: ToolCallOptions): Promise<CallToolResult> {
    const { signal, sendState, onProgress } = options;
    const name = this.#unmaskedNames.get(tool.name) ?? tool.name;
    // The pipeline checks the output, with a pattern engine that no server can stall.
    const toolDefinition = { ...tool, name, outputSchema: undefined } as Tool;
    const onprogress = (step: Progress): void => onProgress(this.#masked(step));
    const callId = randomUUID();
    this.#callOptions.set(callId, options);
    try {
      const client = this.#requireClient();
      // The SDK writes to a command's pipe with no further wait. Over HTTP, a socket may have to be connected first.
      if (this.#transport instanceof StdioClientTransport) beginSend(sendState);
      const running = client.callTool(
        { name, arguments: input },
        { signal, toolDefinition, onprogress, timeout: 2 * LIMITS.callMs, headers: { [CALL_ID_HEADER]: callId } },
      );
      this.#runningCalls.add(running);
      return this.#masked(await running.finally(() => this.#runningCalls.delete(running)));
    } catch (error) {
      throw this.explain(error);
    } finally {
      this.#callOptions.delete(callId);
    }
  }

  /** Closes once the calls that are running have ended: cutting a write short would leave its outcome unknown. */
  async retire(): Promise<void> {
    while (this.#runningCalls.size > 0) await Promise.allSettled(this.#runningCalls);
    await this.close();
  }

  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort();
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      await unlessAborted(this.#transport.terminateSession(), AbortSignal.timeout(1000)).catch(() => undefined);
    }
    await this.#transport?.close().catch((error: unknown) => logError("Could not close an MCP session.", error));
  }

  /** Says what went wrong without the SDK's wrapping, and with the last words of a command that has ended. */
  explain(thrown: unknown): RequestError {
    const error = thrown instanceof Error && thrown.cause instanceof RequestError ? thrown.cause : thrown;
    if (error instanceof RequestError) return error;
    const message = this.#masker.mask(messageOf(error));
    if (error instanceof SdkHttpError) {
      const { status } = error;
      return new (status < 500 ? Rejected : RequestError)(
        "status",
        `The server answered HTTP ${status}. ${message}`,
        status,
      );
    }
    if (error instanceof ProtocolError && error.code !== CUT_OFF) {
      const isBeforeRunning = CODES_BEFORE_RUNNING.includes(error.code);
      return new (isBeforeRunning ? Rejected : RequestError)("reply", `The server reported an error: ${message}`);
    }
    const lastWords = this.#masker.mask(this.#stderr).trim().slice(-1500);
    return new RequestError(
      "network",
      `${message.replace(/\.?$/, ".")}${lastWords && ` Its last output: ${lastWords}`}`,
    );
  }

  async #connect(mode: "legacy" | "auto"): Promise<void> {
    const { requireCurrent, onToolsChanged, onClosed } = this.terms;
    requireCurrent();
    const client = new Client(
      { name: "toolbooth", version: VERSION },
      {
        versionNegotiation: { mode },
        // It would send the call a second time.
        inputRequired: { autoFulfill: false },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } },
      },
    );
    this.#transport = this.terms.account.settings.command === "" ? this.#overHttp() : this.#overStdio();
    await client.connect(this.#transport, { timeout: LIMITS.upstreamStartMs });
    client.onclose = onClosed;
    this.#client = client;
    void keepListening(client, this.#closed.signal, onToolsChanged);
  }

  #overHttp(): McpTransport {
    const fetch: Fetch = async (url, init = {}) => exactResponse(await this.#fetch(url, init));
    return failWhenCutOff(new StreamableHTTPClientTransport(this.terms.destination().baseUrl, { fetch }));
  }

  /** A tool call comes with its credential. The session's own requests, such as `tools/list`, get theirs here. */
  async #fetch(url: string | URL, init: RequestInit): Promise<Response> {
    const { transport, requireCurrent } = this.terms;
    requireCurrent();
    const destination = this.terms.destination();
    const headers = new Headers(init.headers);
    const callId = headers.get(CALL_ID_HEADER);
    headers.delete(CALL_ID_HEADER);
    const send = async (credential: Credential, sendState: SendState): Promise<Response> => {
      const response = await fetchMcpEndpoint(
        transport,
        destination,
        url,
        { ...init, headers },
        { credential, sendState },
      );
      this.#masker = getCredentialMasker(credential);
      return response;
    };
    if (callId === null) {
      const signal = init.signal ?? new AbortController().signal;
      return sendAuthenticated(destination, signal, (credential) => send(credential, createSendState(requireCurrent)));
    }
    const call = this.#callOptions.get(callId);
    if (!call) throw new RequestError("refused", "The call has ended.");
    const response = await send(call.credential, call.sendState);
    call.onRetryAfter(response.headers.get("retry-after") ?? undefined);
    return response;
  }

  #overStdio(): McpTransport {
    const { settings, secrets } = this.terms.account;
    const orders: KeeperOrders = {
      command: settings.command,
      args: settings.args,
      env: secrets,
      dataDirectory: this.terms.dataDirectory,
    };
    // The SDK adds only a few variables, such as PATH and HOME.
    const transport = new StdioClientTransport({
      command: getNodePath(),
      args: [runtimePath("main", "keeper.js")],
      env: { TOOLBOOTH_UPSTREAM: JSON.stringify(orders) },
      cwd: homedir(),
      stderr: "pipe",
      maxBufferSize: LIMITS.upstreamMessageBytes,
    });
    transport.stderr?.on(
      "data",
      (chunk: Buffer) => (this.#stderr = (this.#stderr + chunk.toString()).slice(-STDERR_KEPT)),
    );
    return transport;
  }

  #requireClient(): Client {
    if (!this.#client || !this.isOpen) throw new RequestError("network", "The server has stopped.");
    return this.#client;
  }

  #noteMaskedNames(tools: unknown[]): void {
    for (const { name } of tools.filter(isJsonObject)) {
      if (typeof name !== "string") continue;
      const masked = this.#masker.mask(name);
      // Of two that read alike once masked, the first is the one that is listed.
      if (masked !== name && !this.#unmaskedNames.has(masked)) this.#unmaskedNames.set(masked, name);
    }
  }

  #masked<Value>(value: Value): Value {
    const json = JSON.stringify(value);
    return this.#masker.mask(json) === json ? value : (parseJsonReply(json, this.#masker) as Value);
  }
}
