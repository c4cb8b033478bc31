import ts from "typescript";

const ASSIGNMENTS = [
  ts.SyntaxKind.EqualsToken,
  ts.SyntaxKind.QuestionQuestionEqualsToken,
  ts.SyntaxKind.BarBarEqualsToken,
];
/** A generic type can unfold without end. */
const MAX_PARTS = 500;
const ADDS_ANY_PROPERTY = /^(?:assign|defineProperty|defineProperties|setPrototypeOf|Reflect|Proxy)$/;

/**
 * Tells whether an object that a tool makes may have a property that its type lacks. In doubt, it may.
 * A maker is the symbol of an object literal or a class.
 */
export class AddedProperties {
  readonly #names = new Set<string>();
  readonly #expressions: ts.Expression[] = [];
  readonly #makersByType = new Map<ts.Type, Set<ts.Symbol>>();
  #hasComputedNames = false;
  #replaced?: Set<ts.Symbol>;

  constructor(
    file: ts.SourceFile,
    private readonly checker: ts.TypeChecker,
  ) {
    const visit = (node: ts.Node): void => {
      this.#record(node);
      ts.forEachChild(node, visit);
    };
    visit(file);
  }

  mayInclude(name: string, maker: ts.Symbol): boolean {
    if (this.#hasComputedNames || this.#names.has(name) || !isFullyKnown(maker)) return true;
    this.#replaced ??= new Set(this.#expressions.flatMap((expression) => [...this.#replacedAt(expression)]));
    return this.#replaced.has(maker);
  }

  #record(node: ts.Node): void {
    // A literal's parts are judged one by one.
    if (ts.isExpression(node) && !ts.isArrayLiteralExpression(node) && !namesEveryProperty(node))
      this.#expressions.push(node);

    if (ts.isStringLiteralLike(node)) this.#names.add(node.text);
    else if (ts.isIdentifier(node)) {
      const { parent, text } = node;
      const isAccess = ts.isPropertyAccessExpression(parent) && parent.name === node;
      if (isAccess ? isAssigned(parent) : isMember(parent) && parent.name === node) this.#names.add(text);
      this.#hasComputedNames ||= ADDS_ANY_PROPERTY.test(text);
    } else if (ts.isElementAccessExpression(node) && isAssigned(node)) {
      this.#hasComputedNames ||= !ts.isLiteralExpression(node.argumentExpression);
    }
  }

  /** As in `let best = { total: 0 }; best = row`, after which the type no longer tells what the value has. */
  #replacedAt(expression: ts.Expression): Set<ts.Symbol> {
    const type = (): ts.Type => this.checker.getTypeAtLocation(expression);
    const isFilledByPatternOrLoop = !ts.isBinaryExpression(expression.parent) && isAssigned(expression);
    if (isFilledByPatternOrLoop) return this.#makersIn(type());
    const expected = this.checker.getContextualType(expression);
    if (!expected) return new Set();
    const given = this.#makersIn(type());
    // An untyped helper can put anything into a list or an object that it is handed.
    if (expected.flags & ts.TypeFlags.Any) return given.difference(new Set([type().getSymbol()]));
    return this.#makersIn(expected).difference(given);
  }

  #makersIn(whole: ts.Type): Set<ts.Symbol> {
    const known = this.#makersByType.get(whole);
    if (known) return known;
    const types = new Set([whole]);
    // The loop also visits what it adds.
    for (const type of types) {
      if (types.size > MAX_PARTS) break;
      for (const part of this.#partsOf(type)) types.add(part);
    }
    const makers = new Set(types.values().flatMap((type) => (isMade(type) ? [type.symbol] : [])));
    this.#makersByType.set(whole, makers);
    return makers;
  }

  #partsOf(type: ts.Type): readonly ts.Type[] {
    if (type.isUnionOrIntersection()) return type.types;
    if (isMade(type)) return type.getProperties().map((property) => this.checker.getTypeOfSymbol(property));
    const isGeneric =
      type.flags & ts.TypeFlags.Object && (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference;
    if (isGeneric) return this.checker.getTypeArguments(type as ts.TypeReference);
    return type.getCallSignatures().map((signature) => signature.getReturnType());
  }
}

function isMade(type: ts.Type): boolean {
  return Boolean((type.getSymbol()?.flags ?? 0) & (ts.SymbolFlags.ObjectLiteral | ts.SymbolFlags.Class));
}

function isMember(node: ts.Node): node is ts.NamedDeclaration {
  return (
    ts.isObjectLiteralElement(node) ||
    ts.isClassElement(node) ||
    ts.isTypeElement(node) ||
    ts.isParameterPropertyDeclaration(node, node.parent)
  );
}

/** A spread or a computed key brings more than the literal's type shows. */
function namesEveryProperty(node: ts.Node): node is ts.ObjectLiteralExpression {
  return (
    ts.isObjectLiteralExpression(node) && node.properties.every(({ name }) => name && !ts.isComputedPropertyName(name))
  );
}

/** A default or a fallback is not, since it lends its type to other values. */
function isFullyKnown({ valueDeclaration: node }: ts.Symbol): boolean {
  if (!node || !namesEveryProperty(node)) return node !== undefined && ts.isClassLike(node);
  const isPlaceholder = node.properties.length === 0 && !ts.isVariableDeclaration(node.parent);
  return !isPlaceholder && !ts.findAncestor(node, offersAChoice);
}

function offersAChoice(node: ts.Node): boolean {
  const operator = ts.isBinaryExpression(node) && node.operatorToken.kind;
  return (
    ts.isParameter(node) ||
    ts.isBindingElement(node) ||
    ts.isConditionalExpression(node) ||
    operator === ts.SyntaxKind.BarBarToken ||
    operator === ts.SyntaxKind.QuestionQuestionToken
  );
}

/** `+=` and `++` do not count, since they need a value to be there. */
function isAssigned(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return parent.left === node && ASSIGNMENTS.includes(parent.operatorToken.kind);
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  const mayBePattern =
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isObjectLiteralElement(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isParenthesizedExpression(parent);
  return mayBePattern && isAssigned(parent);
}
