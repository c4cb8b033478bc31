import ts from "typescript";
import type { Tracer } from "./tracer.ts";
import { calleeOf, type Write } from "./uses.ts";
import { asValue, atMost, concatenate, itemsOf, memberOf, UNKNOWN, type Value } from "./values.ts";

const MAX_WRITES = 50;
const VISITS_ITEMS = /^(?:map|flatMap|forEach|filter|find|some|every)$/;

/** What a name may hold where it is used: its first value, changed by each write that stands before that place. */
export function valuesOfVariable(use: ts.Identifier, tracer: Tracer): Value[] {
  const declaration = tracer.program.uses.declarationOf(use);
  if (!declaration) return [];
  const writes = tracer.program.uses.writesTo(declaration);
  if (writes.length > MAX_WRITES) return [UNKNOWN];
  let values = firstValuesOf(declaration, tracer);
  for (const write of writes) {
    if (write.node.end <= use.pos) values = atMost(afterWrite(values, write, use, tracer));
    // A loop or a callback may run a later write first.
    else if (write.node.pos >= use.end) return [...values, UNKNOWN];
  }
  return values;
}

function afterWrite(values: Value[], write: Write, use: ts.Identifier, { trace }: Tracer): Value[] {
  const written = trace(write.value);
  const { parent } = write.node;
  const isCertain =
    ts.isExpressionStatement(parent) &&
    ts.isBlock(parent.parent) &&
    use.end <= parent.parent.end &&
    !(ts.isBinaryExpression(write.node) && /^[|&?]/.test(write.node.operatorToken.getText()));
  switch (write.kind) {
    case "assign":
      return isCertain ? written.values : [...written.values, ...values];
    case "append": {
      const longer = concatenate(write.node, [{ node: use, values }, written]);
      return isCertain ? longer : [...longer, ...values];
    }
    case "push":
      return values.map((value) => (value.kind === "list" ? { ...value, items: [...value.items, written] } : value));
    case "field":
      return values.map((value) => {
        if (value.kind !== "object") return value;
        const earlier = isCertain ? [] : (value.fields.get(write.key)?.values ?? [UNKNOWN]);
        const field = { ...written, values: atMost([...written.values, ...earlier]) };
        return { ...value, fields: new Map(value.fields).set(write.key, field) };
      });
  }
}

function firstValuesOf(declaration: ts.Node, tracer: Tracer): Value[] {
  if (ts.isFunctionDeclaration(declaration)) return [{ kind: "function", node: declaration }];
  if (!ts.isVariableDeclaration(declaration) && !ts.isParameter(declaration) && !ts.isBindingElement(declaration)) {
    return [UNKNOWN];
  }
  const initial = declaration.initializer ? tracer.trace(declaration.initializer).values : [];
  if (ts.isParameter(declaration)) return [...argumentsFor(declaration, tracer), ...initial];
  if (ts.isBindingElement(declaration)) return [...destructured(declaration, tracer), ...initial];
  const loop = declaration.parent.parent;
  if (ts.isForOfStatement(loop)) return tracer.trace(loop.expression).values.flatMap(itemsOf);
  return ts.isForInStatement(loop) || ts.isCatchClause(declaration.parent) ? [UNKNOWN] : initial;
}

function destructured(element: ts.BindingElement, tracer: Tracer): Value[] {
  const { parent: pattern, propertyName = element.name } = element;
  const whole = firstValuesOf(pattern.parent, tracer);
  // The rest of a reply is no longer all of it.
  if (element.dotDotDotToken) return whole.map((value) => (value.kind === "argument" ? value : UNKNOWN));
  const name = ts.isIdentifier(propertyName) || ts.isStringLiteral(propertyName) ? propertyName.text : undefined;
  const key = ts.isArrayBindingPattern(pattern) ? String(pattern.elements.indexOf(element)) : name;
  return whole.flatMap((value) => memberOf(value, key));
}

/** Outside any one call of its function, a parameter holds what any caller passes. */
function argumentsFor(parameter: ts.ParameterDeclaration, { program, boundArguments, trace }: Tracer): Value[] {
  const { parent: owner } = parameter;
  const index = owner.parameters.indexOf(parameter);
  if (parameter.dotDotDotToken) return [UNKNOWN];
  if (owner === program.handler) return [index === 0 ? asValue(program.input) : UNKNOWN];
  const bound = boundArguments.get(owner);
  if (bound) return bound[index] ?? [];
  if (ts.isCallExpression(owner.parent) && index === 0) {
    const { name, receiver } = calleeOf(owner.parent);
    if (receiver && name === "then") return trace(receiver).values;
    if (receiver && VISITS_ITEMS.test(name)) return trace(receiver).values.flatMap(itemsOf);
  }
  const calls = program.uses.callsOf(owner);
  if (calls.length === 0) return [UNKNOWN];
  return calls.flatMap(({ arguments: { [index]: given } }) => (given ? trace(given).values : []));
}
