import { dataDir } from "../support/data-dir.ts";
import { messageOf } from "../support/refusal.ts";
import { counted } from "../support/text.ts";
import { checkDatabase, checkFolder, checkKeychain } from "./doctor/data-folder.ts";
import { checkPorts } from "./doctor/ports.ts";
import { checkRuntime, checkWindow } from "./doctor/runtime.ts";
import { checkSandbox } from "./doctor/sandbox.ts";
import { failed, type Verdict } from "./doctor/verdict.ts";

const CHECKS: Record<string, (dir: string) => Verdict | Promise<Verdict>> = {
  Runtime: checkRuntime,
  Window: checkWindow,
  Folder: checkFolder,
  Database: checkDatabase,
  Keychain: checkKeychain,
  Ports: checkPorts,
  Sandbox: checkSandbox,
};

/** Prints a line for each check. It needs no passphrase, changes nothing, and can run beside the app. */
export async function doctor(): Promise<void> {
  let failures = 0;
  for (const [name, check] of Object.entries(CHECKS)) {
    const { state, text } = await Promise.try(check, dataDir()).catch((error: unknown) =>
      failed(`This could not be checked (${messageOf(error).split("\n", 1)[0]}).`, "Mend that, and run this again."),
    );
    if (state === "FAIL") failures += 1;
    console.log(`${state.padEnd(5)} ${name.padEnd(9)} ${text}`);
  }
  console.log(failures === 0 ? "No problems found." : `${counted(failures, "problem")} found.`);
  if (failures > 0) process.exitCode = 1;
}
