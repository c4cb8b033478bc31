import { json, startFakeApi } from "../fakes/api.ts";

/** Speaks the Anthropic Messages format. It calls `toolName` once, and then repeats the result. */
export async function startScriptedModel(toolName, input) {
  const results = [];
  const server = await startFakeApi((request, response) => {
    if (new URL(request.url, server.url).pathname !== "/v1/messages") return json(response, {}, 404);
    const { model, messages, tools = [] } = JSON.parse(request.body);
    const result = messages
      .flatMap(({ content }) => content)
      .find(({ tool_use_id }) => tool_use_id === `toolu_${toolName}`);
    if (result) results.push(result);
    // Claude Code offers an MCP tool only once the model has searched for it.
    const calls = [
      [toolName, input],
      ["ToolSearch", { query: `select:${toolName}` }],
    ];
    const wasCalled = (name) => request.body.includes(`"toolu_${name}"`);
    const call = !result && calls.find(([name]) => !wasCalled(name) && tools.some((tool) => tool.name === name));
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${call[0]}`, name: call[0], input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call[1]) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: JSON.stringify(result?.content ?? messages.at(-1)) },
        ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const events = {
      message_start: {
        message: { id: `msg_${server.requests.length}`, type: "message", role: "assistant", model, content: [], usage },
      },
      content_block_start: { index: 0, content_block: block },
      content_block_delta: { index: 0, delta },
      content_block_stop: { index: 0 },
      message_delta: { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      message_stop: {},
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const [type, event] of Object.entries(events))
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...event })}\n\n`);
    response.end();
  });
  return { ...server, results };
}
