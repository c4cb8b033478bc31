import ts from "typescript";
import type { Argument } from "../../../advice/arguments.ts";
import { keyOf, unwrap } from "../literals.ts";
import { encoded, resultOfLibraryCall } from "./library.ts";
import { calleeOf, keyIn, returnsOf, type Uses } from "./uses.ts";
import {
  atMost,
  concatenate,
  fieldsOf,
  itemsOf,
  memberOf,
  sizeOf,
  type Traced,
  UNKNOWN,
  type Value,
} from "./values.ts";
import { valuesOfVariable } from "./variables.ts";

const MAX_CALL_DEPTH = 6;
/** A source can be written so that following it never ends. Honest ones take a few thousand. */
const MAX_STEPS = 200_000;
const EITHER_SIDE = [ts.SyntaxKind.BarBarToken, ts.SyntaxKind.QuestionQuestionToken];

interface Program {
  uses: Uses;
  handler: ts.FunctionLikeDeclaration;
  input: Argument;
}

/**
 * Works out what an expression may be, without running anything. Whatever it cannot follow is unknown, and draws
 * no advice. Each call of a helper gets a tracer of its own, which knows that call's arguments.
 */
export class Tracer {
  readonly #known = new Map<ts.Node, Value[]>();

  constructor(
    readonly program: Program,
    readonly boundArguments = new Map<ts.Node, Value[][]>(),
    private readonly depth = 0,
    private readonly budget = { steps: MAX_STEPS },
  ) {}

  readonly trace = (node: ts.Expression): Traced => {
    if (this.budget.steps < 0) return { node, values: [UNKNOWN] };
    let values = this.#known.get(node);
    if (!values) {
      // An expression that depends on itself finds this.
      this.#known.set(node, [UNKNOWN]);
      const found = this.#evaluate(unwrap(node));
      values = found.length > 0 ? atMost(found) : [UNKNOWN];
      this.#known.set(node, values);
    }
    for (const value of values) this.budget.steps -= sizeOf(value);
    return { node, values };
  };

  readonly apply = (callback: ts.Expression, argument: Value[]): Value[] =>
    callback.getText() === "encodeURIComponent" ? encoded(argument) : this.#call(callback, [argument]);

  isRequest(call: ts.CallExpression): boolean {
    const isHelper = (): boolean => this.trace(call.expression).values.some(({ kind }) => kind === "function");
    return calleeOf(call).name === "request" && call.arguments.length === 1 && !isHelper();
  }

  #evaluate(node: ts.Expression): Value[] {
    const { trace } = this;
    if (ts.isStringLiteralLike(node)) return concatenate(node, [node.text]);
    if (ts.isTemplateExpression(node)) return this.#template(node);
    if (ts.isIdentifier(node)) return valuesOfVariable(node, this);
    if (ts.isAwaitExpression(node) || ts.isNonNullExpression(node)) return trace(node.expression).values;
    if (ts.isConditionalExpression(node)) return [...trace(node.whenTrue).values, ...trace(node.whenFalse).values];
    if (ts.isArrowFunction(node) || ts.isFunctionExpression(node)) return [{ kind: "function", node }];
    if (ts.isObjectLiteralExpression(node)) return [this.#object(node)];
    if (ts.isArrayLiteralExpression(node)) return [{ kind: "list", items: node.elements.map(trace) }];
    if (ts.isSpreadElement(node)) return trace(node.expression).values.flatMap(itemsOf);
    if (ts.isBinaryExpression(node)) return this.#binary(node);
    if (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node)) {
      return trace(node.expression).values.flatMap((value) => memberOf(value, keyIn(node)));
    }
    if (ts.isTaggedTemplateExpression(node)) {
      return trace(node.template).values.map((text) => (text.kind === "text" ? { ...text, kind: "built" } : UNKNOWN));
    }
    if (!ts.isCallExpression(node)) return [];
    if (this.isRequest(node)) return [{ kind: "reply", request: node }];
    if (!trace(node.expression).values.some(({ kind }) => kind === "function")) return resultOfLibraryCall(node, this);
    return this.#call(
      node.expression,
      node.arguments.map((argument) => trace(argument).values),
    );
  }

  #template(node: ts.TemplateExpression): Value[] {
    const rest = node.templateSpans.flatMap(({ expression, literal }) => [this.trace(expression), literal.text]);
    return concatenate(node, [node.head.text, ...rest]);
  }

  #binary(node: ts.BinaryExpression): Value[] {
    const { left, operatorToken, right } = node;
    if (operatorToken.kind === ts.SyntaxKind.PlusToken) return concatenate(node, [left, right].map(this.trace));
    if (operatorToken.kind === ts.SyntaxKind.AmpersandAmpersandToken) return this.trace(right).values;
    return EITHER_SIDE.includes(operatorToken.kind) ? [left, right].flatMap((side) => this.trace(side).values) : [];
  }

  #object(node: ts.ObjectLiteralExpression): Value {
    const [fields, spreads] = [new Map<string, Traced>(), [] as Traced[]];
    for (const property of node.properties) {
      const key = keyOf(property);
      if (ts.isSpreadAssignment(property)) {
        const spread = this.trace(property.expression);
        const inner = spread.values.flatMap((value) => (value.kind === "object" ? value.spreads : []));
        spreads.push(spread, ...inner.slice(0, MAX_CALL_DEPTH));
        // What is spread may lack a field, which then keeps its earlier value.
        for (const [name, field] of fieldsOf(spread)) {
          fields.set(name, { ...field, values: atMost([...field.values, ...(fields.get(name)?.values ?? [])]) });
        }
      } else if (key !== undefined && ts.isPropertyAssignment(property))
        fields.set(key, this.trace(property.initializer));
      else if (key !== undefined && ts.isShorthandPropertyAssignment(property))
        fields.set(key, this.trace(property.name));
    }
    return { kind: "object", fields, spreads };
  }

  #call(callee: ts.Expression, given: Value[][]): Value[] {
    return this.trace(callee).values.flatMap((helper) => {
      if (helper.kind !== "function" || this.depth >= MAX_CALL_DEPTH) return UNKNOWN;
      const bound = new Map(this.boundArguments).set(helper.node, given);
      const inner = new Tracer(this.program, bound, this.depth + 1, this.budget);
      return returnsOf(helper.node).flatMap((returned) => inner.trace(returned).values);
    });
  }
}
