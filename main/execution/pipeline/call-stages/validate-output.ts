import { SANDBOX_LIMITS } from "../../../../sandbox/limits.ts";
import { formatBytes } from "../../../support/text.ts";
import { faultInValue } from "../../../tools/schema/check-value.ts";
import { outputSchemaOf } from "../../../tools/upstream/output-schema.ts";
import { createFailure } from "../../calls/outcome.ts";
import { ToolFailure } from "../../runtimes/runtime.ts";
import type { CallStage } from "../context.ts";

/** Checks the size of the result, and checks it against the output schema of the revision that ran. */
export const validateOutput: CallStage = async ({ tool }, next) => {
  const outcome = await next();
  if (outcome.error !== undefined) return outcome;
  const { json, result } = outcome;
  const { text, content, isError } = result;
  const byteCount = Math.max(
    Buffer.byteLength(content ? JSON.stringify(content) : text),
    json === text ? 0 : Buffer.byteLength(json ?? ""),
  );
  if (byteCount > SANDBOX_LIMITS.resultBytes) {
    const limit = formatBytes(SANDBOX_LIMITS.resultBytes);
    throw new ToolFailure(`The result is larger than ${limit}. Ask for fewer records or fields.`);
  }

  const outputSchema = outputSchemaOf(tool.definition);
  const structured: unknown = json !== undefined && (outputSchema ?? content) ? JSON.parse(json) : undefined;
  const validationError = outputSchema && faultInValue(outputSchema, structured);
  if (!validationError) return { ...outcome, result: { ...result, structured } };
  if (isError) {
    // Some clients validate even an error's structured content, and would discard the whole result.
    const blocks = content && json ? [...content, { type: "text", text: json } as const] : content;
    return { ...outcome, result: { ...result, content: blocks } };
  }
  const summary = `The result does not match the tool's output schema: ${validationError}.`;
  return { ...createFailure(new ToolFailure(`${summary}\nThe result was: ${json ?? text}`)), summary };
};
