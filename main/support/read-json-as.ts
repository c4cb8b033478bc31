import type { z } from "zod";
import { nestsDeeperThan } from "./json.ts";
import { refusalFor } from "./parse.ts";
import { readTypedJson, type TypedJson } from "./typed-json.ts";

const MAX_LEVELS = 200;

type Read<T> = Pick<TypedJson, "positionOf"> &
  ({ value: T; fault?: undefined } | { value?: undefined; fault: NonNullable<TypedJson["fault"]> });

/** Reads typed JSON of a known shape. Its first fault names the field, and has its place in the text. */
export function readJsonAs<T>(schema: z.ZodType<T>, text: string): Read<T> {
  const { value, fault, positionOf } = readTypedJson(text);
  if (fault) return { fault, positionOf };
  if (nestsDeeperThan(value, MAX_LEVELS)) {
    return { fault: { ...positionOf([]), message: "This nests too deeply." }, positionOf };
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return { value: parsed.data, positionOf };
  const { message, details } = refusalFor(parsed.error);
  const place = positionOf(details.field?.split(".") ?? []);
  return { fault: { ...place, message: details.field ? `${details.field}: ${message}` : message }, positionOf };
}
