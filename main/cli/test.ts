import { counted } from "../support/text.ts";
import { checkFolders, formatFinding } from "../workspace/check-folders.ts";
import { readFolders } from "../workspace/folder.ts";
import { testFolders } from "../workspace/test-folders.ts";
import { openFileTools } from "./file-tools.ts";

export async function test(paths: string[]): Promise<void> {
  const folders = paths.flatMap((path) => readFolders(path, { withCompanions: true }));
  await using fileTools = openFileTools();
  const { checked, findings } = await checkFolders(folders, { validate: fileTools.validate, secrets: null });
  const { caseCount, failures } = await testFolders(fileTools.runtimes, checked);
  for (const finding of [...findings, ...failures]) console.log(formatFinding(finding));

  const untested = checked.flatMap(({ tools }) => tools).filter(({ cases }) => !cases?.length).length;
  const summary = [
    `${caseCount - failures.length} of ${counted(caseCount, "case")} passed.`,
    untested > 0 && `${counted(untested, "tool")} with no cases.`,
    findings.length > 0 && `${counted(findings.length, "problem")} in the files.`,
  ];
  console.log(summary.filter(Boolean).join(" "));
  if (findings.length + failures.length > 0) process.exitCode = 1;
}
