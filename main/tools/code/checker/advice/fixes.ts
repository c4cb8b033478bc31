import ts from "typescript";
import type { Rewrite } from "../../../advice/advice.ts";
import { endsInQuotes, type Language } from "../../../advice/queries.ts";
import type { Tracer } from "../flow/tracer.ts";
import { literalOf } from "../flow/values.ts";
import { unwrap } from "../literals.ts";

type Builder = NonNullable<Language["builder"]>;
type Edit = Rewrite["edits"][number];

const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });

/** Rewrites a handler's code, where that cannot change what it sends for honest input. */
export class Fixes {
  constructor(
    private readonly tracer: Tracer,
    private readonly checker: ts.TypeChecker,
  ) {}

  encode(node: ts.Expression): Rewrite | undefined {
    // In a helper, another caller may pass several segments through the same place.
    const isOneValue = this.tracer
      .trace(node)
      .values.every((value) => value.kind === "argument" || /^[\w.-]*$/.test(literalOf(value) ?? "/"));
    if (!isOneValue || !this.#isOfType(node, ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike | ts.TypeFlags.Any))
      return undefined;
    const isWrappable = !ts.isSpreadElement(node) && !ts.isShorthandPropertyAssignment(node.parent);
    const edits = [insert(node.getStart(), "encodeURIComponent("), insert(node.end, ")")];
    return isWrappable ? { title: "Wrap in encodeURIComponent", edits } : undefined;
  }

  /** `query` is the template or the sum of strings that makes the whole query. */
  useBuilder(query: ts.Expression, builder: Builder): Rewrite | undefined {
    const parts = partsOf(query);
    const access = this.#accessTo(builder, query);
    if (!parts || !access) return undefined;
    let before = "";
    for (const part of parts) {
      if (typeof part === "string") before += part;
      else if (!this.#isPlainValue(part, before, builder)) return undefined;
    }
    const asTemplate = (): string =>
      parts
        .map((part) =>
          typeof part === "string"
            ? JSON.stringify(part)
                .slice(1, -1)
                .replaceAll('\\"', '"')
                .replaceAll(/`|\$(?=\{|$)/g, "\\$&")
            : `\${${part.getText()}}`,
        )
        .join("");
    const tagging = ts.isTemplateExpression(query)
      ? insert(query.getStart(), access.tag)
      : { start: query.getStart(), end: query.end, text: `${access.tag}\`${asTemplate()}\`` };
    return { title: `Use the ${builder} builder`, edits: [...access.edits, tagging] };
  }

  /** A builder would quote a list of fields or a bare date, and escape again what is already escaped. */
  #isPlainValue(node: ts.Expression, before: string, builder: Builder): boolean {
    if (this.#isOfType(node, ts.TypeFlags.NumberLike)) return true;
    const isQuoted = endsInQuotes(before) || (builder === "sosl" && /\{[^}]*$/.test(before));
    const takesBareValues = builder === "zendeskSearch" || builder === "oracleFinder";
    return (
      this.#isOfType(node, ts.TypeFlags.StringLike | ts.TypeFlags.Any) &&
      this.tracer
        .trace(node)
        .values.every((value) =>
          value.kind === "argument"
            ? isQuoted || takesBareValues
            : isQuoted && /^[\w -]+$/.test(literalOf(value) ?? ""),
        )
    );
  }

  /** How code at `node` can name the builder, which the handler's second argument holds. */
  #accessTo(builder: Builder, node: ts.Node): { tag: string; edits: Edit[] } | undefined {
    const { handler } = this.tracer.program;
    const context = handler.parameters[1];
    if (!context || node.pos < handler.pos || node.end > handler.end) return undefined;
    const resolve = (name: string): ts.Node | undefined =>
      this.checker.resolveName(name, node, ts.SymbolFlags.Value, true)?.valueDeclaration;
    if (ts.isIdentifier(context.name)) {
      return resolve(context.name.text) === context ? { tag: `${context.name.text}.${builder}`, edits: [] } : undefined;
    }
    const elements = [...context.name.elements].filter(ts.isBindingElement).filter((each) => !each.dotDotDotToken);
    const present = elements.find((each) => (each.propertyName ?? each.name).getText() === builder);
    if (present)
      return resolve(present.name.getText()) === present ? { tag: present.name.getText(), edits: [] } : undefined;
    // `const soql = …` is a common name for the query itself.
    const tag = [builder, `${builder}Builder`].find((name) => !resolve(name));
    const last = elements.at(-1);
    if (!tag || !last) return undefined;
    return { tag, edits: [insert(last.end, tag === builder ? `, ${builder}` : `, ${builder}: ${tag}`)] };
  }

  #isOfType(node: ts.Node, flags: ts.TypeFlags): boolean {
    const type = this.checker.getTypeAtLocation(node);
    return (type.isUnion() ? type.types : [type]).every((member) => member.flags & flags);
  }
}

/** Null unless the expression is a template, or a sum that starts with text. */
function partsOf(expression: ts.Expression): (string | ts.Expression)[] | null {
  const node = unwrap(expression);
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isTemplateExpression(node)) {
    return [node.head.text, ...node.templateSpans.flatMap((span) => [span.expression, span.literal.text])];
  }
  if (!ts.isBinaryExpression(node) || node.operatorToken.kind !== ts.SyntaxKind.PlusToken) return null;
  const start = partsOf(node.left);
  return start && [...start, ...(partsOf(node.right) ?? [node.right])];
}
