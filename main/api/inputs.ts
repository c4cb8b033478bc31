import { isAbsolute, normalize } from "node:path";
import { z } from "zod";
import { expandPath } from "../support/file-paths.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { tidySource } from "../tools/authoring.ts";

export const toolSource = z.string().transform(tidySource);

/** A path as people paste it: in quotes from Windows, or starting with ~. */
export const pastedPath = z
  .string()
  .transform(expandPath)
  .refine(isAbsolute, "Give the whole path.")
  .transform((path) => normalize(path));

export const byId = z.object({ id: z.string() });

/** A change carries the version that it started from. */
export const byIdAndVersion = byId.extend({ version: z.int() });

/** Takes a value, or the JSON that someone typed for it. Blank text is no value. */
export function typedJson<Schema extends z.ZodType>(schema: Schema): z.ZodPreprocess<Schema> {
  return z.preprocess((given, context) => {
    if (typeof given !== "string") return given;
    if (given.trim() === "") return undefined;
    const { value, fault } = readTypedJson(given);
    if (fault) context.addIssue(`Line ${fault.line}: ${fault.message}`);
    return value;
  }, schema);
}
