import { type Replay, replayCases } from "../cases/replay.ts";
import { type Connection, connectionInputSchema, settingsFrom } from "../connections/connection.ts";
import type { ToolRuntimes } from "../execution/runtimes/runtime.ts";
import type { CheckedFolder } from "./check-folders.ts";
import type { Finding } from "./connection-file.ts";

/** For tool files with no `connection.json` beside them. */
const ANY_API = { account_alias: "API", base_url: "https://api.invalid", policy: { files: true } };

export interface FolderTest {
  caseCount: number;
  /** One for each case that fails, at its place in its file. */
  failures: Finding[];
}

/** Replays the folders' cases, with no data folder, secret or network. */
export async function testFolders(runtimes: ToolRuntimes, folders: CheckedFolder[]): Promise<FolderTest> {
  const test: FolderTest = { caseCount: 0, failures: [] };
  for (const { key, connection: file, tools } of folders) {
    const settings = file?.settings ?? settingsFrom(connectionInputSchema.parse(ANY_API));
    const connection: Connection = { id: "files", key, version: 0, unverified: false, settings, secret: null };
    for (const { path, kind, build, cases = [], placeOfCase } of tools) {
      const replays = await replayCases(runtimes, { connection, kind, build }, cases);
      test.caseCount += replays.length;
      for (const [index, replay] of replays.entries()) {
        if (replay.differences.length > 0)
          test.failures.push({ ...placeOfCase(index), message: explain(replay, path) });
      }
    }
  }
  return test;
}

function explain({ expected, differences, line }: Replay, toolPath: string): string {
  const thrownAt = line === undefined ? [] : [`Thrown at ${toolPath}:${line}`];
  return [`The case ${JSON.stringify(expected.name)} fails.`, ...differences, ...thrownAt].join("\n  ");
}
