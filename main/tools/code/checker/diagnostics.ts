import ts from "typescript";

export const NO_SUCH_PROPERTY = [2339, 2551];

/** The innermost node that holds all that an error underlines, short of the whole file. */
export function nodeOf({ file, start, length = 0 }: ts.Diagnostic): ts.Node | undefined {
  if (!file || start === undefined) return undefined;
  const within = (root: ts.Node): ts.Node | undefined =>
    ts.forEachChild(root, (node) =>
      node.getStart() <= start && start + length <= node.getEnd() ? (within(node) ?? node) : undefined,
    );
  return within(file);
}

/** For the name in `owner.name` or `{ name } = owner`, a node that has the owner's type. */
export function ownerOf({ parent }: ts.Node): ts.Node | undefined {
  if (ts.isPropertyAccessExpression(parent)) return parent.expression;
  return ts.isBindingElement(parent) ? parent.parent : undefined;
}
