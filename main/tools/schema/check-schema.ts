import type { Ajv } from "ajv";
import { isJsonObject, type JsonObject, nestsDeeperThan } from "../../support/json.ts";
import { LIMITS } from "../../support/limits.ts";
import { messageOf } from "../../support/refusal.ts";
import { formatBytes } from "../../support/text.ts";
import { ajvFor, compilePattern, compileSchema, type Dialect, dialectOf } from "./compile.ts";
import { pointerToPath } from "./check-value.ts";
import { walkSchema } from "./walk.ts";

/** A fault in a schema, and the keys that lead to it. */
export interface SchemaFault {
  path: string[];
  message: string;
}

/** An open input may allow fields that it does not list. */
type Role = "input" | "open input" | "output";

/** Checks a schema that an administrator wrote, before ajv is trusted with it. */
export function checkSchema(schema: unknown, role: Role): SchemaFault[] {
  const whole = (message: string): SchemaFault[] => [{ path: [], message }];
  if (!isJsonObject(schema)) return whole('A schema must be an object, such as { type: "object", properties: {} }.');
  if (isTooDeep(schema)) {
    return whole(`The schema, or a value in it, nests more than ${LIMITS.schemaLevels} levels deep. Flatten it.`);
  }
  if (Buffer.byteLength(JSON.stringify(schema)) > LIMITS.schemaBytes) {
    return whole(`The schema is larger than ${formatBytes(LIMITS.schemaBytes)}. Shorten it.`);
  }
  const dialect = dialectOf(schema);
  if (!dialect) return [{ path: ["$schema"], message: "Use JSON Schema 2020-12 or draft-07, or leave $schema out." }];

  const grammar = grammarOf(dialect, schema);
  const { $schema: _label, ...unlabelled } = schema;
  if (grammar.validateSchema(unlabelled) !== true) {
    const { instancePath = "", message, params } = grammar.errors?.[0] ?? {};
    const allowed = Array.isArray(params?.allowedValues) ? `: ${params.allowedValues.join(", ")}` : "";
    const path = pointerToPath(instancePath);
    return [{ path, message: `"${path.at(-1)}" ${message}${allowed}.` }];
  }
  const isInput = role.endsWith("input");
  const faults = [...(isInput ? inputRootFaults(schema, role) : []), ...keywordFaults(schema, grammar)];
  if (faults.length > 0) return faults;
  try {
    // Running it once finds a $ref that leads round in a circle.
    compileSchema(schema, { fillDefaults: isInput })({});
    return [];
  } catch (error) {
    return whole(`The schema cannot be used: ${messageOf(error).replace(/^strict mode: /, "")}.`);
  }
}

/** Whether schemas stand more than the limit deep in one another, or a value such as a default nests deeper than that. */
export function isTooDeep(schema: JsonObject): boolean {
  const { schemaLevels } = LIMITS;
  // A schema takes up to two levels of JSON, and the last may hold a value. This bounds the walk, too.
  if (nestsDeeperThan(schema, 3 * schemaLevels)) return true;
  let isOver = false;
  walkSchema(schema, (node, _pointer, level) => {
    const values = [node.default, node.const, ...[node.enum, node.examples].flat()];
    isOver ||= level > schemaLevels || values.some((value) => nestsDeeperThan(value, schemaLevels));
  });
  return isOver;
}

const grammars = new Map<Dialect, Ajv>();

export function grammarOf(dialect: Dialect, schema: JsonObject): Ajv {
  const grammar = grammars.get(dialect) ?? ajvFor(schema, { logger: false });
  grammars.set(dialect, grammar);
  return grammar;
}

function inputRootFaults(schema: JsonObject, role: Role): SchemaFault[] {
  const faults = ["anyOf", "oneOf", "allOf"]
    .filter((keyword) => keyword in schema)
    .map((keyword) => ({
      path: [keyword],
      message: `Some clients drop every tool when one has ${keyword} at its root. Move it under a property.`,
    }));
  if (schema.type !== "object") faults.push({ path: ["type"], message: 'The input schema needs type: "object".' });
  if (role === "input" && schema.additionalProperties !== false) {
    faults.push({
      path: ["additionalProperties"],
      message: "The input schema needs additionalProperties: false, so that an agent can send only what it lists.",
    });
  }
  return faults;
}

function keywordFaults(schema: JsonObject, grammar: Ajv): SchemaFault[] {
  const faults: SchemaFault[] = [];
  walkSchema(schema, (node, pointer) => {
    for (const [keyword, value] of Object.entries(node)) {
      const message = keywordFault(keyword, value, grammar);
      if (message) faults.push({ path: [...pointerToPath(pointer), keyword], message });
    }
  });
  return faults;
}

function keywordFault(keyword: string, value: unknown, grammar: Ajv): string | undefined {
  // ajv's check would return a promise, which passes for success.
  if (keyword === "$async") return "$async is not allowed. Remove it.";
  if (keyword === "$dynamicRef" || keyword === "$recursiveRef") return `Use $ref in place of ${keyword}.`;
  if (!Object.hasOwn(grammar.RULES.keywords, keyword)) {
    const meant = Object.keys(grammar.RULES.keywords).find((known) =>
      known.toLowerCase().startsWith(keyword.toLowerCase()),
    );
    return `"${keyword}" is not a JSON Schema keyword, so it would check nothing. ${meant ? `Did you mean "${meant}"?` : "Remove it."}`;
  }
  if (keyword === "$ref" && !String(value).startsWith("#"))
    return 'A $ref must point inside this schema, as in "#/$defs/name".';
  if (keyword === "pattern") return patternFault(String(value));
  if (keyword === "patternProperties" && isJsonObject(value)) return Object.keys(value).map(patternFault).find(Boolean);
  return undefined;
}

export function patternFault(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    const remedy =
      error instanceof SyntaxError
        ? "Escape only the characters that need it."
        : "Patterns run in linear time, so write it without lookarounds, backreferences or counts above 1000.";
    return `${messageOf(error)}. ${remedy}`;
  }
}
