// The local MCP server of format-4.sql. Any edit to the tool's definition quarantines the stored tool.
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { serverFor, textResult } from "../../fakes/upstream.ts";

const tool = {
  name: "check_token",
  description: "Compares a token with NOTES_TOKEN.",
  inputSchema: { type: "object", properties: { token: { type: "string" } } },
  answer: ({ token }) => textResult(token === process.env.NOTES_TOKEN ? "equal" : "different"),
};
serveStdio(() => serverFor({ tools: [tool] }));
