import { once } from "node:events";
import type { IncomingMessage, Server } from "node:http";
import { logError } from "../platform/logger.ts";
import { Refusal, systemCodeOf } from "./refusal.ts";

const LOOPBACK = "127.0.0.1";

/** Starts listening on this computer only, and returns the port. Port 0 picks a free one. */
export async function listenOnLoopback(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    if (systemCodeOf(error) !== "EADDRINUSE") logError("Could not listen on a port.", error, { port });
    const cause = systemCodeOf(error) === "EADDRINUSE" ? "is in use by another program" : "cannot be opened";
    throw new Refusal("unavailable", `Port ${port} ${cause}. Choose another port.`, { field: "port" });
  }
  const address = server.address();
  return typeof address === "object" && address !== null ? address.port : port;
}

/** The URL parser has already turned every spelling of an address into these forms. */
export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(?:\.\d+){3}$/.test(hostname);
}

export function loopbackOrigin(port: number): string {
  return `http://${LOOPBACK}:${port}`;
}

export async function closeServer(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}

/**
 * Whether a request names this very server, and comes from no web page but the server's own.
 * The Host check stops DNS rebinding. The port counts, since any other local program can serve a page.
 */
export function isAddressedToSelf({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const isOwnHost = host === `${LOOPBACK}:${socket.localPort}` || host === `localhost:${socket.localPort}`;
  return isOwnHost && (origin === undefined || origin === `http://${host}`);
}
