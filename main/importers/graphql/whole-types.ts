import { type DefinitionNode, type DocumentNode, isTypeDefinitionNode, isTypeExtensionNode } from "graphql";

/**
 * Makes the first mention of each type its definition, and the others its extensions. A subgraph extends types that it
 * never defines, and joined files define `Query` more than once. The library would drop those fields without a word.
 */
export function withWholeTypes(document: DocumentNode): DocumentNode {
  const seen = new Set<string>();
  const definitions = document.definitions.map((node): DefinitionNode => {
    if (!isTypeDefinitionNode(node) && !isTypeExtensionNode(node)) return node;
    const role = seen.has(node.name.value) ? "Extension" : "Definition";
    seen.add(node.name.value);
    return { ...node, kind: node.kind.replace(/Definition|Extension/, role) } as DefinitionNode;
  });
  return { ...document, definitions };
}
