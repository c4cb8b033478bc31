import { resolve } from "node:path";
import { Refusal } from "../support/refusal.ts";
import { counted } from "../support/text.ts";
import { exportFolders } from "../workspace/export.ts";
import { withOpenCore } from "./unlock.ts";

export function exportTo(dir: string, { force = false }: { force?: boolean }): Promise<void> {
  return withOpenCore(async (core) => {
    const report = await exportFolders(core, resolve(dir), { force }).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code !== "unconfirmed") throw error;
      throw new Refusal(error.code, `${error.message}\nApply them first, or add --force to replace them.`);
    });
    for (const { path, action, settingChanges } of report.changes)
      console.log([`${action === "delete" ? "Deleted" : "Replaced"} ${path}`, ...settingChanges].join("\n  "));
    for (const remark of report.remarks) console.log(remark);
    const subjects = `${counted(report.connections, "connection")} and ${counted(report.tools, "tool")}`;
    console.log(
      `Exported ${subjects} to ${dir}: ${counted(report.written, "file")} written, ${report.removed} removed.`,
    );
  });
}
