import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { listIn, objectIn, textIn } from "../description.ts";
import { References } from "../references.ts";

/** One level of a source's schema, with its `$ref` and `allOf` merged in. What it holds is still as in the source. */
export interface FlatSchema {
  keywords: JsonObject;
  /** Without null. Empty if the schema does not say. */
  types: string[];
  isNullable: boolean;
  properties: Map<string, unknown>;
  required: Set<string>;
  /** Each `anyOf` or `oneOf`. */
  choices: Set<unknown[]>;
  /** Whether it has a `discriminator` and no choices, so that the schemas which extend it may stand in its place. */
  hasSubtypes?: boolean;
  /** Whether its parts have different patterns, of which `keywords` holds only the last. */
  hasSecondPattern?: boolean;
  /** Why a part of it is unknown. */
  gaps: Set<string>;
}

const TYPES = ["string", "integer", "number", "boolean", "object", "array"];
const LOWER_BOUNDS = ["minimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "maxLength", "maxItems", "maxProperties"];

/** Reads the schemas of OpenAPI 2.0, 3.0 and 3.1 alike, each only once however often it is used. */
export class SchemaReader {
  readonly #read = new WeakMap<object, FlatSchema>();

  constructor(readonly references = new References({})) {}

  /** The same schema always gives the same object, by which a cycle can be told. */
  read(schema: unknown): FlatSchema {
    if (!isJsonObject(schema)) return blank();
    const known = this.#read.get(schema);
    if (known) return known;
    // A schema that includes itself adds nothing by that.
    this.#read.set(schema, blank());
    const flat = this.#flatten(schema);
    this.#read.set(schema, flat);
    return flat;
  }

  #flatten(schema: JsonObject): FlatSchema {
    const { $ref, allOf, anyOf, oneOf, properties, required, type, ...keywords } = schema;
    const target = typeof $ref === "string" ? this.references.find($ref) : undefined;
    if (target !== undefined && Object.keys(schema).length === 1) return this.read(target);

    const stated = [type].flat().map((each) => textIn(each).toLowerCase());
    const fields = Object.entries(objectIn(properties));
    const own: FlatSchema = {
      keywords,
      types: TYPES.filter((known) => stated.includes(known)),
      isNullable: stated.includes("null") || keywords.nullable === true || keywords["x-nullable"] === true,
      properties: new Map(fields),
      required: new Set([
        ...listIn(required).map(textIn),
        // As draft 3 had it.
        ...fields.filter(([, field]) => objectIn(field).required === true).map(([name]) => name),
      ]),
      choices: new Set([anyOf, oneOf].map(listIn).filter((choice) => choice.length > 0)),
      gaps: new Set(typeof $ref === "string" && target === undefined ? [this.references.whyNotFound($ref)] : []),
    };
    const flat = blank();
    for (const part of [target, ...listIn(allOf)]) mergeInto(flat, this.read(part));
    mergeInto(flat, own);
    // A subtype takes in its parent through `allOf`, and adds to it.
    const onlyPart = target ?? (fields.length === 0 && listIn(allOf).length === 1 ? listIn(allOf)[0] : undefined);
    flat.hasSubtypes = flat.choices.size === 0 && ("discriminator" in keywords || this.read(onlyPart).hasSubtypes);
    if (flat.types.length === 0 && flat.properties.size > 0) flat.types = ["object"];
    if (flat.types.length === 0 && isJsonObject(flat.keywords.items)) flat.types = ["array"];
    return flat;
  }

  /** The properties that a request may hold. */
  writableProperties({ properties }: FlatSchema): [name: string, schema: unknown][] {
    return [...properties].filter(([, schema]) => schema !== false && this.read(schema).keywords.readOnly !== true);
  }
}

function blank(): FlatSchema {
  const [required, gaps] = [new Set<string>(), new Set<string>()];
  return { keywords: {}, types: [], isNullable: false, properties: new Map(), required, choices: new Set(), gaps };
}

function mergeInto(flat: FlatSchema, part: FlatSchema): void {
  const both = (before: unknown, schema: unknown): unknown =>
    before === undefined || before === schema ? schema : { allOf: [before, schema] };
  const earlier = flat.keywords;
  flat.keywords = { ...earlier, ...part.keywords };
  for (const name of [...LOWER_BOUNDS, ...UPPER_BOUNDS]) {
    const bounds = [earlier[name], part.keywords[name]].filter((bound) => typeof bound === "number");
    if (bounds.length > 1) flat.keywords[name] = (LOWER_BOUNDS.includes(name) ? Math.max : Math.min)(...bounds);
  }
  const shared = listIn(earlier.enum).filter((value) => listIn(part.keywords.enum).includes(value));
  if (shared.length > 0) flat.keywords.enum = shared;
  flat.hasSecondPattern ||=
    part.hasSecondPattern || (earlier.pattern ?? flat.keywords.pattern) !== flat.keywords.pattern;
  if (isJsonObject(part.keywords.items)) flat.keywords.items = both(earlier.items, part.keywords.items);
  if (part.types.length > 0) flat.types = part.types;
  flat.isNullable ||= part.isNullable;
  for (const [name, schema] of part.properties) flat.properties.set(name, both(flat.properties.get(name), schema));
  for (const name of part.required) flat.required.add(name);
  for (const choice of part.choices) flat.choices.add(choice);
  for (const gap of part.gaps) flat.gaps.add(gap);
}
