import { parsePasted } from "../connections/base-url.ts";
import { isLoopback } from "../support/loopback.ts";
import { isUnder } from "../support/url-paths.ts";
import { leaveOut, type Operation } from "./description.ts";

/** One host of a source, with the base path that all its operations there share. */
export interface Address {
  /** As the source has it, which may be empty or hold a `{{variable}}`. */
  host: string;
  path: string;
  /** Empty if the source does not give all of it. */
  url: string;
  isUpgraded: boolean;
}

export function splitUrl(url: string): { origin: string; host: string; path: string } {
  const [, origin = "", path = ""] = /^((?:[^/?#]*:\/\/)?[^/?#]*)(.*)$/s.exec(url) ?? [];
  const host = origin.includes("{") ? origin.replace(/^.*:\/\//s, "") : (parsePasted(origin)?.host ?? origin);
  return { origin, host, path };
}

/** The host that serves the most operations comes first. */
export function addressesOf(operations: Operation[]): Address[] {
  const counts = new Map<string, number>();
  const byHost = new Map<string, { origin: string; segments: string[] }>();
  for (const { servers } of operations) {
    for (const [host, [server]] of Map.groupBy(servers.map(splitUrl), (each) => each.host)) {
      const { origin = "", path = "" } = server ?? {};
      const segments = path.split("/");
      const shared = byHost.get(host) ?? { origin, segments };
      const end = shared.segments.findIndex((segment, index) => segment !== segments[index] || segment.includes("{"));
      byHost.set(host, { ...shared, segments: end < 0 ? shared.segments : shared.segments.slice(0, end) });
      counts.set(host, (counts.get(host) ?? 0) + 1);
    }
  }
  const addresses = Array.from(byHost, ([host, { origin, segments }]): Address => {
    const url = origin.includes("{") ? null : parsePasted(origin);
    const isLocal = url !== null && isLoopback(url.hostname);
    const scheme = isLocal && !origin.startsWith("https:") ? "http" : "https";
    const path = segments.join("/");
    return {
      host,
      path,
      url: url ? `${scheme}://${host}${path}` : "",
      isUpgraded: url?.protocol === "http:" && !isLocal,
    };
  });
  return addresses.toSorted((a, b) => (counts.get(b.host) ?? 0) - (counts.get(a.host) ?? 0));
}

/**
 * An operation's path under a connection's base URL. That stands in for `address` unless it is plainly a part of it,
 * as the base URL of a sandbox does for that of production. `isBareHost` is for a base URL that cannot have a path.
 */
export function endpointUnder(baseUrl: string, isBareHost: boolean, address: Address, operation: Operation): string {
  const servers = operation.servers.map(splitUrl);
  const server = servers.find(({ host }) => host === address.host);
  if (!server)
    leaveOut(
      `It is on another host, ${servers[0]?.host || "which is not named"}, and gets no credentials. Import it into a connection of its own.`,
    );
  const whole = server.path.replaceAll(/\{(\{[^{}]+\})\}/g, "$1") + operation.path;
  const base = splitUrl(baseUrl);
  const isSameHost = base.host === address.host;
  const knowsPath = base.path !== "" || isSameHost || isBareHost || address.host === "";
  if (knowsPath && isUnder(whole, base.path)) return whole.slice(base.path.length);
  if (isSameHost && isUnder(base.path, address.path)) leaveOut(`It lies outside the base URL, ${baseUrl}.`);
  return whole.slice(address.path.length);
}
