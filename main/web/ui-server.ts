import { createServer } from "node:http";
import sirv from "sirv";
import { type WebSocket, WebSocketServer } from "ws";
import { PAGE_HEADERS } from "../api/page-headers.ts";
import type { ApiConnection } from "../api/serve-api.ts";
import { SignIns } from "../api/sign-ins.ts";
import type { Shell } from "../api/trpc.ts";
import type { Service } from "../service.ts";
import { builtPath } from "../support/installation.ts";
import { closeServer, isAddressedToSelf, listenOnLoopback, loopbackOrigin } from "../support/loopback.ts";

const MAX_MESSAGE_BYTES = 16 * 2 ** 20;

export interface UiServer {
  url: string;
  /** A link that signs in the first tab that opens it. */
  oneTimeLink(): string;
  close(): Promise<void>;
}

/** Serves the UI to a browser, on `preferredPort` if that is free. It is never the port that agents are given. */
export async function startUiServer(
  service: Service,
  preferredPort: number,
  restartWith: Shell["restartWith"],
): Promise<UiServer> {
  const { settings } = service.core;
  const shell: Shell = {
    kind: "browser",
    signIns: new SignIns(),
    restartWith,
    getTheme: () => settings.read().theme,
    setTheme: (theme) => settings.set("theme", theme),
  };

  const serveFile = sirv(builtPath("renderer"), { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (!isAddressedToSelf(request)) return void response.writeHead(403).end("This Host or Origin is not allowed.");
    response.setHeaders(new Map(Object.entries(PAGE_HEADERS)));
    // The UI needs no ranges, and sirv throws on one that runs backwards.
    delete request.headers.range;
    serveFile(request, response);
  });
  const sockets = new WebSocketServer({ noServer: true, path: "/api", maxPayload: MAX_MESSAGE_BYTES });
  server.on("upgrade", (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    if (!isAddressedToSelf(request)) return void socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    // The API is loaded when a browser first comes, which on a server may be never.
    void import("../api/serve-api.ts").then(({ serveApi }) =>
      sockets.handleUpgrade(request, socket, head, (webSocket) =>
        relay(
          webSocket,
          serveApi(service, shell, (json) => webSocket.send(json)),
        ),
      ),
    );
  });

  const port = await listenOnLoopback(server, preferredPort).catch(() => listenOnLoopback(server, 0));
  const url = `${loopbackOrigin(port)}/`;
  return {
    url,
    oneTimeLink: () => `${url}#code=${shell.signIns.issueCode()}`,
    async close() {
      for (const socket of sockets.clients) socket.terminate();
      await closeServer(server);
    },
  };
}

function relay(socket: WebSocket, api: ApiConnection): void {
  socket.on("message", (data: Buffer) => {
    try {
      api.receive(data.toString());
    } catch {
      socket.close(1003, "Unreadable message");
    }
  });
  socket.on("close", () => api.close()).on("error", () => socket.terminate());
}
