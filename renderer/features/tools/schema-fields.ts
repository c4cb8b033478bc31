type Schema = Record<string, unknown>;

export interface SchemaField {
  name: string;
  type: string;
  required: boolean;
  description: string;
  /** The other keywords, each as `maxLength: 500`. */
  rules: string[];
  schema: Schema;
}

/** The top-level properties of an object's schema, which may be half written. */
export function fieldsOf({ properties, required }: Schema): SchemaField[] {
  return Object.entries(asSchema(properties)).map(([name, property]) => {
    const { type = "any", description, examples: _examples, ...rules } = asSchema(property);
    const types = [type].flat().map(String);
    return {
      name,
      type: types.join(" or "),
      required: Array.isArray(required) && required.includes(name),
      description: typeof description === "string" ? description : "",
      rules: Object.entries(rules).map(([keyword, value]) => `${keyword}: ${JSON.stringify(value)}`),
      schema: asSchema(property),
    };
  });
}

/** The fields, with those of nested objects under dotted names. */
export function flatFieldsOf(schema: Schema, within = ""): SchemaField[] {
  return fieldsOf(schema).flatMap((field) => {
    const [name, own] = [within + field.name, field.schema];
    const rules = field.rules.filter((rule) => !/^(?:properties|required|additionalProperties: false)/.test(rule));
    return [{ ...field, name, rules }, ...flatFieldsOf(own, `${name}.`)];
  });
}

/** Arguments to start from: each required field for which the schema offers a value. */
export function exampleOf(schema: Schema): Schema {
  const examples = fieldsOf(schema)
    .filter((field) => field.required)
    .map(({ name, schema: own }) => [
      name,
      own.properties ? exampleOf(own) : (own.default ?? firstOf(own.examples) ?? firstOf(own.enum) ?? own.const),
    ]);
  return Object.fromEntries(examples) as Schema;
}

function asSchema(value: unknown): Schema {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

function firstOf(values: unknown): unknown {
  return Array.isArray(values) ? values[0] : undefined;
}
