import { useState } from "react";
import { useWindowState } from "../../../api/window-state.ts";
import type { FormValues } from "./form-values.ts";

const isSecretField = (name: string): boolean => name.startsWith("token_input.") || name === "env";

interface FormState {
  values: FormValues;
  setValues: (values: FormValues) => void;
  /** Whether the form opened with edits from an earlier visit, and has not been edited since. */
  isRestored: boolean;
  /** Returns to the initial values. */
  reset: () => void;
}

/**
 * A connection form's values. The edited fields, except secrets, are window state under `key`. Only those are restored,
 * so a field that was changed elsewhere in the meantime shows its new value.
 */
export function useFormValues(key: string, createInitialValues: () => FormValues): FormState {
  const [initialValues] = useState(createInitialValues);
  const [edits, setEdits] = useWindowState<FormValues>(key, {});
  const [values, setLocalValues] = useState({ ...initialValues, ...edits });
  const [isRestored, setRestored] = useState(Object.keys(edits).length > 0);
  const setValues = (next: FormValues): void => {
    setLocalValues(next);
    setRestored(false);
    const isEdited = ([name, value]: [string, string]): boolean => value !== (initialValues[name] ?? "");
    setEdits(Object.fromEntries(Object.entries(next).filter((entry) => isEdited(entry) && !isSecretField(entry[0]))));
  };
  return { values, setValues, isRestored, reset: () => setValues(initialValues) };
}
