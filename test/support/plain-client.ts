import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

const REVISION = "2026-07-28";
const _meta = {
  "io.modelcontextprotocol/protocolVersion": REVISION,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** The thinnest MCP client there can be, so that a server's own costs are not diluted by its client's. */
export function plainClient(mcpUrl, token) {
  const agent = new Agent({ keepAlive: true });
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": REVISION,
    "mcp-method": "tools/call",
  };
  return {
    async call(name, input) {
      const body = JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name, arguments: input, _meta },
      });
      const sent = request(mcpUrl, { method: "POST", agent, headers: { ...headers, "mcp-name": name } }).end(body);
      const [response] = await once(sent, "response");
      const reply = await text(response);
      const { result, error } = JSON.parse(
        reply.startsWith("{") ? reply : reply.slice(reply.lastIndexOf("data: ") + 6),
      );
      return { isError: !result || result.isError === true, text: result?.content[0].text ?? error.message };
    },
    close: () => agent.destroy(),
  };
}
