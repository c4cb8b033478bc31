import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api } from "../../api/client.ts";
import type { Draft } from "./use-draft.ts";
import { fetchValidation, type Validation, VALIDATION_QUERY_OPTIONS } from "./validation-query.ts";

export type Definition = NonNullable<Validation["definition"]>;

const PAUSE_IN_TYPING_MS = 150;
const NONE: never[] = [];

export interface LiveValidation {
  /** Null until the first check is back. */
  problems: Validation["problems"] | null;
  advice: Validation["advice"];
  whyNotSaved: string | undefined;
  /** The last that could be read, so that the preview does not blink while a line is half typed. */
  definition: Definition | null;
  isDefinitionCurrent: boolean;
  validateNow: () => Promise<Validation>;
}

/** Validates the text at each pause in typing, and cancels the validation of the previous text. */
export function useValidation({ kind, text }: Draft, connectionId: string): LiveValidation {
  const [source, setSource] = useState(text);
  const { data } = useQuery(
    api.tools.validate.queryOptions(
      { kind, source, connectionId },
      { ...VALIDATION_QUERY_OPTIONS, placeholderData: keepPreviousData },
    ),
  );
  useEffect(() => {
    const timer = setTimeout(() => setSource(text), PAUSE_IN_TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);

  const [definition, setDefinition] = useState<Definition | null>(null);
  if (data?.definition && data.definition !== definition) setDefinition(data.definition);

  return {
    problems: data?.problems ?? null,
    advice: data?.advice ?? NONE,
    whyNotSaved: source === text ? data?.whyNotSaved : undefined,
    definition,
    isDefinitionCurrent: data?.definition === definition,
    validateNow: () => {
      setSource(text);
      return fetchValidation({ kind, source: text, connectionId });
    },
  };
}
