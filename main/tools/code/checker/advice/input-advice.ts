import type ts from "typescript";
import type { Advice, Rewrite, SchemaFix } from "../../../advice/advice.ts";
import { adviseOnBody, adviseOnPageSize, type Argument, isPageSize } from "../../../advice/arguments.ts";
import { admitsAnyField, admitsAnyOf } from "../../../advice/guards.ts";
import { adviseOnQuery, type Language, languageOf } from "../../../advice/queries.ts";
import type { Findings } from "../findings.ts";
import { fieldsOf, fixedTextOf, type Piece, textsOf, type Traced, type Value } from "../flow/values.ts";
import type { Fixes } from "./fixes.ts";
import type { TracedRequest } from "./request.ts";

export interface Adviser {
  advice: Findings;
  fixes: Fixes;
  provider: string | undefined;
  /** Whether the handler itself tests the argument, against a pattern or a list. */
  isTested: (argument: Argument) => boolean;
  rewrite: (fix: SchemaFix | undefined) => Rewrite | undefined;
}

const MAX_BODY_LEVELS = 3;

/** Advice on what an agent's input can make of one request. */
export function adviseOnInput(request: TracedRequest, adviser: Adviser): void {
  const { advice, isTested } = adviser;
  const open = argumentsIn(request.options).find(({ argument }) => admitsAnyField(argument.schema));
  if (open) {
    const remedy = "Write the method and the path here, and take only values from the input.";
    return advice.at(open.node, `"${open.argument.name}" lets an agent choose the whole request. ${remedy}`);
  }
  for (const { node, argument } of request.option("method").flatMap(argumentsIn)) {
    if (isTested(argument) || !admitsAnyOf(argument.schema, " ")) continue;
    advice.at(node, `"${argument.name}" lets an agent choose any method. Write the method here, or give it an enum.`);
  }
  for (const pieces of request.option("path").flatMap(textsOf)) adviseOnPath(pieces, adviser);

  const [path = ""] = request.shapes;
  const bodies = request.option("data");
  for (const body of bodies.flatMap(withWrapped)) {
    for (const { node, argument } of argumentsIn(body)) report(node, adviseOnBody(argument), adviser);
  }
  for (const field of request.option("params").flatMap(fieldsOf)) adviseOnField(field, path, true, adviser);
  for (const field of bodies.flatMap(fieldsOf)) adviseOnField(field, path, /search|query/i.test(path), adviser);
}

function report(node: ts.Node, found: Advice[], { advice, rewrite }: Adviser): void {
  for (const { message, fix } of found) advice.at(node, message, rewrite(fix));
}

/** The arguments that the expression is, or that are spread into it. */
function argumentsIn(traced: Traced): { node: ts.Node; argument: Argument }[] {
  const spreads = traced.values.flatMap((value) => (value.kind === "object" ? value.spreads : []));
  return [traced, ...spreads].flatMap(({ node, values }) =>
    values.flatMap((value) => (value.kind === "argument" ? { node, argument: value.argument } : [])),
  );
}

/** Many APIs wrap a record in one key, as in `{ ticket: … }`. What that holds is the body in all but name. */
function withWrapped(body: Traced): Traced[] {
  const layers = [body];
  for (const {
    values: [value],
  } of layers) {
    const [only, second] = value?.kind === "object" ? value.fields.values() : [];
    const isRecord = only?.values.every((each) => each.kind !== "argument" || "type" in each.argument.schema);
    if (only && isRecord && !second && layers.length < MAX_BODY_LEVELS) layers.push(only);
  }
  return layers;
}

function adviseOnPath(pieces: Piece[], { advice, fixes, isTested }: Adviser): void {
  for (const [index, piece] of pieces.entries()) {
    if (typeof piece === "string" || piece.value.kind !== "argument") continue;
    const { argument } = piece.value;
    if (isTested(argument) || !admitsAnyOf(argument.schema, "/")) continue;
    if (pieces.slice(0, index).every((earlier) => earlier === "")) {
      const remedy = "Write the path here, and take only values from the input.";
      advice.at(piece.node, `"${argument.name}" lets an agent choose the path. ${remedy}`);
    } else {
      const message = `"${argument.name}" goes into the path unencoded, so a "/" in it reaches another endpoint. Use encodeURIComponent.`;
      advice.at(piece.node, message, fixes.encode(piece.node));
    }
  }
}

function adviseOnField([key, field]: [string, Traced], path: string, isListing: boolean, adviser: Adviser): void {
  for (const value of field.values) {
    const pieces = value.kind === "text" || value.kind === "built" ? value.pieces : [{ node: field.node, value }];
    const language = languageOf({ provider: adviser.provider, path, key, text: fixedTextOf(pieces) });
    for (const [index, piece] of pieces.entries()) {
      if (typeof piece === "string") continue;
      // `encodeURIComponent` leaves single quotes as they are.
      const before = fixedTextOf(pieces.slice(0, index));
      const isExposed = piece.value.kind === "argument" || (piece.value.kind === "encoded" && before.endsWith("'"));
      const argument = isExposed && "argument" in piece.value ? piece.value.argument : undefined;
      if (!argument || adviser.isTested(argument)) continue;
      if ((isListing && isPageSize(key)) || (language && /\bLIMIT\s+$/i.test(before))) {
        report(piece.node, adviseOnPageSize(argument), adviser);
      }
      const risk = language && value.kind !== "built" && adviseOnQuery(argument, language, before);
      if (risk)
        adviser.advice.at(piece.node, `${risk} ${remedyFor(language, before)}`, builderFix(value, language, adviser));
    }
  }
}

function remedyFor({ builder }: Language, before: string): string {
  if (before === "" && builder !== "zendeskSearch") return "Write the query here, and take only values from the input.";
  return builder
    ? `Build it with ${builder}\`…\`.`
    : "Give it an enum or a strict pattern, or send it apart from the query.";
}

function builderFix(query: Value, { builder }: Language, { fixes }: Adviser): Rewrite | undefined {
  return builder && query.kind === "text" ? fixes.useBuilder(query.node, builder) : undefined;
}
