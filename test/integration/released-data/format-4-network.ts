import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { Socket } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { json } from "../../fakes/api.ts";
import { scriptedModel } from "../../fakes/models.ts";
import { serverFor, textResult } from "../../fakes/upstream.ts";

const PROXY_HOST = "proxy.invalid";

const defineWikiTool = (name, fields) => ({
  name,
  description: `The wiki's ${name}.`,
  inputSchema: { type: "object" },
  answer: () => textResult(`Ran ${name}.`),
  ...fields,
});

/** The wiki server's tools as they were published. Any edit here quarantines the stored tool. */
export const PUBLISHED_WIKI_TOOLS = [
  defineWikiTool("pages.search", {
    title: "Search pages",
    inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    outputSchema: { type: "object", properties: { title: { type: "string" } } },
    annotations: { readOnlyHint: true, openWorldHint: false },
    answer: ({ query }) => ({ ...textResult(query), structuredContent: { title: query } }),
  }),
  defineWikiTool("changed"),
  defineWikiTool("removed"),
  defineWikiTool("invalid"),
];

/** Its tools when the dump was made. */
const LATEST_WIKI_TOOLS = [
  PUBLISHED_WIKI_TOOLS[0],
  defineWikiTool("changed", { description: "A new description." }),
  defineWikiTool("invalid", { inputSchema: { type: "object", properties: { id: { $ref: "#/$defs/missing" } } } }),
];

/**
 * Starts every server that format-4.sql names, behind one CONNECT proxy on a free loopback port. `requests` lists what
 * they received, and `handlers` maps a host name to its request handler.
 */
export async function startFormat4Network() {
  const wiki = { tools: LATEST_WIKI_TOOLS, calls: [] };
  const handleMcpRequest = toNodeHandler(createMcpHandler(() => serverFor(wiki)));
  const handlers = {
    "login.example.com": (_request, response) =>
      json(response, { access_token: "new-access", refresh_token: "new-refresh", expires_in: 3600 }),
    "models.example.com": scriptedModel("OK").answer,
    "wiki.example.com": ({ body }, response) =>
      handleMcpRequest(response.req, response, body ? JSON.parse(body) : undefined),
  };
  const [requests, proxyLogins] = [[], []];
  const pem = readFileSync(join(import.meta.dirname, "format-4.pem"));
  const server = https.createServer({ key: pem, cert: pem }, async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { host: headers.host, method, url, headers, body: await text(incoming).catch(() => "") };
    requests.push(request);
    const handler = handlers[request.host];
    if (handler) await handler(request, response);
    else json(response, { id: "42", data: { total: 120 } });
  });

  const tunnels = new Set();
  const proxy = http.createServer().on("connect", ({ headers }, socket) => {
    proxyLogins.push(atob(headers["proxy-authorization"]?.replace("Basic ", "") ?? ""));
    tunnels.add(socket.on("error", () => socket.destroy()));
    socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  async function close() {
    for (const socket of tunnels) socket.destroy();
    await proxy[Symbol.asyncDispose]();
  }
  return { wiki, handlers, requests, proxyLogins, port: proxy.address().port, close };
}

/**
 * Connects this process's sockets for PROXY_HOST to `port` on loopback, and returns the function that undoes it. The
 * stored proxy URL cannot be edited instead: it is signed, and part of the encryption context of OAuth tokens.
 */
export function redirectProxyHost(port) {
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    // net.connect() passes its normalized arguments as one array.
    const [options] = args.flat();
    if (options.host === PROXY_HOST) Object.assign(options, { host: "127.0.0.1", port });
    // A connection that has lost its proxy must fail here, before any DNS lookup.
    if (options.host && !["127.0.0.1", "localhost"].includes(options.host)) {
      throw new Error(`Expected a connection to ${PROXY_HOST} or loopback, not to ${options.host}.`);
    }
    return connect.apply(this, args);
  };
  return () => void (Socket.prototype.connect = connect);
}
