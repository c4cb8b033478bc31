import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, type Inputs } from "../../../api/client.ts";
import { Button } from "../../../ui/button.tsx";
import { Section } from "../../../ui/page.tsx";
import { SecretValues } from "../../importers/secret-values.tsx";

type Values = Inputs["quickTool"]["create"];

interface Props {
  form: Values;
  onChange: (changes: Partial<Values>) => void;
}

/** Shows which values of the URL and the headers go to the vault, and offers an argument for an id in the path. */
export function QuickToolValues({ form, onChange }: Props): ReactNode {
  const { endpoint, headers, input_schema, secretOverrides } = form;
  const { data: values = [], isPlaceholderData } = useQuery(
    api.quickTool.listValues.queryOptions(
      { endpoint, headers, input_schema, secretOverrides },
      { placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  if (values.length === 0) return null;
  return (
    <Section title="Secrets" hint="A value that looks like a key goes to the vault unless you untick it.">
      <SecretValues
        values={values}
        onMark={(key, isSecret) => onChange({ secretOverrides: { ...secretOverrides, [key]: isSecret } })}
        renderAction={({ asArgument }) =>
          asArgument && (
            <Button disabled={isPlaceholderData} onClick={() => onChange(asArgument)}>
              Make it an argument
            </Button>
          )
        }
      />
    </Section>
  );
}
