// A bare server on the official SDK, whose one tool makes one fetch: no token, sandbox, policy or log.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const [apiUrl, fetches] = process.argv.slice(2);
const inputSchema = z.object({ id: z.string() });

const handler = createMcpHandler(() => {
  const mcp = new McpServer({ name: "baseline", version: "1" });
  mcp.registerTool("get", { description: "Look up an invoice.", inputSchema }, async ({ id }) => {
    let data;
    for (let count = 0; count < Number(fetches); count += 1)
      data = await (await fetch(`${apiUrl}/invoices/${encodeURIComponent(id)}`)).json();
    return { content: [{ type: "text", text: JSON.stringify({ id: data.id, status: data.status }) }] };
  });
  return mcp;
});

const server = createServer(toNodeHandler(handler));
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}/mcp`));
process.on("disconnect", () => process.exit());
