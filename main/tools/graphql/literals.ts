import { type ArgumentNode, Kind, type ObjectFieldNode, parse, print, type ValueNode, visit } from "graphql/language";
import { refuse } from "../../egress/request-error.ts";
import type { JsonObject } from "../../support/json.ts";

/** Writes the values of undeclared variables into the syntax tree, where no value can become anything but a value. */
export function withLiterals(query: string, names: string[], values: JsonObject): string {
  // As with a declared variable that is not given, its argument is left out.
  const dropIfMissing = ({ value }: ArgumentNode | ObjectFieldNode): null | undefined =>
    value.kind === Kind.VARIABLE && names.includes(value.name.value) && !Object.hasOwn(values, value.name.value)
      ? null
      : undefined;
  return print(
    visit(parse(query), {
      Argument: dropIfMissing,
      ObjectField: dropIfMissing,
      Variable: ({ name: { value: name } }) =>
        names.includes(name) ? literalOf(Object.hasOwn(values, name) ? values[name] : null) : undefined,
    }),
  );
}

function literalOf(value: unknown): ValueNode {
  if (typeof value === "string") return { kind: Kind.STRING, value };
  if (typeof value === "boolean") return { kind: Kind.BOOLEAN, value };
  if (typeof value === "number") return { kind: Number.isInteger(value) ? Kind.INT : Kind.FLOAT, value: `${value}` };
  if (typeof value !== "object" || value === null) return { kind: Kind.NULL };
  if (Array.isArray(value)) return { kind: Kind.LIST, values: value.map(literalOf) };
  const fields = Object.entries(value).map(([key, child]): ObjectFieldNode => {
    // The printer writes a name as it is.
    if (!/^[a-z_]\w*$/i.test(key)) refuse(`${JSON.stringify(key)} cannot be the name of a GraphQL field.`);
    return { kind: Kind.OBJECT_FIELD, name: { kind: Kind.NAME, value: key }, value: literalOf(child) };
  });
  return { kind: Kind.OBJECT, fields };
}
