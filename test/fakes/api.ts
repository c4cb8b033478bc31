import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

export { freePort } from "../support/ports.ts";

/** Has characters that each encoding writes differently. */
export const SECRET = "canary-7f3a9e/51+Zq=";

export function json(response, body, status = 200, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

/** Stands in for a vendor's API, on loopback. It keeps each request, and answers as `api.answer` says. */
export async function startFakeApi(answer = (_request, response) => json(response, { id: "1" }), tls = null, port = 0) {
  const api = { answer, requests: [], url: "", close };
  const handle = async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming).catch(() => "") };
    api.requests.push(request);
    api.answer(request, response);
  };
  const server = (tls ? https.createServer(tls) : http.createServer()).on(
    "request",
    (...exchange) => void handle(...exchange),
  );
  await once(server.listen(port, "127.0.0.1"), "listening");
  api.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  return api;
}
