import type { ReactNode } from "react";
import type { ValueView } from "../../../main/importers/import.ts";
import { Checkbox } from "../../ui/form.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { List } from "../../ui/page.tsx";

const LOCATION_LABELS = { path: "Path segment", query: "Query parameter", header: "Header", body: "Body field" };

const ROLE_HINTS = {
  secret: "Goes to the vault of a new connection",
  masked: "Not kept: it becomes an argument",
  plain: "",
};

interface Props<Value> {
  values: Value[];
  onMark: (key: string, isSecret: boolean) => void;
  renderAction?: (value: Value) => ReactNode;
}

/** The literal values of a request, each of which can be marked as secret or not. */
export function SecretValues<Value extends ValueView>({ values, onMark, renderAction }: Props<Value>): ReactNode {
  return (
    <List>
      {values.map((value) => {
        const { key, in: location, name, role, text } = value;
        const label = location === "path" ? LOCATION_LABELS.path : `${LOCATION_LABELS[location]} ${name}`;
        return (
          <li key={key} role="group" aria-label={label} className="flex items-center gap-3 px-3 py-2">
            <div className="min-w-0 flex-1">
              <code className="block truncate font-medium">
                <InertText>{text ?? "••••••••"}</InertText>
              </code>
              <span className="block text-xs wrap-anywhere text-muted">
                <InertText>{[label, ROLE_HINTS[role]].filter(Boolean).join(" · ")}</InertText>
              </span>
            </div>
            {renderAction?.(value)}
            <Checkbox checked={role !== "plain"} onChange={(isSecret) => onMark(key, isSecret)}>
              Secret
            </Checkbox>
          </li>
        );
      })}
    </List>
  );
}
