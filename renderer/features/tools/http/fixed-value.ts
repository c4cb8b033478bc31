import { pathOfInexactNumber } from "../../../../main/support/json.ts";
import { createIncompleteValue, getIncompleteText } from "./form-source.ts";

/** The administrator chooses it. It is never inferred from the text, so that 90210 stays a string. */
export type FixedValueType = "string" | "json";

export function parseFixedValue(text: string, type: FixedValueType): unknown {
  if (type === "string") return text;
  try {
    const value: unknown = JSON.parse(text);
    // A large number stays as it was typed, for Validate to report, and a quoted string keeps the type `json`.
    return typeof value === "string" || pathOfInexactNumber(value) ? createIncompleteValue(text) : value;
  } catch {
    return createIncompleteValue(text);
  }
}

export function formatFixedValue(value: unknown): { text: string; type: FixedValueType } {
  const incompleteText = getIncompleteText(value);
  if (incompleteText !== undefined) return { text: incompleteText, type: "json" };
  return typeof value === "string" ? { text: value, type: "string" } : { text: JSON.stringify(value), type: "json" };
}
