import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../../../ui/button.tsx";
import { SelectField, TextField } from "../../../ui/form.tsx";
import { type FixedValueType, formatFixedValue, parseFixedValue } from "./fixed-value.ts";
import { getIncompleteText } from "./form-source.ts";

type Parameter = Record<string, unknown>;

const SOURCES: Record<string, string> = { from: "Argument", value: "Fixed value" };
const VALUE_TYPES: Record<FixedValueType, string> = { string: "String", json: "Number or JSON" };
const PLACES: Record<string, string> = {
  query: "Query",
  path: "Path",
  header: "Header",
  body: "Body",
  whole_body: "Whole body",
};

/** Each is a style and whether it is exploded, named by what a list becomes. */
const STYLES: Record<string, Record<string, string>> = {
  query: {
    "form true": "a=1&a=2",
    "form false": "a=1,2",
    "spaceDelimited false": "a=1 2",
    "pipeDelimited false": "a=1|2",
    "deepObject true": "a[key]=1",
  },
  path: { "label false": ".1,2", "label true": ".1.2", "matrix false": ";a=1,2", "matrix true": ";a=1;a=2" },
};

export function ParameterRows({
  parameters,
  onChange,
}: {
  parameters: Parameter[];
  onChange: (all: Parameter[], field?: string) => void;
}): ReactNode {
  return (
    <>
      {parameters.map((parameter, index) => (
        <Row
          key={index}
          name={`config.parameters.${index}`}
          parameter={parameter}
          onChange={(changed, field) =>
            onChange(changed ? parameters.with(index, changed) : parameters.toSpliced(index, 1), field)
          }
        />
      ))}
      <Button className="w-fit" onClick={() => onChange([...parameters, { from: "", in: "query" }])}>
        <Plus /> Add a value
      </Button>
    </>
  );
}

function Row({
  name,
  parameter,
  onChange,
}: {
  name: string;
  parameter: Parameter;
  onChange: (changed: Parameter | null, field?: string) => void;
}): ReactNode {
  const text = (field: string): string => String((parameter[field] as string | undefined) ?? "");
  const set = (changes: Parameter, field?: string): void =>
    onChange({ ...parameter, ...changes }, field && `${name}.${field}`);
  const isFixed = "value" in parameter;
  const fixed = formatFixedValue(isFixed ? parameter.value : "");
  // The input is shown as typed for as long as it parses to the stored value.
  const [typed, setTyped] = useState("");
  const isAsTyped = JSON.stringify(parseFixedValue(typed, fixed.type)) === JSON.stringify(parameter.value);
  const valueText = isAsTyped ? typed : fixed.text;
  const style = [text("style"), text("explode")].filter(Boolean).join(" ");
  return (
    <fieldset className="grid grid-cols-[repeat(6,minmax(0,1fr))_auto] items-start gap-2 rounded-md border p-2.5">
      <SelectField
        label="Send"
        className="col-span-2"
        options={SOURCES}
        value={isFixed ? "value" : "from"}
        onChange={(source) => set({ from: undefined, value: undefined, [source]: "" })}
      />
      <TextField
        label={isFixed ? "Value" : "Argument"}
        className={isFixed ? "col-span-2" : "col-span-4"}
        mono
        name={name}
        hint={
          getIncompleteText(parameter.value) !== undefined &&
          "Expected a number, true, false, null, an array or an object."
        }
        value={isFixed ? valueText : text("from")}
        onChange={(value) => {
          setTyped(value);
          set(isFixed ? { value: parseFixedValue(value, fixed.type) } : { from: value }, "value");
        }}
      />
      {isFixed && (
        <SelectField
          label="Type"
          className="col-span-2"
          options={VALUE_TYPES}
          value={fixed.type}
          onChange={(type) => set({ value: parseFixedValue(valueText, type) })}
        />
      )}
      <Button look="quiet" aria-label="Remove this value" className="row-span-2 px-1.5!" onClick={() => onChange(null)}>
        <X />
      </Button>
      <SelectField
        label="In"
        className="col-span-2"
        options={PLACES}
        value={text("in")}
        onChange={(place) => set({ in: place, style: undefined, explode: undefined })}
      />
      <TextField
        label="Named"
        className="col-span-2"
        mono
        placeholder={text("from")}
        value={text("name")}
        onChange={(value) => set({ name: value || undefined }, "name")}
      />
      <SelectField
        label="Style"
        className="col-span-2"
        options={{ [style]: style, "": "Usual", ...STYLES[text("in")], json: "As JSON text" } as Record<string, string>}
        value={style}
        onChange={(chosen) => {
          const [named, explode] = chosen.split(" ");
          set({ style: named || undefined, explode: explode && explode === "true" });
        }}
      />
    </fieldset>
  );
}
