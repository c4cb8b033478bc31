import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Bridge } from "../mcp/bridge.ts";
import { DEFAULT_PORT } from "../support/ports.ts";
import { onStopRequest } from "../support/lifetime.ts";
import { isLoopback, loopbackOrigin } from "../support/loopback.ts";
import { Refusal } from "../support/refusal.ts";

/** Serves one stdio client until it leaves. It opens no data folder: it is an agent like any other. */
export function stdio(): void {
  const token = process.env.TOOLBOOTH_TOKEN?.trim();
  if (!token || !/^[\w.-]+$/.test(token)) throw new Refusal("invalid", "Set TOOLBOOTH_TOKEN to an agent's token.");
  const url = URL.parse(process.env.TOOLBOOTH_URL?.trim() || `${loopbackOrigin(DEFAULT_PORT)}/mcp`);
  if (!url || url.protocol !== "http:" || !isLoopback(url.hostname)) {
    throw new Refusal(
      "invalid",
      `TOOLBOOTH_URL must be on this computer, such as ${loopbackOrigin(DEFAULT_PORT)}/mcp.`,
    );
  }
  if (url.pathname === "/") url.pathname = "/mcp";

  const bridge = new Bridge(url, token);
  serveStdio(() => bridge.createServer());
  // Ending closes the requests under way, which is how the app learns that their caller has left.
  process.stdin.on("close", () => process.exit());
  onStopRequest(() => process.exit());
}
