import type { LookupAddress } from "node:dns";
import http from "node:http";
import https from "node:https";
import type { LookupFunction } from "node:net";
import { createSecureContext, getCACertificates } from "node:tls";
import type { Route } from "./policy.ts";
import { TunnelAgent } from "./tunnel-agent.ts";

export interface SocketPool {
  request: typeof http.request;
  options: https.RequestOptions & { agent: http.Agent };
  proxyHost?: string;
}

/** Shorter than the idle time of common load balancers, so that a write rarely meets a dying socket. */
const IDLE_SOCKET_MS = 15_000;

/** Connections, apart for each route: a socket that one CA vouched for must not serve another. */
export class SocketPools {
  readonly #pools = new Map<string, SocketPool>();

  poolFor(url: URL, route: Route, keepAlive: boolean): SocketPool {
    const isSecure = url.protocol === "https:";
    const key = isSecure ? `${keepAlive} ${route.proxyUrl} ${route.ca}` : `${keepAlive}`;
    let pool = this.#pools.get(key);
    if (!pool) {
      const reuse = { keepAlive, timeout: IDLE_SOCKET_MS };
      // Plain HTTP carries a credential only within this computer, so it never takes a proxy.
      pool = isSecure ? securePool(route, reuse) : { request: http.request, options: { agent: new http.Agent(reuse) } };
      this.#pools.set(key, pool);
    }
    return pool;
  }

  close(): void {
    for (const { options } of this.#pools.values()) options.agent.destroy();
  }
}

export function pinnedTo(addresses: LookupAddress[], pool: SocketPool): SocketPool {
  const [first] = addresses;
  const lookup: LookupFunction = (_host, { all }, found) =>
    process.nextTick(() => (all || !first ? found(null, addresses) : found(null, first.address, first.family)));
  return { ...pool, options: { ...pool.options, lookup } };
}

function securePool({ proxyUrl, ca }: Route, reuse: http.AgentOptions): SocketPool {
  const trust = {
    // Stated outright, because NODE_TLS_REJECT_UNAUTHORIZED would otherwise switch the check off.
    rejectUnauthorized: true,
    secureContext: ca
      ? createSecureContext({ ca: [...getCACertificates(), ca], allowPartialTrustChain: true })
      : undefined,
  };
  const agent = proxyUrl ? new TunnelAgent(proxyUrl, { ...reuse, ...trust }) : new https.Agent(reuse);
  return { request: https.request, options: { agent, ...trust }, proxyHost: URL.parse(proxyUrl)?.host };
}
