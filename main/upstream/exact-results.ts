// The SDK reads every message with JSON.parse, which rounds large integers. These rewrite a message before it does.
import { createParser, type EventSourceParser } from "eventsource-parser";
import { mayHoldLargeInteger, parseJsonReply } from "../egress/reply.ts";
import { isJsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";

/** For a reply over HTTP, whether JSON or a stream of events. */
export async function exactResponse(response: Response): Promise<Response> {
  const { ok, body, status, headers } = response;
  if (!ok || !body) return response;
  const isStream = /^text\/event-stream/i.test(headers.get("content-type") ?? "");
  const exact = isStream
    ? body.pipeThrough(new TextDecoderStream()).pipeThrough(exactEvents()).pipeThrough(new TextEncoderStream())
    : exactMessage(await response.text());
  return new Response(exact, { status, headers });
}

/** For a command's output, which has a message on each line. */
export async function* exactLines(output: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of output) {
    const [first = "", ...others] = chunk.split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? "";
    if (lines.length > 0) yield `${lines.map(exactMessage).join("\n")}\n`;
    // The SDK ends the session over a line this long, once it has seen it.
    if (unfinished.length > LIMITS.upstreamMessageBytes) {
      yield unfinished;
      unfinished = "";
    }
  }
}

function exactEvents(): TransformStream<string, string> {
  let parser: EventSourceParser;
  return new TransformStream({
    start(controller): void {
      const send = (fields: [string, string | number | undefined][]): void => {
        const lines = fields.flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value}\n`));
        controller.enqueue(`${lines.join("")}\n`);
      };
      parser = createParser({
        onRetry: (delayMs) => send([["retry", delayMs]]),
        onEvent: ({ id, event, data }) =>
          send([
            ["id", id],
            ["event", event],
            ["data", exactMessage(data).replaceAll("\n", "\ndata: ")],
          ]),
      });
    },
    transform: (text): void => parser.feed(text),
  });
}

/** Only a result's data changes: elsewhere, as in a schema's `maximum`, a number must stay one. */
function exactMessage(json: string): string {
  if (!mayHoldLargeInteger(json)) return json;
  try {
    const message: unknown = JSON.parse(json);
    if (!isJsonObject(message) || !isJsonObject(message.result) || !("structuredContent" in message.result))
      return json;
    const { structuredContent } = (parseJsonReply(json, null) as { result: typeof message.result }).result;
    return JSON.stringify({ ...message, result: { ...message.result, structuredContent } });
  } catch {
    // What to make of text that is no message is for the SDK to decide.
    return json;
  }
}
