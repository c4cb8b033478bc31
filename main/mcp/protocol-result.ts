import type { CallToolResult } from "@modelcontextprotocol/server";
import type { CallResult } from "../execution/calls/outcome.ts";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { faultInValue } from "../tools/schema/check-value.ts";

/**
 * Codex shows only `structuredContent` if there is any, so what was sent goes there too. Other clients discard a result
 * whose `structuredContent` fails the output schema: that of the revision that ran, or `listedSchema`, the current one.
 */
export function toProtocolResult(result: CallResult, listedSchema?: JsonObject): CallToolResult {
  const { isError, text, note, structured, delivery } = result;
  const texts = note === undefined ? [text] : [text, note];
  const content = result.content ?? texts.map((part) => ({ type: "text", text: part }) as const);
  if (!delivery || (!isError && structured === undefined)) {
    return { content, ...(isError && { isError }), ...(structured !== undefined && { structuredContent: structured }) };
  }

  const structuredContent = isError
    ? { error: texts.join("\n"), writes: delivery }
    : isJsonObject(structured) && { ...structured, toolboothWarning: note };
  const isValid = [result.outputSchema, listedSchema].every(
    (schema) => !schema || !faultInValue(schema, structuredContent),
  );
  if (structuredContent && isValid) return { content, ...(isError && { isError }), structuredContent };
  // Only an error may come with no `structuredContent`, and every client then shows the text.
  return { content, isError: true };
}
