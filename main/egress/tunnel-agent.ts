import { once } from "node:events";
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";

/**
 * Hands a tunnel to its request only once TLS is up. Node takes unread bytes on a new socket for a poisoned
 * connection, so the stock agent's requests fail whenever the server's side of the handshake arrives quickly.
 */
export class TunnelAgent extends HttpsProxyAgent<string> {
  override async connect(...terms: Parameters<HttpsProxyAgent<string>["connect"]>): Promise<Socket> {
    const socket = await super.connect(...terms);
    if (!(socket instanceof TLSSocket)) return socket;
    const giveUp = (): void => void socket.destroy(Object.assign(new Error("No handshake"), { code: "ETIMEDOUT" }));
    await once(socket.once("timeout", giveUp), "secureConnect");
    return socket.off("timeout", giveUp);
  }
}
