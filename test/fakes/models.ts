import { json, startFakeApi } from "./api.ts";

export const MODEL_KEY = "model-key-4d8c1f/72+Xy";

/**
 * Stands in for a model's server, in the three streaming formats: Anthropic's Messages, and OpenAI's Chat Completions
 * and Responses. Each request takes the next of `script`, and the last one repeats. A step is text, or an object:
 *
 * - `text`, and `calls` as `[name, arguments]`;
 * - `ending`: "refusal", "length", "error" (as an event), "cut" (the socket breaks), "early" (the stream ends before
 *   its last events) or "never";
 * - or else `status`, with `message` and `headers`.
 */
export function scriptedModel(...script) {
  const model = { script, requests: [], openStreams: 0, answer };
  function answer({ url, headers, body }, response) {
    const path = url.replace(/^.*\/v1\//, "");
    const request = { path, headers, text: body, body: JSON.parse(body) };
    model.requests.push(request);
    const next = model.script.length > 1 ? model.script.shift() : model.script[0];
    const step = { text: "", calls: [], ...(typeof next === "string" ? { text: next } : next) };
    const format = FORMATS[path];
    const fail = (status, message) =>
      json(response, { type: "error", error: { type: "api_error", message } }, status, step.headers);
    if (!format) return fail(404, "No such path");
    if (step.status) return fail(step.status, step.message);
    const unanswered = unansweredCallIn(request.text);
    if (unanswered) return fail(400, `The call ${unanswered} has no result`);

    const calls = step.calls.map(([name, input], index) => ({
      id: `call_${model.requests.length}_${index}`,
      name,
      json: typeof input === "string" ? input : JSON.stringify(input),
    }));
    const { opening, closing, error } = format(piecesOf(step.text), calls, step.ending);
    const sse = (events) =>
      events
        .map(
          (event) =>
            `${event.type ? `event: ${event.type}\n` : ""}data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`,
        )
        .join("");
    model.openStreams += 1;
    response.on("close", () => (model.openStreams -= 1)).writeHead(200, { "content-type": "text/event-stream" });
    return response.write(sse(opening), () => {
      if (step.ending === "cut") response.destroy();
      else if (step.ending === "error") response.end(sse([error(step.message)]));
      else if (step.ending !== "never") response.end(step.ending === "early" ? "" : sse(closing));
    });
  }
  return model;
}

export async function startFakeModel(...script) {
  const model = scriptedModel(...script);
  const { url, close } = await startFakeApi(model.answer);
  return Object.assign(model, { url: `${url}/v1`, host: new URL(url).host, close });
}

export const fenced = (language, source) => `Here is the tool.\n\n\`\`\`${language}\n${source}\n\`\`\`\n`;

const piecesOf = (text) => text.match(/[^]{1,24}/gu) ?? [];

/** Every provider refuses a conversation in which a call is not followed by its result. */
function unansweredCallIn(text) {
  const ids = text.match(/"call_\d+_\d+"/g) ?? [];
  return ids.find((id) => ids.indexOf(id) === ids.lastIndexOf(id));
}

const FORMATS = {
  messages(pieces, calls, ending) {
    const blocks = [
      ...(pieces.length > 0
        ? [[{ type: "text", text: "" }, pieces.map((text) => ({ type: "text_delta", text }))]]
        : []),
      ...calls.map(({ id, name, json: input }) => [
        { type: "tool_use", id, name, input: {} },
        piecesOf(input).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      ]),
    ];
    const message = { id: "msg_1", type: "message", role: "assistant", model: "scripted", content: [] };
    const stop_reason =
      { refusal: "refusal", length: "max_tokens" }[ending] ?? (calls.length > 0 ? "tool_use" : "end_turn");
    return {
      opening: [
        { type: "message_start", message: { ...message, usage: { input_tokens: 1, output_tokens: 1 } } },
        { type: "ping" },
        ...blocks.flatMap(([content_block, deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
      ],
      closing: [
        { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 1 } },
        { type: "message_stop" },
      ],
      error: (text) => ({ type: "error", error: { type: "overloaded_error", message: text } }),
    };
  },

  "chat/completions"(pieces, calls, ending) {
    const chunk = (delta, finish_reason = null) => ({
      id: "chatcmpl-1",
      object: "chat.completion.chunk",
      created: 1,
      model: "scripted",
      choices: [{ index: 0, delta, finish_reason }],
    });
    return {
      opening: [
        chunk({ role: "assistant", content: "" }),
        ...pieces.map((text) => chunk(ending === "refusal" ? { refusal: text } : { content: text })),
        ...calls.flatMap(({ id, name, json: input }, index) => [
          chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
          ...piecesOf(input).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
        ]),
      ],
      closing: [chunk({}, ending === "length" ? "length" : calls.length > 0 ? "tool_calls" : "stop"), "[DONE]"],
      error: (message) => ({ error: { type: "server_error", message } }),
    };
  },

  responses(pieces, calls, ending) {
    const isRefusal = ending === "refusal";
    const whole = pieces.join("");
    const message = { type: "message", id: "msg_1", role: "assistant" };
    const part = isRefusal
      ? { type: "refusal", refusal: whole }
      : { type: "output_text", text: whole, annotations: [] };
    const items = [
      ...(pieces.length > 0
        ? [
            [
              { ...message, content: [] },
              isRefusal ? "refusal" : "output_text",
              pieces,
              { ...message, content: [part] },
            ],
          ]
        : []),
      ...calls.map(({ id, name, json: input }, index) => {
        const call = { type: "function_call", id: `fc_${index}`, call_id: id, name };
        return [{ ...call, arguments: "" }, "function_call_arguments", piecesOf(input), { ...call, arguments: input }];
      }),
    ];
    const response = { id: "resp_1", created_at: 1, model: "scripted", usage: { input_tokens: 1, output_tokens: 1 } };
    const incomplete = { ...response, incomplete_details: { reason: "max_output_tokens" } };
    return {
      opening: [
        { type: "response.created", response },
        ...items.flatMap(([item, kind, deltas, done], output_index) => [
          { type: "response.output_item.added", output_index, item },
          ...deltas.map((delta) => ({
            type: `response.${kind}.delta`,
            item_id: item.id,
            output_index,
            content_index: 0,
            delta,
          })),
          { type: "response.output_item.done", output_index, item: { ...done, status: "completed" } },
        ]),
      ],
      closing: [
        ending === "length"
          ? { type: "response.incomplete", response: incomplete }
          : { type: "response.completed", response },
      ],
      error: (text) => ({ type: "error", sequence_number: 9, code: "server_error", message: text, param: null }),
    };
  },
};
