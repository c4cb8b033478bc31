import { inTextOrder, positionsIn } from "../support/positions.ts";
import type { TypedJson } from "../support/typed-json.ts";
import { type Advice, fixFrom, rewriteFor } from "./advice/advice.ts";
import type { SchemaFault } from "./schema/check-schema.ts";
import type { Problem } from "./tool-kind.ts";

const MAX_PROBLEMS = 100;

/** Places faults in the JSON text that they are about. */
export function locate(faults: SchemaFault[], { positionOf }: Pick<TypedJson, "positionOf">): Problem[] {
  return inTextOrder(faults.slice(0, MAX_PROBLEMS).map((fault) => problemFrom(fault, positionOf)));
}

/** Places advice in a `.tool.json`, and turns its fixes into edits of that text. */
export function locateAdvice(advice: Advice[], source: string, { positionOf, spanOf }: TypedJson): Problem[] {
  const positionBetween = positionsIn(source);
  const located = advice.slice(0, MAX_PROBLEMS).map((each) => {
    const rewrite = each.fix && rewriteFor(each.fix, source, (path) => spanOf(["input_schema", ...path]));
    return { ...problemFrom(each, positionOf), ...(rewrite && { fix: fixFrom(rewrite, positionBetween) }) };
  });
  return inTextOrder(located);
}

function problemFrom({ path, message }: SchemaFault, positionOf: TypedJson["positionOf"]): Problem {
  return { ...positionOf(path), message, field: path.join(".") };
}
