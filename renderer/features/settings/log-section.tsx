import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client.ts";
import { useSettings } from "../../api/queries.ts";
import { Confirm } from "../../ui/dialog.tsx";
import { SelectField } from "../../ui/form.tsx";
import { formatCount } from "../../ui/format.ts";
import { Section } from "../../ui/page.tsx";

const USUAL_DAYS = [7, 30, 90, 180, 365, 730];

export function LogSection(): ReactNode {
  const { retentionDays } = useSettings();
  const [shorter, setShorter] = useState<number>();
  const set = useMutation(api.settings.setRetention.mutationOptions());
  const choose = (choice: string): void => {
    const days = choice === "always" ? null : Number(choice);
    if (days !== null && days < (retentionDays ?? Infinity)) setShorter(days);
    else set.mutate({ days });
  };
  const periods = [...USUAL_DAYS, retentionDays ?? []].flat().map((days) => [days, formatCount(days, "day")]);
  return (
    <Section title="Activity log">
      <SelectField
        label="Delete entries after"
        className="w-44"
        value={String(retentionDays ?? "always")}
        options={{ ...Object.fromEntries(periods), always: "Never" }}
        onChange={choose}
      />
      {shorter !== undefined && (
        <Confirm
          title={`Keep only ${formatCount(shorter, "day")}?`}
          description="Older entries are deleted now, for good. To keep a copy, export them from Activity first."
          action="Delete older entries"
          onConfirm={() => set.mutate({ days: shorter })}
          onClose={() => setShorter(undefined)}
        />
      )}
    </Section>
  );
}
