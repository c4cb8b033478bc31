import type { ReactNode } from "react";
import { Section } from "../../ui/page.tsx";
import { ModelForm } from "./model-form.tsx";
import { useModel } from "./use-model.ts";

export function ModelSection(): ReactNode {
  const model = useModel();
  return (
    <Section title="Model" hint="For the Schema Assistant and the Playground. Nothing else needs one.">
      {model !== undefined && <ModelForm model={model} />}
    </Section>
  );
}
