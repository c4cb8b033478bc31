import ipaddr from "ipaddr.js";

/** From the outside in. A redirect may stay where it is or lead outwards, never inwards. */
const SCOPES = ["public", "private", "local"] as const;
export type Scope = (typeof SCOPES)[number];

/** Link-local counts as this computer, since that is where a cloud machine's own credentials are served. */
const LOCAL_RANGES = ["loopback", "unspecified", "linkLocal"];
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");

/** Where in its bytes an IPv6 address of each range holds the IPv4 address that it stands for. */
const IPV4_OFFSETS: Partial<Record<string, number>> = { ipv4Mapped: 12, rfc6145: 12, rfc6052: 12, "6to4": 2 };

export function scopeOf(address: string): Scope {
  const parsed = ipaddr.parse(address);
  const range = parsed.range();
  const offset = IPV4_OFFSETS[range];
  if (offset !== undefined)
    return scopeOf(
      parsed
        .toByteArray()
        .slice(offset, offset + 4)
        .join("."),
    );
  if (LOCAL_RANGES.includes(range)) return "local";
  return range === "unicast" && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6)) ? "public" : "private";
}

/**
 * The scope of a host with these addresses, or null if a page in `from` may not redirect to it. Any of them may be the
 * one that answers, so all must be allowed, and the host counts as the outermost.
 */
export function scopeAfterRedirect(from: Scope, addresses: readonly string[]): Scope | null {
  const depths = addresses.map((address) => SCOPES.indexOf(scopeOf(address)));
  return Math.max(...depths) > SCOPES.indexOf(from) ? null : (SCOPES[Math.min(...depths)] ?? null);
}
