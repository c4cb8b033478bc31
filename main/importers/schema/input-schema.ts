import type { JsonObject } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { formatBytes } from "../../support/text.ts";
import { type Input, leaveOut, type Request } from "../description.ts";
import { IMPORT_LIMITS } from "../limits.ts";
import { type Detail, SchemaConverter } from "./convert-schema.ts";
import type { SchemaReader } from "./schema-reader.ts";

/** One with several choices takes two of a schema's levels, and the root and `variables` take a few. */
const MAX_LEVELS = 12;
/** Leaves room for fixed values and the root. */
const MAX_BYTES = LIMITS.schemaBytes - 2048;

const whole = (own: number, inner: number): Detail => ({
  levels: MAX_LEVELS,
  descriptionBytes: [own, inner],
  allowedValues: Infinity,
});

/** The first that fits is used. Words are given up to spare an agent's context, but rules only to meet the limit. */
const LADDER: [Detail, maxBytes: number][] = [
  [whole(400, 200), IMPORT_LIMITS.comfortableSchemaBytes],
  [whole(200, 80), IMPORT_LIMITS.comfortableSchemaBytes],
  [whole(200, 0), MAX_BYTES],
  ...[MAX_LEVELS, 8, 6, 4, 3, 2, 1, 0].map((levels): [Detail, number] => [
    { levels, descriptionBytes: [120, 0], allowedValues: 100 },
    MAX_BYTES,
  ]),
  [{ levels: 0, descriptionBytes: [0, 0], allowedValues: 0 }, MAX_BYTES],
];

export interface Argument extends Input {
  /** What the agent calls it. */
  argument: string;
}

/** The schema of each argument, in as much detail as fits. */
export function schemasFor(
  all: Argument[],
  { bodyType }: Request,
  reader: SchemaReader,
): { schemas: JsonObject[]; notes: string[] } {
  for (const [rung, [detail, maxBytes]] of LADDER.entries()) {
    const converter = new SchemaConverter(reader, detail);
    const schemas = all.map(({ argument, schema, description, in: place, style }) => {
      const isJson = style === "json" || place === "variable" || (place.endsWith("body") && bodyType === "json");
      return converter.convert(schema, { path: [argument], description, isText: !isJson, isInPath: place === "path" });
    });
    if (converter.isOverrun) continue;
    // A name stands in `properties`, and may in `required`.
    const json = JSON.stringify([schemas, all.map(({ argument, fallback }) => [argument, argument, fallback])]);
    if (Buffer.byteLength(json) > maxBytes) continue;
    const shortened = rung > 0 ? ["Descriptions were shortened or left out, to keep the schema small."] : [];
    return { schemas: (JSON.parse(json) as [JsonObject[]])[0], notes: [...converter.notes, ...shortened] };
  }
  return leaveOut(`Its arguments alone make a schema larger than ${formatBytes(LIMITS.schemaBytes)}.`);
}
