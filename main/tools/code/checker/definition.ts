import ts from "typescript";
import { z } from "zod";
import { LIMITS } from "../../../support/limits.ts";
import { checkSchema, type SchemaFault } from "../../schema/check-schema.ts";
import type { Definition } from "../../tool.ts";
import type { Findings } from "./findings.ts";
import { keyOf, nodeAtPath, NotALiteral, readLiteral, unwrap } from "./literals.ts";

const DEFINE = "defineConnectionTool";
const SHAPE = `const tool = ${DEFINE}({ … })`;
const REQUIRED_FIELDS = ["name", "description", "inputSchema", "handler"];

const NAME_RULE = `The name must be 1–${LIMITS.toolNameLength} letters, digits, _ or -.`;
const anyObject = z.record(z.string(), z.unknown(), "A schema must be an object.");
const literalsSchema = z.object({
  name: z
    .string(NAME_RULE)
    .max(LIMITS.toolNameLength, NAME_RULE)
    .regex(/^[\w-]+$/, NAME_RULE),
  title: z.string("The title must be text.").optional(),
  description: z.string("The description must be text.").regex(/\S/, "Say what the tool does: agents choose by it."),
  inputSchema: anyObject,
  outputSchema: anyObject.optional(),
  readOnly: z.boolean("readOnly must be true or false.").default(false),
});
const FIELDS = [...Object.keys(literalsSchema.shape), "handler"];

/** Where each field of the definition is written. */
export type Fields = Map<string, ts.ObjectLiteralElementLike>;

/** Reads what an agent will see from the source, without running it. */
export function readDefinition(
  file: ts.SourceFile,
  findings: Findings,
): { definition: Definition; fields: Fields } | null {
  const call = findDefiningCall(file, findings);
  const fields = call && fieldsOf(call, findings);
  const literals = fields && readLiterals(fields, findings);
  if (!literals) return null;

  const report = (name: string, faults: SchemaFault[]): void => {
    const field = fields.get(name);
    for (const { path, message } of faults) if (field) findings.at(nodeAtPath(field, path), message);
  };
  const parsed = literalsSchema.safeParse(literals);
  for (const { path, message } of parsed.error?.issues ?? []) report(String(path[0]), [{ path: [], message }]);
  report("inputSchema", checkSchema(literals.inputSchema, "input"));
  if ("outputSchema" in literals) report("outputSchema", checkSchema(literals.outputSchema, "output"));
  return parsed.data ? { definition: parsed.data, fields } : null;
}

function findDefiningCall(file: ts.SourceFile, findings: Findings): ts.CallExpression | null {
  const declaration = file.statements
    .filter(ts.isVariableStatement)
    .filter(({ declarationList }) => (declarationList.flags & ts.NodeFlags.BlockScoped) === ts.NodeFlags.Const)
    .flatMap(({ declarationList }) => [...declarationList.declarations])
    .find(({ name }) => ts.isIdentifier(name) && name.text === "tool");
  const value = declaration?.initializer && unwrap(declaration.initializer);
  const call = value && ts.isCallExpression(value) && isDefine(value.expression) ? value : null;

  const reportOtherUses = (node: ts.Node): void => {
    if (isDefine(node) && node !== call?.expression) {
      findings.at(node, `A file has exactly one tool, written at its top level as ${SHAPE}.`);
    }
    ts.forEachChild(node, reportOtherUses);
  };
  reportOtherUses(file);
  if (!call && findings.isEmpty) findings.atSpan(0, 0, `No tool found. Write ${SHAPE} at the top level.`);
  return call;
}

function isDefine(node: ts.Node): boolean {
  return ts.isIdentifier(node) && node.text === DEFINE;
}

function fieldsOf(call: ts.CallExpression, findings: Findings): Fields | null {
  const argument = call.arguments[0] && unwrap(call.arguments[0]);
  if (!argument || !ts.isObjectLiteralExpression(argument)) {
    findings.at(call.expression, `Write the definition in place, as ${SHAPE}.`);
    return null;
  }
  const fields = new Map<string, ts.ObjectLiteralElementLike>();
  for (const property of argument.properties) {
    const key = keyOf(property);
    if (key !== undefined && FIELDS.includes(key)) fields.set(key, property);
    else findings.at(property.name ?? property, `A definition has only these fields: ${FIELDS.join(", ")}.`);
  }
  const missing = REQUIRED_FIELDS.filter((name) => !fields.has(name));
  if (missing.length === 0) return fields;
  findings.atSpan(argument.getStart(), argument.getStart() + 1, `Add ${missing.join(", ")} to the definition.`);
  return null;
}

function readLiterals(fields: Fields, findings: Findings): Record<string, unknown> | null {
  const literals: Record<string, unknown> = {};
  try {
    for (const [name, field] of fields) {
      if (name === "handler") continue;
      if (!ts.isPropertyAssignment(field)) throw new NotALiteral(field);
      literals[name] = readLiteral(field.initializer);
    }
    return literals;
  } catch (error) {
    if (!(error instanceof NotALiteral)) throw error;
    findings.at(error.node, error.message);
    return null;
  }
}
