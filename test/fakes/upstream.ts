import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";

export const textResult = (text) => ({ content: [{ type: "text", text }] });

export function upstreamTool(name, answer = () => textResult(name), fields = {}) {
  return { name, description: `The tool ${name}.`, inputSchema: { type: "object" }, answer, ...fields };
}

/** A tool that returns `json` digit for digit, as a server in a language with 64-bit integers would. */
export function exactTool(name, fields) {
  const keepSource = (_key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);
  const answer = async ({ json, streamed }, { step }) => {
    if (streamed) await step(1, 2);
    return { ...textResult("ü"), structuredContent: JSON.parse(json, keepSource) };
  };
  return upstreamTool(name, answer, fields);
}

/** A server on the official SDK for `upstream.tools`, which a test may change. */
export function serverFor(upstream) {
  const server = new Server({ name: "Fake", version: "1" }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler("tools/list", ({ params }) => {
    const { tools, pageSize = Infinity, cursorAfter = String } = upstream;
    const from = Number(params?.cursor ?? 0);
    const page = tools.slice(from, from + pageSize).map(({ answer: _answer, ...listed }) => listed);
    return { tools: page, nextCursor: from + pageSize < tools.length ? cursorAfter(from + pageSize) : undefined };
  });
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    upstream.calls?.push(params);
    const { progressToken } = mcpReq._meta ?? {};
    const step = (progress, total) =>
      mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total } });
    return upstream.tools
      .find(({ name }) => name === params.name)
      .answer(params.arguments, { step, signal: mcpReq.signal });
  });
  return server;
}

/** Serves the tools over Streamable HTTP. `upstream.intercept` may answer a request first, by returning true. */
export async function startUpstream(tools, port = 0) {
  const upstream = { tools, calls: [], headers: [] };
  const handler = createMcpHandler(() => serverFor(upstream));
  const answer = toNodeHandler(handler);
  const server = createServer(async (request, response) => {
    upstream.headers.push(request.headers);
    if (!(await upstream.intercept?.(request, response))) await answer(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return Object.assign(upstream, {
    port: server.address().port,
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    announce: () => handler.notify.toolsChanged(),
    cutConnections: () => server.closeAllConnections(),
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  });
}

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const image = { type: "image", data: PNG, mimeType: "image/png" };
const resource = {
  type: "resource",
  resource: { uri: "test://resource", mimeType: "text/plain", text: "A resource." },
};

/** What the conformance suite calls. `changeList` must change what its client can list. */
export function conformanceTools(changeList) {
  const returning =
    (...content) =>
    () => ({ content });
  return [
    ...["test_simple_text", "test_logging_tool", "test_streaming_elicitation"].map((name) => upstreamTool(name)),
    upstreamTool("test_image_content", returning(image)),
    upstreamTool(
      "test_audio_content",
      returning({ type: "audio", data: btoa("RIFF\0\0\0\0WAVE"), mimeType: "audio/wav" }),
    ),
    upstreamTool("test_embedded_resource", returning(resource)),
    upstreamTool("test_multiple_content_types", returning({ type: "text", text: "Several:" }, image, resource)),
    upstreamTool("test_error_handling", () => ({ ...textResult("It failed."), isError: true })),
    upstreamTool("test_tool_with_progress", async (_, { step }) => {
      for (const progress of [0, 50, 100]) await step(progress, 100).then(() => sleep(50));
      return textResult("Done.");
    }),
    upstreamTool("test_trigger_tool_change", () => textResult(`${changeList()}`)),
    upstreamTool("comes_and_goes"),
  ];
}
