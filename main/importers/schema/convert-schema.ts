import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { isIdName } from "../../tools/advice/arguments.ts";
import { listIn, objectIn, textIn } from "../description.ts";
import { isPortableName } from "../naming.ts";
import { holdsSecret, prose } from "../prose.ts";
import type { FlatSchema, SchemaReader } from "./schema-reader.ts";
import { isExact, isOfType, runnablePattern, valueRulesOf } from "./value-rules.ts";

/** How much of a schema is kept. */
export interface Detail {
  levels: number;
  /** Of an argument's own description, and of those within it. */
  descriptionBytes: [own: number, inner: number];
  allowedValues: number;
}

/** Where a schema stands. */
export interface Spot {
  /** Starts with the argument's name. */
  path: string[];
  /** Whether the value is sent as text, as it is outside JSON. */
  isText: boolean;
  isInPath?: boolean;
  description?: string;
}

/** More than could ever fit in a tool's schema. */
const MAX_NODES = 6000;
const MAX_EXAMPLE_LENGTH = 60;

/** Turns a source's schemas into self-contained JSON Schema that accepts whatever they accept in a request. */
export class SchemaConverter {
  /** For each kind of loss, the fields that it concerns. */
  readonly #losses = new Map<string, Set<string>>();
  readonly #gaps = new Set<string>();
  readonly #ancestors: FlatSchema[] = [];
  #nodes = 0;

  constructor(
    private readonly reader: SchemaReader,
    private readonly detail: Detail,
  ) {}

  /** If so, it gave up part of the way, and what it returned is of no use. */
  get isOverrun(): boolean {
    return this.#nodes > MAX_NODES;
  }

  get notes(): string[] {
    const losses = Array.from(this.#losses, ([loss, fields]) => {
      const more = fields.size > 3 ? ` and ${fields.size - 3} more` : "";
      return `${loss}: ${[...fields].slice(0, 3).join(", ")}${more}.`;
    });
    return [...this.#gaps, ...losses];
  }

  convert(schema: unknown, spot: Spot): JsonObject {
    this.#nodes += 1;
    if (this.isOverrun) return {};
    const flat = this.reader.read(schema);
    for (const gap of flat.gaps) this.#gaps.add(`${gap} Any value is accepted there.`);
    const hasNull =
      flat.isNullable && (flat.types.length > 0 ? !spot.isText : flat.choices.size === 0 && isNull(schema));
    const types = [...flat.types, ...(hasNull ? ["null"] : [])];
    const head = { type: types.length > 1 ? types : types[0], description: this.#describe(flat, spot) };
    if (isTextId(flat, spot)) return { ...head, type: "string", pattern: "^-?[0-9]+$" };

    const rules = valueRulesOf({ ...flat, isNullable: hasNull }, this.detail.allowedValues, (rule) =>
      this.#lose(`The ${rule} is not checked`, spot),
    );
    const own = { ...head, ...rules, examples: rules.enum ? undefined : this.#examplesOf(flat, spot) };
    const isCycle = this.#ancestors.includes(flat);
    const isTooDeep = this.#ancestors.length >= this.detail.levels;
    if (isCycle || isTooDeep) {
      if (isCycle) this.#lose("A cycle in the schema is cut short", spot);
      else if (flat.properties.size + flat.choices.size > 0 || flat.keywords.items || flat.keywords.prefixItems)
        this.#lose("To fit the limits on a schema, the contents are not described", spot);
      return { ...own, items: flat.types.includes("array") ? {} : undefined };
    }
    this.#ancestors.push(flat);
    const inner = { ...this.#objectPart(flat, spot), ...this.#arrayPart(flat, spot), ...this.#choicePart(flat, spot) };
    this.#ancestors.pop();
    return { ...own, ...inner };
  }

  #objectPart(flat: FlatSchema, { path, isText }: Spot): JsonObject {
    if (flat.types.length > 0 && !flat.types.includes("object")) return {};
    const child = (name: string, schema: unknown): JsonObject =>
      this.convert(schema, { path: [...path, name], isText });
    if (flat.hasSubtypes) this.#lose("The fields that its subtypes add are not described", { path });
    const writable = new Map(this.reader.writableProperties(flat));
    const properties: [string, JsonObject][] = [];
    const patterned: [string | undefined, JsonObject][] = [];
    for (const [name, schema] of writable) {
      if (isPortableName(name)) properties.push([name, child(name, schema)]);
      // Some clients hide a tool that has such a property, and only a whole argument can be renamed.
      else patterned.push([`^${name.replaceAll(/[$()*+./?[\\\]^{|}]/g, "\\$&")}$`, child(name, schema)]);
    }
    for (const [pattern, schema] of Object.entries(objectIn(flat.keywords.patternProperties))) {
      patterned.push([runnablePattern(pattern), child("*", schema)]);
    }
    const runnable = patterned.filter(([pattern]) => pattern !== undefined);
    if (runnable.length < patterned.length) this.#lose("The unsupported pattern is not checked", { path });
    const required = [...flat.required].filter((name) => writable.has(name) || !flat.properties.has(name));
    const others = runnable.length < patterned.length ? undefined : flat.keywords.additionalProperties;
    return {
      properties: properties.length > 0 ? Object.fromEntries(properties) : undefined,
      patternProperties: runnable.length > 0 ? Object.fromEntries(runnable) : undefined,
      required: required.length > 0 ? required : undefined,
      // Closed beside a choice, it would refuse the fields that the choices add.
      additionalProperties: isJsonObject(others)
        ? child("*", others)
        : others === false && flat.choices.size + flat.gaps.size === 0
          ? false
          : undefined,
    };
  }

  #arrayPart({ types, keywords: { items, prefixItems } }: FlatSchema, spot: Spot): JsonObject {
    if (!types.includes("array")) return {};
    const item = (schema: unknown): JsonObject => this.convert(schema, { ...spot, description: undefined });
    const tuple = listIn(prefixItems ?? items);
    return { prefixItems: tuple.length > 0 ? tuple.map(item) : undefined, items: item(items) };
  }

  /** `oneOf` becomes `anyOf`, since real documents' branches overlap, and more so once they are loosened. */
  #choicePart({ choices, isNullable, types }: FlatSchema, spot: Spot): JsonObject {
    const orNull = isNullable && !spot.isText ? [{ type: "null" }] : [];
    const all = Array.from(choices, (branches) => ({
      anyOf: [
        ...branches.map((branch) => this.convert(branch, { ...spot, description: undefined })),
        ...(types.length === 0 || branches.some((branch) => this.reader.read(branch).types.length > 0) ? orNull : []),
      ],
    }));
    return all.length > 1 ? { allOf: all } : (all[0] ?? {});
  }

  /** A default is only told, never filled in: an update would else overwrite fields that the agent did not name. */
  #describe({ keywords }: FlatSchema, { path, description }: Spot): string | undefined {
    const maxBytes = this.detail.descriptionBytes[this.#ancestors.length === 0 ? 0 : 1];
    const usual = maxBytes > 0 && isShowable(keywords.default, path) ? JSON.stringify(keywords.default) : "";
    const text = [
      keywords.deprecated === true && maxBytes > 0 ? "Deprecated." : "",
      prose(description || textIn(keywords.description), maxBytes),
      usual && `Default: ${usual}.`,
    ]
      .filter(Boolean)
      .join(" ");
    return text === "" || holdsSecret(text) ? undefined : text;
  }

  #examplesOf({ keywords, types }: FlatSchema, { path }: Spot): unknown[] | undefined {
    const example = keywords.example ?? listIn(keywords.examples)[0];
    const isWanted = this.detail.descriptionBytes[1] > 0 && typeof example !== "boolean";
    return isWanted && isOfType(example, types) && isShowable(example, path) ? [example] : undefined;
  }

  #lose(loss: string, { path }: Pick<Spot, "path">): void {
    this.#losses.set(loss, (this.#losses.get(loss) ?? new Set<string>()).add(path.join(".")));
  }
}

function isNull(schema: unknown): boolean {
  return [objectIn(schema).type].flat().includes("null");
}

function isShowable(value: unknown, path: string[]): boolean {
  const text = textIn(value);
  return (
    isExact(value) && text !== "" && text.length <= MAX_EXAMPLE_LENGTH && !path.some((name) => holdsSecret(text, name))
  );
}

/** A long id would lose digits as a number, and outside JSON the wire cannot tell the difference. */
function isTextId({ types, keywords }: FlatSchema, { path, isText, isInPath }: Spot): boolean {
  if (!isText || types.join() !== "integer" || keywords.enum || keywords.format === "int32") return false;
  return isIdName(path.at(-1) ?? "") || (isInPath === true && keywords.format === "int64");
}
