import { type ReactNode, useState } from "react";
import { TextField } from "../../../ui/form.tsx";
import { createIncompleteValue, getIncompleteText } from "./form-source.ts";
import { readObject, textAt, withText, withValue } from "./json-fields.ts";

interface Props {
  label: string;
  /** The dotted path of the object in `source`. */
  name: string;
  hint: string;
  placeholder?: string;
  source: string;
  onChange: (source: string, name: string) => void;
}

/** The text of the value at the dotted path `name`, complete or not. */
export function getFieldText(source: string, name: string): string {
  const text = textAt(source, name.split("."));
  if (!text.startsWith('"')) return text;
  const value = JSON.parse(text) as string;
  return getIncompleteText(value) ?? value;
}

export function isInvalidObject(text: string): boolean {
  return text.trim() !== "" && !readObject(text);
}

/** Edits the JSON text of one object of the form's source. */
export function JsonObjectField({ source, onChange, ...field }: Props): ReactNode {
  const { name } = field;
  // Storing normalizes white space and comments. The input is shown as typed while the source has the result.
  const [lastEdit, setLastEdit] = useState<{ typed: string; stored: string }>();
  const stored = getFieldText(source, name);
  const value = lastEdit?.stored === stored ? lastEdit.typed : stored;
  const setText = (typed: string): void => {
    const path = name.split(".");
    const changed = isInvalidObject(typed)
      ? withValue(source, path, createIncompleteValue(typed))
      : withText(source, path, typed);
    setLastEdit({ typed, stored: getFieldText(changed, name) });
    onChange(changed, name);
  };
  const rows = Math.min(18, Math.max(2, value.split("\n").length));
  return <TextField mono {...field} {...{ rows, value }} onChange={setText} />;
}
