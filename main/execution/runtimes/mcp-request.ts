import type { CallToolResult } from "@modelcontextprotocol/client";
import type { Destination } from "../../egress/policy.ts";
import { Rejected, RequestError } from "../../egress/request-error.ts";
import { isBusyStatus } from "../../egress/retry.ts";
import { unlessAborted } from "../../support/abort.ts";
import { isJsonObject } from "../../support/json.ts";
import type { Link } from "../../upstream/link.ts";
import type { ListedTool } from "../../upstream/listing.ts";
import type { Upstream } from "../../upstream/upstream.ts";
import type { CallContext } from "../pipeline/context.ts";
import { OutboundRequest } from "../pipeline/outbound-request.ts";

const QUARANTINED = "The MCP server has changed this tool, so it is held back until an administrator has reviewed it.";

/** One `tools/call` to an upstream MCP server, over HTTP or stdio. */
export class McpRequest extends OutboundRequest<CallToolResult> {
  /** The session that the current attempt uses. */
  #session: { server: Upstream; link: Link } | undefined;

  constructor(
    destination: Destination,
    private readonly getServer: () => Upstream,
    private readonly tool: ListedTool,
    private readonly call: CallContext,
  ) {
    const isReadOnly = isJsonObject(tool.annotations) && tool.annotations.readOnlyHint === true;
    super(destination, {
      method: "CALL",
      url: `mcp:${encodeURIComponent(tool.name.toWellFormed())}`,
      effect: isReadOnly ? "read" : "write",
      headers: {},
      // The log entry of a live call has the arguments already.
      body: call.mode === "live" ? undefined : JSON.stringify(call.input),
    });
  }

  override async waitForServer(signal: AbortSignal): Promise<void> {
    this.#session = undefined;
    signal.throwIfAborted();
    const server = this.getServer();
    const link = await unlessAborted(server.ready(), signal);
    // The list may have been read again since the call began.
    if (!server.lists(this.tool)) throw new RequestError("refused", QUARANTINED);
    this.#session = { server, link };
  }

  async send(signal: AbortSignal): Promise<CallToolResult> {
    const { tool, call, exchange, credential, sendState } = this;
    if (!this.#session) throw new Error("`waitForServer` must precede `send`.");
    const { server, link } = this.#session;
    try {
      const result = await link.call(tool, call.input, {
        credential,
        sendState,
        signal,
        onProgress: (step) => call.lifecycle.reportProgress(step),
        onRetryAfter: (value) => (this.retryAfter = value),
      });
      exchange.fate = result.isError ? "rejected" : "succeeded";
      return result;
    } catch (error) {
      if (error instanceof Rejected) exchange.fate = "rejected";
      // Unless the server is only busy, the session may be gone, or the tool may have changed.
      const isBusy = error instanceof RequestError && isBusyStatus(error.status);
      if (!isBusy && !call.signal.aborted) server.doubt();
      throw error;
    }
  }

  describeFailure(error: RequestError): RequestError {
    if (this.exchange.fate !== "not-sent") return error;
    return new RequestError(error.failure, `Nothing was sent. ${error.message}`);
  }
}
