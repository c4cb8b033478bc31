import ts from "typescript";
import { type Rewrite, rewriteFor, type SchemaFix } from "../../../advice/advice.ts";
import { picksFields, wholeInput } from "../../../advice/arguments.ts";
import { adviseOnDefinition } from "../../../advice/definition.ts";
import { Reach } from "../../../advice/reach.ts";
import type { Definition } from "../../../tool.ts";
import type { Home, Problem } from "../../../tool-kind.ts";
import type { Fields } from "../definition.ts";
import { Findings } from "../findings.ts";
import { Tracer } from "../flow/tracer.ts";
import { calleeOf, returnsOf, Uses } from "../flow/uses.ts";
import { fieldsOf, literalOf, type Traced } from "../flow/values.ts";
import { keyOf, nodeAtPath, unwrap } from "../literals.ts";
import { Fixes } from "./fixes.ts";
import { adviseOnInput } from "./input-advice.ts";
import { TracedRequest } from "./request.ts";

interface Subject {
  file: ts.SourceFile;
  checker: ts.TypeChecker;
  fields: Fields;
  definition: Definition;
  home: Home | undefined;
}

const WHOLE_REPLY =
  "This gives the agent the whole reply, with every field that the API has or adds. Return only what it needs.";
const MAX_REQUESTS = 100;

/** Advice on a code tool whose definition is valid, and what the policy says of each of its paths. */
export function adviseOnSource(subject: Subject): { advice: Problem[]; paths: Problem[] } {
  const { file, fields, definition, home } = subject;
  const [advice, paths] = [new Findings(file), new Findings(file)];
  for (const {
    path: [name = "", ...path],
    message,
    fix,
  } of adviseOnDefinition(definition, home?.tool_prefix)) {
    const field = fields.get(name);
    if (field) advice.at(nodeAtPath(field, path), message, rewriteSchema(subject, fix));
  }
  try {
    adviseOnHandler(subject, advice, paths);
  } catch (error) {
    // Advice blocks nothing, not even code that nests too deeply to be followed.
    if (!(error instanceof RangeError)) throw error;
  }
  return { advice: advice.inOrder(), paths: paths.inOrder() };
}

function adviseOnHandler(subject: Subject, advice: Findings, paths: Findings): void {
  const { file, checker, fields, definition, home } = subject;
  const uses = new Uses(file, checker);
  const handler = functionIn(fields.get("handler"), uses);
  if (!handler) return;
  const tracer = new Tracer({ uses, handler, input: wholeInput(definition.inputSchema) });
  const tested = testedArguments(tracer);
  const reach = new Reach(home);
  for (const call of uses.calls.filter((each) => tracer.isRequest(each)).slice(0, MAX_REQUESTS)) {
    const request = new TracedRequest(call, tracer);
    const [path] = request.option("path");
    const refusal = request.refusalBy(reach);
    if (path && refusal) advice.at(path.node, `This request would always be refused: ${refusal}`);
    if (path && home) paths.at(path.node, describePaths(request.shapes, reach));
    adviseOnInput(request, {
      advice,
      fixes: new Fixes(tracer, checker),
      provider: home?.provider,
      isTested: ({ name }) => tested.has(name),
      rewrite: (fix) => rewriteSchema(subject, fix),
    });
  }
  for (const returned of returnsOf(handler)) {
    const whole = partsOf(tracer.trace(returned)).find((part) => isWholeReply(part, tracer));
    if (whole) advice.at(returned, WHOLE_REPLY);
  }
}

function functionIn(
  node: ts.Node | undefined,
  uses: Uses,
  seen = new Set<ts.Node>(),
): ts.FunctionLikeDeclaration | undefined {
  if (!node || seen.has(node)) return undefined;
  seen.add(node);
  if (ts.isFunctionLike(node)) return node as ts.FunctionLikeDeclaration;
  if (ts.isPropertyAssignment(node) || ts.isVariableDeclaration(node)) {
    return functionIn(node.initializer && unwrap(node.initializer), uses, seen);
  }
  return functionIn(uses.declarationOf(ts.isShorthandPropertyAssignment(node) ? node.name : node), uses, seen);
}

/** The names of the arguments in `/…/.test(x)`, `x.match(/…/)`, `list.includes(x)` and the like. */
function testedArguments({ program, trace }: Tracer): Set<string> {
  const subjects = program.uses.calls.flatMap((call) => {
    const { name, receiver } = calleeOf(call);
    const isInList = name === "includes" && receiver && trace(receiver).values.every(({ kind }) => kind === "list");
    if (isInList || /^(?:test|exec|has|hasOwn)$/.test(name)) return [...call.arguments];
    return name === "match" && receiver ? receiver : [];
  });
  const values = subjects.flatMap((subject) => trace(subject).values);
  return new Set(values.flatMap((value) => (value.kind === "argument" ? value.argument.name : [])));
}

function describePaths(shapes: string[], reach: Reach): string {
  return shapes.map((shape) => (shapes.length > 1 ? `${shape}: ` : "") + reach.describe(shape)).join("\n");
}

/** The value itself, and what stands directly in it. */
function partsOf(result: Traced): Traced[] {
  const inner = result.values.flatMap((value) => {
    if (value.kind === "list") return value.items;
    return value.kind === "object" ? [...value.spreads, ...value.fields.values()] : [];
  });
  return [result, ...inner];
}

/** Text has no fields to pick, and a reply whose fields were asked for by name is narrow already. */
function isWholeReply({ values }: Traced, tracer: Tracer): boolean {
  return values.some((value) => {
    if (value.kind !== "reply" && value.kind !== "data") return false;
    const request = new TracedRequest(value.request, tracer);
    const isJson = request.option("responseType").every((type) => literalOf(type.values[0]) === "json");
    return (
      isJson &&
      !request
        .option("params")
        .flatMap(fieldsOf)
        .some(([key]) => picksFields(key))
    );
  });
}

function rewriteSchema({ file, fields }: Subject, fix: SchemaFix | undefined): Rewrite | undefined {
  const schema = fields.get("inputSchema");
  if (!fix || !schema) return undefined;
  return rewriteFor(fix, file.text, (path) => {
    const { parent } = nodeAtPath(schema, path);
    const isFound = ts.isPropertyAssignment(parent) && keyOf(parent) === path.at(-1);
    return isFound ? { start: parent.getStart(), end: parent.end } : undefined;
  });
}
