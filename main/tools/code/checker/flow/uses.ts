import ts from "typescript";
import { unwrap } from "../literals.ts";

/** A statement that changes a variable: `x = …`, `x += …`, `x.key = …` or `x.push(…)`. */
export type Write = { node: ts.Expression; value: ts.Expression } & (
  { kind: "assign" | "append" | "push" } | { kind: "field"; key: string }
);

/** Where each name in a file is called and changed. */
export class Uses {
  readonly calls: ts.CallExpression[] = [];
  readonly #callsByCallee = new Map<ts.Node, ts.CallExpression[]>();
  readonly #writes = new Map<ts.Node, Write[]>();

  constructor(
    file: ts.SourceFile,
    private readonly checker: ts.TypeChecker,
  ) {
    const visit = (node: ts.Node): void => {
      if (ts.isCallExpression(node)) this.#noteCall(node);
      else if (ts.isBinaryExpression(node)) this.#noteAssignment(node);
      ts.forEachChild(node, visit);
    };
    visit(file);
  }

  /** Undefined for anything but a name that the tool itself declares. */
  declarationOf(node: ts.Node): ts.Declaration | undefined {
    if (!ts.isIdentifier(node)) return undefined;
    const symbol = ts.isShorthandPropertyAssignment(node.parent)
      ? this.checker.getShorthandAssignmentValueSymbol(node.parent)
      : this.checker.getSymbolAtLocation(node);
    const declaration = symbol?.valueDeclaration;
    return declaration?.getSourceFile() === node.getSourceFile() ? declaration : undefined;
  }

  callsOf(helper: ts.Node): ts.CallExpression[] {
    return this.#callsByCallee.get(ts.isVariableDeclaration(helper.parent) ? helper.parent : helper) ?? [];
  }

  writesTo(declaration: ts.Node): Write[] {
    return this.#writes.get(declaration) ?? [];
  }

  #noteCall(node: ts.CallExpression): void {
    this.calls.push(node);
    const callee = unwrap(node.expression);
    this.#add(this.#callsByCallee, callee, node);
    if (!ts.isPropertyAccessExpression(callee) || callee.name.text !== "push") return;
    for (const value of node.arguments) this.#add(this.#writes, callee.expression, { kind: "push", node, value });
  }

  #noteAssignment(node: ts.BinaryExpression): void {
    const { left, operatorToken, right: value } = node;
    if (operatorToken.kind < ts.SyntaxKind.FirstAssignment || operatorToken.kind > ts.SyntaxKind.LastAssignment) return;
    const kind = operatorToken.kind === ts.SyntaxKind.PlusEqualsToken ? "append" : "assign";
    if (!ts.isPropertyAccessExpression(left) && !ts.isElementAccessExpression(left)) {
      return this.#add(this.#writes, left, { kind, node, value });
    }
    const key = keyIn(left);
    if (key !== undefined) this.#add(this.#writes, left.expression, { kind: "field", key, node, value });
  }

  #add<T>(index: Map<ts.Node, T[]>, name: ts.Node, entry: T): void {
    const declaration = this.declarationOf(name);
    if (!declaration) return;
    const entries = index.get(declaration);
    if (entries) entries.push(entry);
    else index.set(declaration, [entry]);
  }
}

export function keyIn(access: ts.PropertyAccessExpression | ts.ElementAccessExpression): string | undefined {
  if (ts.isPropertyAccessExpression(access)) return access.name.text;
  return ts.isLiteralExpression(access.argumentExpression) ? access.argumentExpression.text : undefined;
}

/** The expressions that a function returns. */
export function returnsOf({ body }: ts.FunctionLikeDeclaration): ts.Expression[] {
  if (!body || !ts.isBlock(body)) return body ? [body] : [];
  const returned: ts.Expression[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isReturnStatement(node) && node.expression) returned.push(node.expression);
    else if (!ts.isFunctionLike(node)) ts.forEachChild(node, visit);
  };
  visit(body);
  return returned;
}

/** The method that a call names, and what it is called on. A plain function has no receiver. */
export function calleeOf(call: ts.CallExpression): { name: string; receiver?: ts.Expression } {
  const callee = unwrap(call.expression);
  if (ts.isPropertyAccessExpression(callee)) return { name: callee.name.text, receiver: callee.expression };
  return { name: ts.isIdentifier(callee) ? callee.text : "" };
}
