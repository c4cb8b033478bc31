import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { logError } from "../../platform/logger.ts";
import { unlessAborted } from "../../support/abort.ts";
import { closeServer } from "../../support/loopback.ts";
import { Refusal, systemCodeOf } from "../../support/refusal.ts";
import { hashToken } from "../../support/tokens.ts";

const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  connection: "close",
};

/**
 * Listens at `url` until the browser comes back with `state`, and hands its query to `redeem`, once. `finished`
 * settles as that does, or with the reason of `signal`, and only when the port is free again.
 */
export async function listenForCallback(
  url: URL,
  state: string,
  redeem: (answer: URLSearchParams) => Promise<void>,
  signal: AbortSignal,
): Promise<{ finished: Promise<void> }> {
  const { promise: answered, resolve } = Promise.withResolvers<void>();
  let isWaiting = true;
  const handle = (request: IncomingMessage, response: ServerResponse): void => {
    const { pathname, searchParams } = URL.parse(request.url ?? "", url) ?? url;
    const isOurs = pathname === url.pathname && hashToken(searchParams.get("state") ?? "") === hashToken(state);
    // Any web page can send a browser here, so a stranger's request must not end the wait.
    if (!isOurs || !isWaiting)
      return void show(response, 400, "This is not the sign-in that Toolbooth is waiting for.");
    isWaiting = false;
    const redeemed = redeem(searchParams);
    const shown = redeemed.then(
      () => show(response, 200, "Signed in. You can close this tab and go back to Toolbooth."),
      () => show(response, 400, "The sign-in failed. Toolbooth shows why."),
    );
    resolve(shown.then(() => redeemed));
  };

  const servers: Server[] = [];
  const close = (): Promise<unknown> => Promise.all(servers.map(closeServer));
  // A browser may take `localhost` for either address, and whoever held the other would get the code.
  for (const address of url.hostname === "localhost" ? ["127.0.0.1", "::1"] : ["127.0.0.1"]) {
    const server = createServer(handle);
    try {
      await once(server.listen(Number(url.port || 80), address), "listening");
      servers.push(server);
    } catch (error) {
      if (address === "::1" && systemCodeOf(error) !== "EADDRINUSE") continue;
      logError("Could not open the OAuth callback port.", error);
      await close();
      const remedy = "Close that program, or change the callback port here and at the provider.";
      throw new Refusal("unavailable", `Port ${url.port} is in use, or cannot be opened. ${remedy}`);
    }
  }
  return { finished: unlessAborted(answered, signal).finally(close) };
}

/** `message` is always Toolbooth's own text: nothing from the request is ever written into the page. */
function show(response: ServerResponse, status: number, message: string): Promise<void> {
  const style = "font: 16px system-ui; text-align: center; margin-top: 30vh";
  const page = `<!doctype html><meta name="color-scheme" content="light dark"><title>Toolbooth</title><link rel="icon" href="data:,"><p style="${style}">${message}`;
  return new Promise((resolve) => {
    if (response.closed) return resolve();
    response.on("close", resolve).writeHead(status, PAGE_HEADERS).end(page);
  });
}
