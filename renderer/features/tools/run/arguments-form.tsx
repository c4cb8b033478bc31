import { type ReactNode, useState } from "react";
import { isJsonObject, type JsonObject } from "../../../../main/support/json.ts";
import { SelectField, TextField } from "../../../ui/form.tsx";
import { Segmented } from "../../../ui/toggles.tsx";
import { exampleOf, fieldsOf, type SchemaField } from "../schema-fields.ts";
import { choicesOf, listedOnly, textOf, valueOf } from "./argument-values.ts";

const VIEWS = { form: { label: "Form" }, json: { label: "JSON" } };
/** Text that may be longer than this gets several lines. */
const ONE_LINE_LENGTH = 200;

interface TypedArguments {
  schema: JsonObject;
  /** What a run sends. */
  json: string;
  /** Null while the JSON is on show. */
  values: JsonObject | null;
  setJson: (json: string) => void;
  setView: (view: keyof typeof VIEWS) => void;
}

/** The form and the JSON are two views of one text. */
export function useArguments(schema: JsonObject = {}): TypedArguments {
  const [typed, setJson] = useState<string>();
  const [view, setView] = useState<keyof typeof VIEWS>("form");
  const json = typed ?? JSON.stringify(exampleOf(schema), null, 2);
  const parsed = valueOf(json, {});
  const values = view === "form" && isJsonObject(parsed) ? listedOnly(schema, parsed) : null;
  return { schema, json: values ? JSON.stringify(values) : json, values, setJson, setView };
}

export function ArgumentsForm({ schema, json, values, setJson, setView }: TypedArguments): ReactNode {
  const canBeForm = values !== null || isJsonObject(valueOf(json, {}));
  return (
    <>
      <Segmented label="Arguments as" value={values ? "form" : "json"} choices={VIEWS} onChange={setView} />
      {values ? (
        <ObjectFields
          schema={schema}
          values={values}
          onChange={(changed) => setJson(JSON.stringify(changed, null, 2))}
        />
      ) : (
        <TextField
          label="Arguments"
          hint={canBeForm ? undefined : "The form needs a plain JSON object."}
          mono
          rows={Math.min(10, Math.max(4, json.split("\n").length))}
          value={json}
          onChange={(text) => {
            setJson(text);
            setView("json");
          }}
        />
      )}
    </>
  );
}

interface ObjectProps {
  schema: JsonObject;
  values: JsonObject;
  onChange: (values: JsonObject) => void;
}

function ObjectFields({ schema, values, onChange }: ObjectProps): ReactNode {
  const fields = fieldsOf(schema);
  if (fields.length === 0) return <p className="text-muted">It lists no arguments.</p>;
  return fields.map((field) => (
    <ArgumentField
      key={field.name}
      field={field}
      value={Object.hasOwn(values, field.name) ? values[field.name] : undefined}
      onChange={(value) => onChange({ ...values, [field.name]: value })}
    />
  ));
}

interface FieldProps {
  field: SchemaField;
  /** Undefined leaves the argument out. */
  value: unknown;
  onChange: (value: unknown) => void;
}

function ArgumentField({
  field: { name, type, required, description, schema },
  value,
  onChange,
}: FieldProps): ReactNode {
  // Kept beside the value, so that "1." or half an array stays as it was typed.
  const [typed, setTyped] = useState("");
  const label = required ? name : `${name} (optional)`;
  const choices = choicesOf(schema);

  if (fieldsOf(schema).length > 0 && (value === undefined || isJsonObject(value))) {
    const isEmpty = (values: JsonObject): boolean => Object.values(values).every((each) => each === undefined);
    return (
      <fieldset className="flex min-w-0 flex-col gap-3 border-l pl-3">
        <legend className="float-left font-medium text-muted">{label}</legend>
        <ObjectFields
          schema={schema}
          values={value ?? {}}
          onChange={(values) => onChange(isEmpty(values) && !required ? undefined : values)}
        />
      </fieldset>
    );
  }
  if (choices) {
    const offered = value === undefined ? choices : [...choices, value];
    const options = offered.map((choice) => [`=${JSON.stringify(choice)}`, textOf(choice, { type: "string" })]);
    return (
      <SelectField
        label={label}
        hint={description}
        value={value === undefined ? "" : `=${JSON.stringify(value)}`}
        options={{ "": "Left out", ...(Object.fromEntries(options) as Record<string, string>) }}
        onChange={(chosen) => onChange(valueOf(chosen.slice(1), {}))}
      />
    );
  }
  const isText = type.split(" or ").includes("string");
  const isLong = isText ? Number(schema.maxLength) > ONE_LINE_LENGTH : /array|object/.test(type);
  const isAsTyped = JSON.stringify(valueOf(typed, schema)) === JSON.stringify(value);
  return (
    <TextField
      label={label}
      hint={description}
      mono={!isText}
      rows={isLong ? 2 : undefined}
      placeholder={
        schema.default === undefined
          ? isText
            ? ""
            : `${type}${isLong ? ", as JSON" : ""}`
          : textOf(schema.default, schema)
      }
      value={isAsTyped ? typed : textOf(value, schema)}
      onChange={(text) => {
        setTyped(text);
        onChange(valueOf(text, schema));
      }}
    />
  );
}
