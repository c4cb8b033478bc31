import { connectClient } from "../support/mcp-client.ts";
import { plainClient } from "../support/plain-client.ts";

const callerOn =
  (connect) =>
  async ({ mcpUrl, token }, tool, idPrefix = "INV") => {
    const client = await connect(mcpUrl, token);
    return { idPrefix, call: async (id) => (await client.call(tool, { id })).text, close: client.close };
  };

export const plainCaller = callerOn(plainClient);

/** Each makes a caller whose `call(id)` resolves to the result's text. */
export const CALLERS = {
  "plain HTTP, 2026": plainCaller,
  "SDK client, 2026": callerOn((url, token) => connectClient(url, token, "modern")),
  "SDK client, 2025": callerOn((url, token) => connectClient(url, token, "v1")),
};
