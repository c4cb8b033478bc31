import type { ToolSettings } from "../../../main/tools/tools.ts";
import { formatList } from "../../ui/format.ts";
import { PERMISSIONS } from "../tools/tool-controls.tsx";

/** Such as "Deny and disabled". Empty if `settings` has no restriction. */
export function formatStricterSettings({ permission, enabled, conditions }: ToolSettings): string {
  const labels = [
    permission && PERMISSIONS[permission].label,
    enabled === false && "disabled",
    conditions === null && "no conditions",
  ];
  return formatList(labels.flatMap((label) => label || []));
}
