import { PLACEHOLDER } from "../../support/text.ts";
import type { HttpConfig } from "./tool-file.ts";

export interface Endpoint {
  /** Empty if the endpoint is relative to the connection's base URL. */
  origin: string;
  /** As typed, with its placeholders. */
  path: string;
  query: [name: string, template: string][];
}

/** Joins `base_url` and `endpoint`, and takes them apart. The URL parser would encode the braces of placeholders. */
export function endpointOf({ base_url = "", endpoint }: Pick<HttpConfig, "base_url" | "endpoint">): Endpoint {
  const isWhole = base_url === "" || /^https?:\/\//i.test(endpoint);
  const joint = endpoint === "" || endpoint.startsWith("?") ? "" : "/";
  const joined = isWhole ? endpoint : base_url.replace(/\/$/, "") + joint + endpoint.replace(/^\//, "");
  const [, origin = "", path = "", search = ""] = /^(https?:\/\/[^/?#]*)?([^?#]*)(?:\?([^#]*))?/i.exec(joined) ?? [];
  return { origin, path, query: [...new URLSearchParams(search)] };
}

/** The path that is left under the connection's base URL, or null if the endpoint lies elsewhere. */
export function pathUnder(baseUrl: string, { origin, path }: Endpoint): string | null {
  if (origin === "") return path;
  const whole = `${URL.parse(origin)?.origin}${path}`;
  return whole === baseUrl || whole.startsWith(`${baseUrl}/`) ? whole.slice(baseUrl.length) : null;
}

export function placeholdersIn(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), ([, name = ""]) => name);
}
