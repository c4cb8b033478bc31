import { counted } from "../support/text.ts";
import { checkFolders, formatFinding } from "../workspace/check-folders.ts";
import { readFolders } from "../workspace/folder.ts";
import { openFileTools } from "./file-tools.ts";

export async function validate(paths: string[]): Promise<void> {
  const folders = paths.flatMap((path) => readFolders(path));
  await using fileTools = openFileTools();
  const { checked, findings } = await checkFolders(folders, { validate: fileTools.validate, secrets: null });
  for (const finding of findings) console.log(formatFinding(finding));
  for (const each of checked.flatMap(({ advice }) => advice))
    console.log(formatFinding({ ...each, message: `Advice: ${each.message}` }));
  const toolCount = checked.flatMap(({ tools }) => tools).length;
  const connectionCount = checked.filter(({ connection }) => connection).length;
  const subjects = `${counted(toolCount, "tool")} and ${counted(connectionCount, "connection")}`;
  console.log(findings.length === 0 ? `No problems in ${subjects}.` : `${counted(findings.length, "problem")} found.`);
  if (findings.length > 0) process.exitCode = 1;
}
