import { unescape } from "node:querystring";
import type { JsonObject } from "../../support/json.ts";
import { grammarOf, isTooDeep, patternFault } from "./check-schema.ts";
import { FORMATS } from "./formats.ts";
import { walkSchema } from "./walk.ts";

/** Known to ajv, but not rules. Defaults are the server's to fill in. */
const NOT_CHECKED = ["nullable", "discriminator", "default"];
/** Besides `type`, the keywords that can turn `null` down. */
const CAN_REFUSE_NULL = ["$ref", "allOf", "anyOf", "oneOf", "enum", "const"];

/** Every schema inside one, outermost first, by its JSON pointer. */
type Nodes = Map<string, JsonObject>;

/**
 * Someone else's schema, less what Toolbooth cannot check: unknown keywords and formats, and patterns that need
 * backtracking. It accepts whatever the whole would. The server still checks the rest.
 * `loosen` may make any part accept more still, and returns whether it did.
 */
export function checkablePartOf(schema: JsonObject, loosen?: (node: JsonObject) => boolean): JsonObject {
  if (isTooDeep(schema)) return schema;
  const { $schema, ...copy } = structuredClone(schema);
  const isOld = typeof $schema === "string" && /draft-0\d/.test($schema);
  const labelled: JsonObject = isOld ? { $schema: "http://json-schema.org/draft-07/schema#", ...copy } : copy;
  const { keywords } = grammarOf(isOld ? "draft-07" : "2020-12", labelled).RULES;
  const nodes: Nodes = new Map();
  const lostARule: string[] = [];
  walkSchema(labelled, (node, pointer) => {
    nodes.set(pointer, node);
    if (node.nullable === true) allowNull(node);
    for (const [keyword, value] of Object.entries(node)) {
      const isUncheckable =
        (keyword === "format" && !Object.hasOwn(FORMATS ?? {}, String(value))) ||
        (keyword === "pattern" && patternFault(String(value)) !== undefined);
      if (isUncheckable) lostARule.push(pointer);
      if (isUncheckable || !Object.hasOwn(keywords, keyword) || NOT_CHECKED.includes(keyword)) delete node[keyword];
    }
    if (loosen?.(node)) lostARule.push(pointer);
  });
  relaxAround(nodes, loosenedBy(lostARule, nodes));
  return labelled;
}

/** OpenAPI's `nullable`, in JSON Schema's own words. */
function allowNull(node: JsonObject): void {
  if (node.type !== undefined) {
    node.type = [...new Set([node.type, "null"].flat())];
    return;
  }
  const rules = Object.entries(node).filter(([keyword]) => CAN_REFUSE_NULL.includes(keyword));
  for (const [keyword] of rules) delete node[keyword];
  if (rules.length > 0) node.anyOf = [Object.fromEntries(rules), { type: "null" }];
}

/** The pointers of all that now accepts more: what lost a rule, what holds that, and what refers to either. */
function loosenedBy(lostARule: string[], nodes: Nodes): Set<string> {
  const referrers = Map.groupBy(
    nodes.entries().filter(([, { $ref }]) => typeof $ref === "string"),
    // A target that is named in any other way could be anywhere.
    ([, { $ref }]) => unescape(/^#(\/.*)/.exec(String($ref))?.[1] ?? ""),
  );
  const loosened = new Set(lostARule);
  // The loop also visits what it adds.
  for (const pointer of loosened) {
    loosened.add(pointer.slice(0, Math.max(0, pointer.lastIndexOf("/"))));
    for (const [referrer] of referrers.get(pointer) ?? []) loosened.add(referrer);
  }
  return loosened;
}

/** Under these keywords, a part that accepts more makes the whole accept less. */
function relaxAround(nodes: Nodes, loosened: Set<string>): void {
  const losesABranch = nodes.entries().some(([pointer, node]) => "if" in node && loosened.has(`${pointer}/if`));
  for (const [pointer, node] of [...nodes].toReversed()) {
    const isLoosened = (keyword: string): boolean => loosened.has(`${pointer}/${keyword}`);
    const dropped = [
      ...(isLoosened("not") ? ["not"] : []),
      ...(isLoosened("if") ? ["if", "then", "else"] : []),
      ...(isLoosened("contains") ? ["maxContains"] : []),
      // What that branch described would now count as unevaluated.
      ...(losesABranch && loosened.has(pointer) ? ["unevaluatedProperties", "unevaluatedItems"] : []),
    ];
    for (const keyword of dropped) delete node[keyword];
    if (isLoosened("oneOf")) repoint(nodes, `#${pointer}/oneOf/`, `#${pointer}/${relaxOneOf(node)}/`);
  }
}

/** Returns where in the node the choices now are. */
function relaxOneOf(node: JsonObject): string {
  const { oneOf: anyOf, allOf = [] } = node;
  delete node.oneOf;
  if (!("anyOf" in node)) {
    node.anyOf = anyOf;
    return "anyOf";
  }
  const earlier = [allOf].flat();
  node.allOf = [...earlier, { anyOf }];
  return `allOf/${earlier.length}/anyOf`;
}

function repoint(nodes: Nodes, from: string, to: string): void {
  for (const node of nodes.values()) {
    if (typeof node.$ref === "string" && node.$ref.startsWith(from)) node.$ref = to + node.$ref.slice(from.length);
  }
}
