import traverse from "json-schema-traverse";
import type { JsonObject } from "../../support/json.ts";

// traverse knows the keywords of draft-07 only.
Object.assign(traverse, {
  keywords: { ...Reflect.get(traverse, "keywords"), unevaluatedItems: true, unevaluatedProperties: true },
  arrayKeywords: { ...Reflect.get(traverse, "arrayKeywords"), prefixItems: true },
  propsKeywords: { ...Reflect.get(traverse, "propsKeywords"), dependentSchemas: true },
});

/** Visits a schema and every schema inside it, but no `const`, `default` or other data. The outermost is level 1. */
export function walkSchema(
  schema: JsonObject,
  visit: (node: JsonObject, pointer: string, level: number) => void,
): void {
  const levels = new Map<string | undefined, number>();
  traverse(schema, (...[node, pointer, , parentPointer]: Parameters<traverse.Callback>) => {
    const level = (levels.get(parentPointer) ?? 0) + 1;
    levels.set(pointer, level);
    visit(node, pointer, level);
  });
}
