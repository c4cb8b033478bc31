import { setTimeout as sleep } from "node:timers/promises";
import { type AssistantContent, dynamicTool, jsonSchema, type ModelMessage, streamText } from "ai";
import { Masker } from "../../egress/masking.ts";
import { logUnexpectedError } from "../../platform/logger.ts";
import type { JsonObject } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { Refusal } from "../../support/refusal.ts";
import { clip } from "../../support/text.ts";
import { clientFor } from "./clients.ts";
import { describeEnding, describeFailure, retryDelayFor } from "./failures.ts";
import type { Model } from "./settings.ts";

/** Long, since a local server may first have to load the model, and a reasoning one is silent while it thinks. */
const SILENCE_MINUTES = 5;
const MAX_TEXT_LENGTH = LIMITS.sourceBytes;
const KEPT_PARTS = ["text", "reasoning", "tool-call"];

export interface Question {
  instructions: string;
  messages: ModelMessage[];
  /** Offered to the model. None is run here. */
  tools?: { name: string; description: string; inputSchema: JsonObject }[];
}

export type ReplyEvent = { type: "text"; text: string } | { type: "busy"; seconds: number };

export interface Reply {
  text: string;
  /** `input` is whatever the model wrote, and need not be an object. */
  toolCalls: { toolCallId: string; toolName: string; input: unknown }[];
  /** What to send back as the model's turn. */
  content: Exclude<AssistantContent, string>;
}

/**
 * Streams one reply, and ends with the whole of it. One that is refused, cut off or failed throws a `Refusal` instead,
 * so that no part of it is acted on. This module is slow to load, so import it when it is needed.
 */
export async function* askModel(
  model: Model,
  question: Question,
  signal: AbortSignal,
): AsyncGenerator<ReplyEvent | ({ type: "reply" } & Reply)> {
  const masker = new Masker(model.key ? [model.key] : []);
  for (let attempt = 1; ; attempt += 1) {
    let hasBegun = false;
    try {
      for await (const event of askOnce(model, question, signal)) {
        hasBegun = true;
        yield { ...event, text: masker.mask(event.text) };
      }
      return;
    } catch (error) {
      signal.throwIfAborted();
      // The SDK's errors describe the model's response, and can quote it.
      if (error instanceof Error && !error.name.startsWith("AI_")) logUnexpectedError("A model request failed.", error);
      const delay = hasBegun ? null : retryDelayFor(error, attempt);
      const message = error instanceof Refusal ? error.message : describeFailure(error, model.host);
      if (delay === null) throw new Refusal("unavailable", clip(masker.mask(message), LIMITS.errorMessageBytes));
      yield { type: "busy", seconds: Math.ceil(delay / 1000) };
      await sleep(delay, undefined, { signal });
    }
  }
}

async function* askOnce(
  model: Model,
  { instructions, messages, tools = [] }: Question,
  cancelled: AbortSignal,
): AsyncGenerator<{ type: "text"; text: string } | ({ type: "reply" } & Reply)> {
  const client = await clientFor(model);
  const ended = new AbortController();
  const signal = AbortSignal.any([cancelled, ended.signal]);
  const silent = new Refusal("unavailable", `${model.host} has sent nothing for ${SILENCE_MINUTES} minutes.`);
  const silence = setTimeout(() => ended.abort(silent), SILENCE_MINUTES * 60_000);
  try {
    signal.throwIfAborted();
    const result = streamText({
      ...client,
      instructions,
      messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, inputSchema }) => [
          name,
          dynamicTool({ description, inputSchema: jsonSchema(inputSchema) }),
        ]),
      ),
      abortSignal: signal,
      maxRetries: 0,
      telemetry: { isEnabled: false },
      // The SDK would otherwise fetch any file that a reply names, from any host.
      experimental_download: (files) => Promise.resolve(files.map(() => null)),
      onWarning: () => undefined,
      // Errors come through the stream. By default they are also printed, with the request in them.
      onError: () => undefined,
    });
    let text = "";
    const toolCalls: Reply["toolCalls"] = [];
    for await (const part of result.stream) {
      silence.refresh();
      if (part.type === "error") throw part.error;
      if (part.type === "tool-call") toolCalls.push(part);
      if (part.type !== "text-delta") continue;
      text += part.text;
      if (text.length > MAX_TEXT_LENGTH) throw new Refusal("invalid", "The model's reply did not come to an end.");
      yield { type: "text", text: part.text };
    }
    signal.throwIfAborted();
    const fault = describeEnding(await result.finishReason, await result.rawFinishReason, model.host);
    if (fault) throw new Refusal("unavailable", fault);
    const content = (await result.responseMessages)
      .flatMap((message) => (message.role === "assistant" && Array.isArray(message.content) ? message.content : []))
      .filter(({ type }) => KEPT_PARTS.includes(type));
    yield { type: "reply", text, toolCalls, content };
  } catch (error) {
    throw ended.signal.aborted ? silent : error;
  } finally {
    clearTimeout(silence);
    ended.abort();
  }
}
