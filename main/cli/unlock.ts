import type { Core } from "../core.ts";
import { dataDir } from "../support/data-dir.ts";
import { Refusal } from "../support/refusal.ts";
import type { Vault } from "../vault/vault.ts";

/** Opens the vault with the passphrase from the environment or a prompt. Returns false if there was none to be had. */
export async function unlockIfPossible(vault: Vault, { mayPrompt }: { mayPrompt: boolean }): Promise<boolean> {
  const { state } = vault.status();
  if (state === "locked") vault.requirePassphraseSlot();
  const canPrompt = mayPrompt && process.stdin.isTTY;
  const passphrase = process.env.TOOLBOOTH_PASSPHRASE || (canPrompt ? await prompt(state === "new") : undefined);
  if (passphrase === undefined) return false;
  await (state === "new" ? vault.setPassphrase(passphrase) : vault.unlock(passphrase));
  return true;
}

/** Runs a command on the data folder, beside any app that is serving it. */
export async function withOpenCore(work: (core: Core) => void | Promise<void>): Promise<void> {
  const core = (await import("../core.ts")).createCore(dataDir());
  try {
    if (!(await unlockIfPossible(core.vault, { mayPrompt: true }))) {
      throw new Refusal(
        "locked",
        "This command needs the passphrase. Set TOOLBOOTH_PASSPHRASE, or run it in a terminal.",
      );
    }
    await work(core);
  } finally {
    await core.close();
  }
}

async function prompt(isNew: boolean): Promise<string> {
  const { default: password } = await import("@inquirer/password");
  // On stderr, so that `TOKEN=$(toolbooth agent add …)` captures only the token.
  const ask = (message: string): Promise<string> => password({ message }, { output: process.stderr });
  if (!isNew) return ask("Passphrase:");
  const passphrase = await ask("Choose a passphrase for this data folder:");
  if (passphrase !== (await ask("Repeat it:"))) throw new Refusal("invalid", "The two passphrases differ.");
  return passphrase;
}
