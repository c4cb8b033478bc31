import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { TOOLBOOTH } from "./command.ts";

/** The official SDK on the 2026 protocol, the same on the 2025 one, and the SDK's previous major version. */
export const CLIENT_KINDS = ["modern", "legacy", "v1"];

/** With `bridged`, it starts `toolbooth stdio` and speaks to that. */
export async function connectClient(url, token, kind = "modern", { name = "test", onToolsChanged, bridged } = {}) {
  const [SdkClient, Transport] = kind === "v1" ? [ClientV1, TransportV1] : [Client, StreamableHTTPClientTransport];
  const sdk = new SdkClient(
    { name, version: "1" },
    {
      ...(kind === "modern" && { versionNegotiation: { mode: "auto" } }),
      ...(onToolsChanged && {
        listChanged: { tools: { onChanged: onToolsChanged, autoRefresh: false, debounceMs: 0 } },
      }),
    },
  );
  const bridge = {
    command: process.execPath,
    args: [TOOLBOOTH, "stdio"],
    env: { TOOLBOOTH_URL: url, TOOLBOOTH_TOKEN: token },
  };
  await sdk.connect(
    bridged
      ? new (kind === "v1" ? StdioV1 : StdioClientTransport)(bridge)
      : new Transport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
  );
  return {
    sdk,
    close: () => sdk.close(),
    toolNames: async () => (await sdk.listTools()).tools.map((tool) => tool.name),
    /** Resolves to the result, with its text blocks joined as `text`. */
    async call(tool, input = {}, options = {}) {
      const params = { name: tool, arguments: input };
      const patient = { timeout: 3_600_000, ...options };
      const result = await (kind === "v1" ? sdk.callTool(params, undefined, patient) : sdk.callTool(params, patient));
      return { ...result, isError: result.isError === true, text: result.content.map((part) => part.text).join("\n") };
    },
  };
}
