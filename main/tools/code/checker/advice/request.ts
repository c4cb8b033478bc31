import type ts from "typescript";
import { admitsAnyOf } from "../../../advice/guards.ts";
import { ANY_SEGMENTS, ONE_SEGMENT, type Reach } from "../../../advice/reach.ts";
import type { Tracer } from "../flow/tracer.ts";
import { fieldsOf, literalOf, type Piece, textsOf, type Traced } from "../flow/values.ts";

/** One `request(…)` in the source, with all that each of its options may be. */
export class TracedRequest {
  readonly options: Traced;

  constructor(
    readonly call: ts.CallExpression,
    tracer: Tracer,
  ) {
    this.options = tracer.trace(call.arguments[0] ?? call);
  }

  option(name: string): Traced[] {
    return fieldsOf(this.options).flatMap(([key, field]) => (key === name ? field : []));
  }

  /** Each path that it may have, with stars for its values. */
  get shapes(): string[] {
    return [...new Set(this.option("path").flatMap(textsOf).map(shapeOf))];
  }

  /** Why the request can never be sent, if it cannot. */
  refusalBy(reach: Reach): string | undefined {
    const given = this.option("method").flatMap(({ values }) => values.map(literalOf));
    const isWhollyKnown = this.options.values.every((value) => value.kind === "object" && value.spreads.length === 0);
    if (!isWhollyKnown) return undefined;
    const methods = new Set(given.length === 0 ? ["GET"] : given.flatMap((method) => method ?? reach.methods));
    const refusals = this.shapes.flatMap((shape) => [...methods].map((method) => reach.refusalOf(method, shape)));
    return refusals.includes(undefined) ? undefined : refusals[0];
  }
}

function shapeOf(pieces: Piece[]): string {
  return pieces
    .map((piece) => {
      if (typeof piece === "string") return piece;
      const { value } = piece;
      const staysInSegment =
        value.kind === "encoded" || (value.kind === "argument" && !mayHoldSlash(value.argument.schema));
      return staysInSegment ? ONE_SEGMENT : ANY_SEGMENTS;
    })
    .join("");
}

/** An enum is a guard, but its choices may still span segments. */
function mayHoldSlash(schema: Record<string, unknown>): boolean {
  return (
    admitsAnyOf(schema, "/") ||
    JSON.stringify([schema.enum, schema.const, schema.$ref, schema.anyOf, schema.oneOf]).includes("/")
  );
}
