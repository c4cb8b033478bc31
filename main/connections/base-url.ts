import type { BuiltInProvider } from "../providers/provider.ts";
import { providerNamed, vendorOfHost } from "../providers/providers.ts";
import { isLoopback } from "../support/loopback.ts";
import { refuseField } from "../support/refusal.ts";
import { slug } from "../support/text.ts";

/** A vendor's host selects that vendor's provider whatever the connection calls it, so no host escapes its policy. */
export function tidyProviderAndUrl(name: string, typed: string, command = ""): { provider: string; base_url: string } {
  if (slug(name, "") === "mcp") return { provider: "mcp", base_url: tidyServerUrl(typed, command) };
  const builtIn = providerNamed(name) ?? vendorOfHost(parsePasted(typed)?.hostname ?? "");
  return builtIn
    ? { provider: builtIn.id, base_url: tidyVendorUrl(builtIn, typed) }
    : { provider: name, base_url: tidyBaseUrl(typed) };
}

/** Reads a base URL as people paste it, and returns its one spelling: no trailing slash, HTTPS unless loopback. */
export function tidyBaseUrl(typed: string): string {
  const url = parseSecureUrl(typed, "base_url", "https://api.example.com/v1");
  if (url.search !== "" || url.hash !== "") refuseField("base_url", 'Leave out the part from "?" or "#" on.');
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Reads an address that a credential may be sent to. */
export function parseSecureUrl(typed: string, field: string, example: string): URL {
  const url = parsePasted(typed);
  if (!url) refuseField(field, `Enter an address such as ${example}.`);
  if (url.protocol !== "https:" && !(url.protocol === "http:" && isLoopback(url.hostname))) {
    refuseField(field, "Use https://. Plain http:// is only for this computer (localhost or 127.0.0.1).");
  }
  if (url.username !== "" || url.password !== "") {
    refuseField(field, "Take the user name and password out of the address, and give them as credentials.");
  }
  return url;
}

/** Keeps a trailing slash, without which some servers only redirect. */
function tidyServerUrl(typed: string, command: string): string {
  if (command !== "")
    return typed.trim() === "" ? "" : refuseField("base_url", "Give a base_url or a command, not both.");
  if (typed.trim() === "") refuseField("base_url", "Enter the server's URL, or its command.");
  const url = tidyBaseUrl(typed);
  const vendor = vendorOfHost(new URL(url).hostname);
  if (vendor) refuseField("base_url", `That host can be reached only as ${vendor.title}, under its policy.`);
  return typed.trim().endsWith("/") ? `${url}/` : url;
}

function tidyVendorUrl({ title, address, apiHosts, apiHostFor }: BuiltInProvider, typed: string): string {
  const url = typed.trim() === "" ? null : parseSecureUrl(typed, "base_url", address.example);
  const host = apiHostFor(url?.host.replace(/\.$/, "") ?? "");
  if (apiHosts.test(host) && url?.protocol !== "http:") return `https://${host}`;
  const fault = url ? `${url.host} is not where ${title} serves its API. ` : "";
  return refuseField("base_url", `${fault}Enter an address such as ${address.example}.`);
}

export function parsePasted(typed: string): URL | null {
  const text = typed.trim();
  return URL.parse(text.includes("://") ? text : `https://${text}`);
}
