import {
  getNamedType,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLOutputType,
  type GraphQLSchema,
  isAbstractType,
  isInterfaceType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  isUnionType,
} from "graphql";

const MAX_FIELDS = 150;
const MAX_UNION_MEMBERS = 12;
/** These only wrap what was asked for, so they do not count as a step away from it. */
const WRAPPER = /^(?:nodes|edges|node|items|pageInfo)$/;
const IDENTIFYING = /^(?:id|name|title|login|number|key|slug|code|message|field|url)$/;

/** A selection of modest size: a type's plain fields and those of its neighbours, or just what identifies these. */
export function selectionOf(type: GraphQLOutputType, schema: GraphQLSchema): { text: string; isPartial: boolean } {
  const attempt = (isBrief: boolean): { text: string; isPartial: boolean; count: number } => {
    const result = { text: "", isPartial: false, count: 0 };

    const usableFields = (holder: GraphQLNamedType): GraphQLField[] => {
      const all = isObjectType(holder) || isInterfaceType(holder) ? Object.values(holder.getFields()) : [];
      // Servers refuse a list whose page size is not given.
      const usable = all.filter(
        ({ args, deprecationReason }) =>
          !deprecationReason && !args.some((each) => isRequiredArgument(each) || each.name === "first"),
      );
      result.isPartial ||= usable.length < all.length;
      return usable.filter(({ name }) => name !== "edges" || !usable.some((other) => other.name === "nodes"));
    };

    const select = (holder: GraphQLNamedType, steps: number, depth: number): string => {
      const isWrapper = (name: string): boolean => WRAPPER.test(name) && depth < 2;
      const isWanted = ({ name, type: own }: GraphQLField): boolean => {
        const isWhole = !isBrief || (steps === 0 && !isUnionType(holder));
        const wanted = isLeafType(getNamedType(own))
          ? isWhole || IDENTIFYING.test(name)
          : (steps === 0 || isWrapper(name)) && result.count <= 10 * MAX_FIELDS;
        result.isPartial ||= !wanted;
        return wanted;
      };
      const lineOf = ({ name, type: own }: GraphQLField): string => {
        result.count += 1;
        const inner = getNamedType(own);
        if (isLeafType(inner)) return name;
        return `${name} ${select(inner, steps + (isWrapper(name) ? 0 : 1), depth + 1)}`;
      };
      const lines = usableFields(holder).filter(isWanted).map(lineOf);

      const members = isUnionType(holder) ? schema.getPossibleTypes(holder) : [];
      result.isPartial ||= members.length > MAX_UNION_MEMBERS || isInterfaceType(holder);
      // Two members' fields of one name must also have one type.
      const typesByName = new Map<string, string>();
      for (const member of members.slice(0, MAX_UNION_MEMBERS)) {
        const fields = usableFields(member).filter((field) => {
          const fits =
            isLeafType(getNamedType(field.type)) &&
            (typesByName.get(field.name) ?? String(field.type)) === String(field.type);
          result.isPartial ||= !fits;
          return fits && isWanted(field) && typesByName.set(field.name, String(field.type));
        });
        if (fields.length > 0) lines.push(`... on ${member.name} { ${fields.map(lineOf).join(" ")} }`);
      }
      return `{ ${[...(lines.length === 0 || isAbstractType(holder) ? ["__typename"] : []), ...lines].join(" ")} }`;
    };

    const named = getNamedType(type);
    result.text = isLeafType(named) ? "" : select(named, 0, 0);
    return result;
  };
  const full = attempt(false);
  return full.count <= MAX_FIELDS ? full : attempt(true);
}
