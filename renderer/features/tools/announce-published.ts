import { toast } from "sonner";
import type { Outputs } from "../../api/client.ts";
import { formatList } from "../../ui/format.ts";

export function announcePublished({ tool, agentsNeedingRestart }: Outputs["tools"]["publish"]): void {
  const restart =
    agentsNeedingRestart.length > 0 ? `Restart ${formatList(agentsNeedingRestart)} to see the change.` : undefined;
  toast.success(`Published ${tool.name}.`, { description: restart, duration: restart ? 12_000 : undefined });
}
