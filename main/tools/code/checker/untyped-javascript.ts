import ts from "typescript";
import type { AddedProperties } from "./added-properties.ts";
import { NO_SUCH_PROPERTY, nodeOf, ownerOf } from "./diagnostics.ts";

const ARITHMETIC_OPERAND = [2362, 2363];
const WRONG_ARGUMENT_COUNT = 2554;
const UNKNOWN_PROPERTY_GIVEN = 2353;
const RESOLVED_WITHOUT_VALUE = 2794;
const NOT_IN_EMPTY_FALLBACK = [2493, 2525];

/**
 * Whether TypeScript objects only because nobody wrote a type. Tools are often plain JavaScript, and such
 * code must validate. Whatever involves `input`, the library or an annotation is still an error.
 */
export function isOnlyUntyped(diagnostic: ts.Diagnostic, checker: ts.TypeChecker, added: AddedProperties): boolean {
  const { code } = diagnostic;
  const node = nodeOf(diagnostic);
  if (!node) return false;

  // `const [, id] = pattern.exec(text) || []`
  if (NOT_IN_EMPTY_FALLBACK.includes(code)) return ts.isBindingElement(node) || ts.isBindingElement(node.parent);
  // `new Date(a) - new Date(b)`
  if (ARITHMETIC_OPERAND.includes(code) && checker.getTypeAtLocation(node).getSymbol()?.name === "Date") return true;
  // `function label(name, suffix) { … }`, called with one argument
  if (code === WRONG_ARGUMENT_COUNT) return omitsOnlyUntypedParameters(node, checker);
  // `new Promise((resolve) => resolve())`
  if (code === RESOLVED_WITHOUT_VALUE) return true;
  // `function page({ after } = {}) { … }`, called with `{ after: 3 }`
  if (code === UNKNOWN_PROPERTY_GIVEN) return fillsUntypedObject(node, checker);
  // `const params = {}; params.status = …`
  if (NO_SUCH_PROPERTY.includes(code) && mayHaveBeenAdded(node, checker, added)) return true;
  // `Object.values(data).map((item) => item.id)`, where TypeScript infers `unknown` from `any`
  return involvesInferredUnknown(node, node.getSourceFile(), checker);
}

function omitsOnlyUntypedParameters(node: ts.Node, checker: ts.TypeChecker): boolean {
  const call = ts.findAncestor(node, ts.isCallOrNewExpression);
  const omitted = call && checker.getResolvedSignature(call)?.declaration?.parameters.slice(call.arguments?.length);
  return (
    omitted !== undefined &&
    omitted.length > 0 &&
    omitted.every((parameter) => ts.isParameter(parameter) && !parameter.type)
  );
}

function fillsUntypedObject(node: ts.Node, checker: ts.TypeChecker): boolean {
  const literal = ts.findAncestor(node, ts.isObjectLiteralExpression);
  const expected = literal && checker.getContextualType(literal);
  return expected !== undefined && isObjectLiteralType(expected);
}

/** The type that TypeScript gives an object literal, or a destructuring pattern, which has no symbol. */
function isObjectLiteralType(type: ts.Type): boolean {
  const symbol = type.getSymbol();
  if (symbol) return Boolean(symbol.flags & ts.SymbolFlags.ObjectLiteral);
  return Boolean(type.flags & ts.TypeFlags.Object && (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Anonymous);
}

/** JavaScript adds properties to object literals, errors and `this` as it goes. */
function mayHaveBeenAdded(name: ts.Node, checker: ts.TypeChecker, added: AddedProperties): boolean {
  const owner = ownerOf(name);
  if (!owner) return false;
  const type = checker.getTypeAtLocation(owner);
  return (type.isUnion() ? type.types : [type]).some((member) => {
    const symbol = member.getSymbol();
    if (!symbol) return isObjectLiteralType(member);
    if (symbol.name.endsWith("Error")) return true;
    const isOwnClass =
      symbol.flags & ts.SymbolFlags.Class && symbol.valueDeclaration?.getSourceFile() === owner.getSourceFile();
    if (!isOwnClass && !isObjectLiteralType(member)) return false;
    // Another member of a union may be the one that has it.
    return type.isUnion() || added.mayInclude(name.getText(), symbol);
  });
}

function involvesInferredUnknown(node: ts.Node, file: ts.SourceFile, checker: ts.TypeChecker): boolean {
  const { parent } = node;
  const involved = [node];
  if (ts.isPropertyAccessExpression(parent)) involved.push(parent.expression);
  if (ts.isBindingElement(parent)) involved.push(parent.parent);
  if (ts.isPropertyAssignment(parent)) involved.push(parent.initializer);
  if (ts.isSpreadAssignment(node)) involved.push(node.expression);
  if (ts.isBinaryExpression(parent)) involved.push(parent.right);
  if (ts.isBinaryExpression(node)) involved.push(node.left, node.right);
  const isUnknown = (part: ts.Node): boolean =>
    /^unknown(?:\[\])?$/.test(checker.typeToString(checker.getTypeAtLocation(part)));
  return involved.some(isUnknown) && !declaresUnknown(file);
}

function declaresUnknown(node: ts.Node): boolean {
  return node.kind === ts.SyntaxKind.UnknownKeyword || ts.forEachChild(node, declaresUnknown) === true;
}
