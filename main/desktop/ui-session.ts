import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { net, protocol, type Session, session } from "electron";
import { PAGE_HEADERS } from "../api/page-headers.ts";
import { logError } from "../platform/logger.ts";
import { builtPath } from "../support/installation.ts";
import { fetchFromDevServer, getHotReloadOrigin } from "./dev-server.ts";

const SCHEME = "toolbooth";
export const UI_ORIGIN = `${SCHEME}://app`;

/** Must run before the app is ready. */
export function registerUiScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/** A browser session that can load the UI's files and nothing else, and that writes nothing to disk. */
export function createUiSession(): Session {
  const uiSession = session.fromPartition("ui", { cache: false });
  uiSession.protocol.handle(
    SCHEME,
    DEV_SERVER_URL === null ? serveFile : (request) => fetchFromDevServer(DEV_SERVER_URL, request),
  );
  uiSession.webRequest.onBeforeRequest({ urls: ["*://*/*", "ws://*/*", "wss://*/*"] }, ({ url }, decide) =>
    decide({ cancel: DEV_SERVER_URL === null || new URL(url).origin !== getHotReloadOrigin(DEV_SERVER_URL) }),
  );
  uiSession.setPermissionRequestHandler((_, permission, decide) => decide(permission === "clipboard-sanitized-write"));
  uiSession.setPermissionCheckHandler((_, permission) => permission === "clipboard-sanitized-write");
  // The spell checker would download its dictionaries.
  for (const each of [uiSession, session.defaultSession]) {
    each.setSpellCheckerEnabled(false);
    each.setSpellCheckerLanguages([]);
  }
  return uiSession;
}

async function serveFile(request: Request): Promise<Response> {
  const root = builtPath("renderer");
  const { pathname } = new URL(request.url);
  const path = join(root, pathname === "/" ? "index.html" : pathname);
  if (relative(root, path).startsWith("..")) return new Response(null, { status: 404 });
  const file = await net.fetch(pathToFileURL(path).href).catch((error: unknown) => {
    logError("Could not load a file of the window.", error, { pathname });
    return new Response(null, { status: 404 });
  });
  return new Response(file.body, {
    status: file.status,
    headers: { ...Object.fromEntries(file.headers), ...PAGE_HEADERS },
  });
}
