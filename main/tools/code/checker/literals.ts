import ts from "typescript";

export class NotALiteral extends Error {
  constructor(readonly node: ts.Node) {
    super("Write this value out in full: the definition is read without running the code.");
  }
}

/** Looks through parentheses, `as const` and `satisfies`, which change no value. */
export function unwrap(node: ts.Expression): ts.Expression {
  const isWrapper = ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isSatisfiesExpression(node);
  return isWrapper ? unwrap(node.expression) : node;
}

export function keyOf({ name }: ts.ObjectLiteralElementLike): string | undefined {
  const isPlain = name && (ts.isIdentifier(name) || ts.isStringLiteral(name) || ts.isNumericLiteral(name));
  return isPlain ? name.text : undefined;
}

/** The value of a literal, without running anything. Throws `NotALiteral` at the first part that is not one. */
export function readLiteral(expression: ts.Expression): unknown {
  const node = unwrap(expression);
  if (ts.isStringLiteralLike(node)) return node.text;
  if (node.kind === ts.SyntaxKind.TrueKeyword) return true;
  if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
  if (node.kind === ts.SyntaxKind.NullKeyword) return null;
  if (ts.isNumericLiteral(node) && Number.isFinite(Number(node.text))) return Number(node.text);
  if (ts.isArrayLiteralExpression(node)) return node.elements.map(readLiteral);
  if (ts.isObjectLiteralExpression(node)) return Object.fromEntries(node.properties.map(readEntry));
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken) {
    const operand = readLiteral(node.operand);
    if (typeof operand === "number") return -operand;
  }
  // Long descriptions are often written as "one line " + "and the next".
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
    const [left, right] = [readLiteral(node.left), readLiteral(node.right)];
    if (typeof left === "string" && typeof right === "string") return left + right;
  }
  throw new NotALiteral(node);
}

function readEntry(property: ts.ObjectLiteralElementLike): [string, unknown] {
  const key = keyOf(property);
  if (key === undefined || !ts.isPropertyAssignment(property)) throw new NotALiteral(property);
  return [key, readLiteral(property.initializer)];
}

/** The key at the end of `path`, or the nearest one on the way there that the source has. */
export function nodeAtPath(property: ts.ObjectLiteralElementLike, path: string[]): ts.Node {
  let place: ts.Node = property.name ?? property;
  let value = ts.isPropertyAssignment(property) ? unwrap(property.initializer) : undefined;
  for (const key of path) {
    if (value && ts.isArrayLiteralExpression(value)) {
      const element: ts.Expression | undefined = value.elements[Number(key)];
      value = element && unwrap(element);
      place = value ?? place;
    } else if (value && ts.isObjectLiteralExpression(value)) {
      const child = value.properties.find((candidate) => keyOf(candidate) === key);
      value = child && ts.isPropertyAssignment(child) ? unwrap(child.initializer) : undefined;
      place = child?.name ?? place;
    }
  }
  return place;
}
