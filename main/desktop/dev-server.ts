// Loads the UI from Vite's dev server. Only the build that `npm run dev` makes contains this module.
import { PAGE_HEADERS } from "../api/page-headers.ts";

/** Vite puts it on the inline script that sets up React's hot reload. */
export const DEV_SCRIPT_NONCE = "vite-dev-server";

export function getHotReloadOrigin(devServerUrl: string): string {
  return devServerUrl.replace(/^http/, "ws");
}

/** Proxies `request`, so that the page keeps its production origin and all but two entries of its security policy. */
export async function fetchFromDevServer(devServerUrl: string, request: Request): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const response = await fetch(devServerUrl + pathname + search, {
    headers: { accept: request.headers.get("accept") ?? "*/*" },
  });
  const headers = new Headers({ ...Object.fromEntries(response.headers), ...PAGE_HEADERS });
  const policy = (headers.get("content-security-policy") ?? "")
    .replace("script-src", `$& 'nonce-${DEV_SCRIPT_NONCE}'`)
    .replace("connect-src", `$& ${getHotReloadOrigin(devServerUrl)}`);
  headers.set("content-security-policy", policy);
  return new Response(response.body, { status: response.status, headers });
}
