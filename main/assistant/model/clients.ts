import type { LanguageModel, streamText } from "ai";
import type { Model } from "./settings.ts";

/** Anthropic wants a limit, and its SDK's own for a model that it does not know is too low for a long tool. */
const ANTHROPIC_OUTPUT_TOKENS = 16_000;

/** A model that is named by a string would be sent to the SDK's own gateway. */
type Client = { model: Exclude<LanguageModel, string> } & Pick<
  Parameters<typeof streamText>[0],
  "maxOutputTokens" | "providerOptions"
>;

/** Loads the one provider's SDK. Address and key are always given, or it would look in the environment. */
export async function clientFor({ provider, name, host, base_url, key, fetch }: Model): Promise<Client> {
  const options = { baseURL: base_url, apiKey: key ?? "", fetch: fetch as typeof globalThis.fetch };
  if (provider === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return { model: createAnthropic(options)(name), maxOutputTokens: ANTHROPIC_OUTPUT_TOKENS };
  }
  // Some of OpenAI's models have only its Responses API, and many gateways in front of it have only the older one.
  if (provider === "openai" && /(?:^|\.)api\.openai\.com$/.test(host)) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    return { model: createOpenAI(options).responses(name), providerOptions: { openai: { store: false } } };
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return { model: createOpenAICompatible({ ...options, name: "compatible" })(name) };
}
