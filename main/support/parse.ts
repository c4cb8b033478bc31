import type { z } from "zod";
import { Refusal } from "./refusal.ts";

export const NO_SUCH_FIELD = "There is no such field here.";

/** Parses a value, or refuses it with its first fault. `within` is the path of the value in a larger form. */
export function parseOrRefuse<T>(schema: z.ZodType<T>, value: unknown, within?: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw refusalFor(parsed.error, within);
}

export function refusalFor({ issues: [issue] }: z.ZodError, within?: string): Refusal {
  const isUnknownKey = issue?.code === "unrecognized_keys";
  const path = [within, ...(issue?.path ?? []), isUnknownKey ? issue.keys[0] : undefined];
  const field = path.filter((part) => part !== undefined).join(".");
  const message = isUnknownKey ? NO_SUCH_FIELD : (issue?.message ?? "Invalid input");
  return new Refusal("invalid", message, field === "" ? {} : { field });
}
