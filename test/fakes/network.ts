import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import { generate } from "selfsigned";

const HOSTS = [
  "*.my.salesforce.com",
  "*.salesforce.com",
  "api.hubapi.com",
  "app.hubspot.com",
  "*.fa.us2.oraclecloud.com",
  "*.identity.oraclecloud.com",
  "*.zendesk.com",
  "*.zdusercontent.com",
  "*.example.com",
  "localhost",
];

export async function makeCertificates(name = "Test CA") {
  const options = { keyType: "ec", algorithm: "sha256" };
  const caExtensions = [
    { name: "basicConstraints", cA: true, critical: true },
    { name: "keyUsage", keyCertSign: true, critical: true },
  ];
  const ca = await generate([{ name: "commonName", value: name }], { ...options, extensions: caExtensions });
  const server = await generate([{ name: "commonName", value: "Fake vendors" }], {
    ...options,
    ca: { key: ca.private, cert: ca.cert },
    extensions: [{ name: "subjectAltName", altNames: HOSTS.map((value) => ({ type: 2, value })) }],
  });
  return { ca: ca.cert, caKey: ca.private, tls: { key: server.private, cert: server.cert } };
}

let networkCertificates;

/**
 * A CONNECT proxy that leads every name to one TLS server on loopback, so that fakes are reached under vendors' real
 * host names and nothing leaves this computer. `hosts` maps a name to the function that answers for it.
 */
export async function startFakeNetwork({ proxyOverTls = false } = {}) {
  const { ca, tls } = await (networkCertificates ??= makeCertificates());
  const network = { hosts: {}, requests: [], tunnels: [], proxyLogin: null, ca, tls, settings: {}, close };
  const sockets = new Set();

  const server = https.createServer(tls, async (incoming, response) => {
    const { method, headers } = incoming;
    const url = new URL(incoming.url, `https://${headers.host}`);
    const request = { method, headers, url, host: url.host, path: url.pathname, query: url.searchParams, incoming };
    network.requests.push(request);
    const answer = network.hosts[url.host] ?? ((_, reply) => reply.writeHead(502).end());
    if (answer.answersEarly?.(request, response)) return;
    request.bytes = await buffer(incoming).catch(() => null);
    if (request.bytes) await answer(request, response);
  });

  const proxy = (proxyOverTls ? https.createServer(tls) : http.createServer()).on("connect", (request, socket) => {
    const given = request.headers["proxy-authorization"];
    network.tunnels.push({ target: request.url, given });
    sockets.add(socket.on("error", () => undefined));
    const wanted = network.proxyLogin && `Basic ${Buffer.from(network.proxyLogin).toString("base64")}`;
    if (wanted && given !== wanted) return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    if (network.proxyAnswer) return network.proxyAnswer(socket);
    const upstream = net.connect(server.address().port, "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    sockets.add(upstream.on("error", () => socket.destroy()).on("close", () => socket.end()));
    return socket.on("close", () => upstream.destroy());
  });

  await Promise.all([server, proxy].map((each) => once(each.listen(0, "127.0.0.1"), "listening")));
  const proxy_url = `${proxyOverTls ? "https://localhost" : "http://127.0.0.1"}:${proxy.address().port}`;
  network.settings = { proxy_url, ca_file: ca };

  async function close() {
    for (const socket of sockets) socket.destroy();
    server.closeAllConnections();
    await Promise.all([server, proxy].map((each) => new Promise((resolve) => each.close(resolve))));
  }
  return network;
}

/** Answers by the first of `routes` that fits. Each is `[method, pattern of the path, answer]`. */
export function route(routes, request, response, otherwise) {
  for (const [method, pattern, answer] of routes) {
    const match = request.method === method && pattern.exec(decodeURIComponent(request.path));
    if (match) return answer(request, response, ...match.slice(1));
  }
  return otherwise();
}

export function bodyOf({ bytes, headers }) {
  const text = bytes.toString();
  return /json/.test(headers["content-type"]) ? JSON.parse(text) : Object.fromEntries(new URLSearchParams(text));
}
