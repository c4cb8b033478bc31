import ts from "typescript";
import { admitsAnyField, admitsAnyOf } from "../../../advice/guards.ts";
import { calleeOf } from "./uses.ts";
import {
  asValue,
  concatenate,
  fieldsOf,
  itemsOf,
  literalOf,
  memberOf,
  textsOf,
  type Traced,
  UNKNOWN,
  type Value,
} from "./values.ts";

/** These leave in a text, or in a list, whatever an agent put there. */
const KEEPS_CONTENT =
  /^(?:trim(?:Start|End)?|to(?:Locale)?(?:Lower|Upper)Case|toString|normalize|slice|substring|substr|pad(?:Start|End)|split|filter|sort|toSorted|replace(?:All)?)$/;
const PASSES_THROUGH =
  /^(?:String|encodeURI|decodeURIComponent|structuredClone|Promise\.(?:all|resolve)|Object\.freeze)$/;
/** A replacement that names a quote, a slash or "everything but" is taken for the author's own escaping. */
const ESCAPES = /['"]|\\[\\/WD]|\[\^|^\/$/;

interface Tracing {
  trace: (node: ts.Expression) => Traced;
  /** What a function gives for one argument. */
  apply: (callback: ts.Expression, argument: Value[]) => Value[];
}

export function encoded(values: Value[]): Value[] {
  return values.map((value) => ({ kind: "encoded", argument: value.kind === "argument" ? value.argument : undefined }));
}

/** What a call of the standard library gives. Whatever is not known to pass input on counts as a guard. */
export function resultOfLibraryCall(call: ts.CallExpression, { trace, apply }: Tracing): Value[] {
  const { name, receiver } = calleeOf(call);
  const [first, second] = call.arguments;
  const fullName = receiver && ts.isIdentifier(receiver) ? `${receiver.text}.${name}` : name;
  if (first && fullName === "encodeURIComponent") return encoded(trace(first).values);
  if (first && PASSES_THROUGH.test(fullName)) return trace(first).values;
  if (first && fullName === "JSON.parse") return trace(first).values.map(parsed);
  if (fullName === "Object.assign") return [merged(call.arguments.map(trace))];
  if (first && /^Object\.(?:keys|values|entries)$/.test(fullName)) return [listed(name, call, trace(first))];
  if (!receiver) return [UNKNOWN];

  if (first && name === "then") return apply(first, trace(receiver).values);
  if (first && name === "map") {
    return [{ kind: "list", items: [{ node: call, values: apply(first, trace(receiver).values.flatMap(itemsOf)) }] }];
  }
  if (name === "concat") return concatenate(call, [receiver, ...call.arguments].map(trace));
  if (name === "join") return joined(call, trace(receiver), first ? trace(first) : ",");
  const blank = first && name.startsWith("replace") && literalOf(trace(first).values[0]);
  if (blank && second && trace(second).values.some(({ kind }) => kind === "argument")) {
    return filledIn(call, trace(receiver), blank, trace(second));
  }
  if (!KEEPS_CONTENT.test(name)) return [UNKNOWN];
  if (first && name.startsWith("replace") && ESCAPES.test(literalOf(trace(first).values[0]) ?? first.getText())) {
    return [UNKNOWN];
  }
  return trace(receiver).values.flatMap((value) => {
    // The author's own text may have changed, so it is no longer known in full.
    if (value.kind === "text")
      return concatenate(call, [
        { node: call, values: [UNKNOWN] },
        { node: call, values: [value] },
      ]);
    return value.kind === "argument" || value.kind === "encoded" || value.kind === "list" ? value : UNKNOWN;
  });
}

/** No schema says what an agent's JSON text holds. */
function parsed(value: Value): Value {
  const isFreeText = value.kind === "argument" && admitsAnyOf(value.argument.schema, "{");
  return isFreeText ? asValue({ ...value.argument, schema: { type: "object" } }) : UNKNOWN;
}

function merged(parts: Traced[]): Value {
  return { kind: "object", fields: new Map(parts.flatMap(fieldsOf)), spreads: parts };
}

/** What `Object.keys`, `Object.values` or `Object.entries` gives. */
function listed(method: string, node: ts.CallExpression, object: Traced): Value {
  const open = object.values.flatMap((value) =>
    value.kind === "argument" && admitsAnyField(value.argument.schema) ? value : [],
  );
  const keys = [...open.map(({ argument }) => asValue({ ...argument, schema: { type: "string" } })), UNKNOWN];
  const members = [
    ...fieldsOf(object).flatMap(([, field]) => field.values),
    ...open.flatMap((value) => memberOf(value, undefined)),
    UNKNOWN,
  ];
  const listOf = (...items: Value[][]): Value => ({ kind: "list", items: items.map((values) => ({ node, values })) });
  return listOf(method === "entries" ? [listOf(keys, members)] : method === "keys" ? keys : members);
}

/** As in `"/tickets/{id}".replace("{id}", input.id)`. */
function filledIn(call: ts.CallExpression, template: Traced, blank: string, filling: Traced): Value[] {
  return textsOf(template).flatMap((pieces) =>
    concatenate(
      call,
      pieces.flatMap((piece): (string | Traced)[] =>
        typeof piece === "string"
          ? piece.split(blank).flatMap((part, index) => (index === 0 ? [part] : [filling, part]))
          : [{ node: piece.node, values: [piece.value] }],
      ),
    ),
  );
}

function joined(call: ts.CallExpression, list: Traced, separator: string | Traced): Value[] {
  const isLiteral = ts.isArrayLiteralExpression(list.node) && !list.node.elements.some(ts.isSpreadElement);
  const unknownStart = isLiteral ? [] : [{ node: call, values: [UNKNOWN] }];
  return list.values.flatMap((value) => {
    const items = value.kind === "list" ? value.items : [{ node: list.node, values: itemsOf(value) }];
    return concatenate(call, [...unknownStart, ...items.flatMap((item) => [separator, item]).slice(1)]);
  });
}
