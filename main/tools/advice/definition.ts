import type { JsonObject } from "../../support/json.ts";
import { snakeCase } from "../../support/text.ts";
import { adviseOnPortability } from "../portability.ts";
import type { Definition } from "../tool.ts";
import type { Advice } from "./advice.ts";
import { type Argument, choicesOf, isIdName, itemOf, listedFieldsOf, roomFor, wholeInput } from "./arguments.ts";
import { admitsAnyCount, admitsEndlessText, hasType } from "./guards.ts";

/** A name is generic if it has one of these words, and besides them only fillers. */
const GENERIC_WORD =
  /^(?:api|https?|rest|request|call|query|exec|execute|invoke|fetch|proxy|endpoint|tool|graphql|so?ql)$/;
const FILLER =
  /^(?:get|post|put|patch|delete|send|do|make|run|any|raw|generic|custom|data|url|salesforce|hubspot|oracle|zendesk)$/;

const PROSE = /(?:note|text|body|comment|description|message|content|summary|html|markdown)s?$/i;
const SUGGESTED_LENGTH = { prose: 5000, other: 255 };
const MAX_NAMED = 3;

/**
 * What can be said from the definition alone. Each path starts with one of its fields.
 * `inPath` names the arguments that become one segment of a path, which the limit on a URL bounds.
 */
export function adviseOnDefinition(definition: Definition, prefix = "", inPath: string[] = []): Advice[] {
  return [
    ...adviseOnPortability(definition, prefix),
    ...adviseOnName(definition.name),
    ...adviseOnLengths(definition.inputSchema, inPath),
    ...adviseOnIds(definition.inputSchema),
  ];
}

function adviseOnName(name: string): Advice[] {
  const words = snakeCase(name).split("_");
  const telling = words.filter((word) => !FILLER.test(word));
  if (telling.length === 0 || !telling.every((word) => GENERIC_WORD.test(word))) return [];
  const message = `"${name}" tells neither an agent nor an approver what it does. Name one action, such as add_invoice_note.`;
  return [{ path: ["name"], message }];
}

/** One line for the whole tool, since an imported schema can have hundreds of strings. */
function adviseOnLengths(inputSchema: JsonObject, inPath: string[]): Advice[] {
  const endless = partsOf(wholeInput(inputSchema)).filter(
    ({ name, schema }) => !inPath.includes(name) && admitsEndlessText(schema),
  );
  const [first] = endless;
  if (!first) return [];
  const additions = endless.map(({ name, schema, path }) => ({
    path,
    keyword: "maxLength",
    value: roomFor(SUGGESTED_LENGTH[PROSE.test(name) ? "prose" : "other"], [
      schema.minLength,
      typeof schema.default === "string" ? schema.default.length : 0,
    ]),
  }));
  return [
    {
      path: ["inputSchema", ...first.path],
      message: `${subjectOf(endless, "has", "have")} no maxLength, so an agent can send text of any length.`,
      fix: {
        title: additions.length === 1 ? `Add maxLength: ${additions[0]?.value}` : "Add maxLength to each",
        additions,
      },
    },
  ];
}

/** There is no fix, since only the author knows whether the API takes a string in a body. */
function adviseOnIds(inputSchema: JsonObject): Advice[] {
  const parts = partsOf(wholeInput(inputSchema));
  const alsoText = new Set(parts.flatMap(({ name, schema }) => (hasType(schema, "string") ? name : [])));
  const ids = parts.filter(({ name, schema }) => isIdName(name) && admitsAnyCount(schema) && !alsoText.has(name));
  const [first] = ids;
  if (!first) return [];
  const message =
    `${subjectOf(ids, "is a number", "are numbers")}, so an id beyond 2^53 is refused. ` +
    "Type ids as strings, or add a maximum where the API needs a number.";
  return [{ path: ["inputSchema", ...first.path], message }];
}

function subjectOf(all: Argument[], singular: string, plural: string): string {
  const names = [...new Set(all.map(({ name }) => name))];
  const named = names.slice(0, MAX_NAMED).map((name) => `"${name}"`);
  if (names.length > MAX_NAMED) named.push(`${names.length - MAX_NAMED} more`);
  return `${new Intl.ListFormat("en-GB").format(named)} ${names.length === 1 ? singular : plural}`;
}

function partsOf(argument: Argument): Argument[] {
  const fields = listedFieldsOf(argument);
  const children = hasType(argument.schema, "array") ? [...fields, itemOf(argument)] : fields;
  return [argument, ...[...children, ...choicesOf(argument)].flatMap(partsOf)];
}
