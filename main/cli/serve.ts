import { dataDir } from "../support/data-dir.ts";
import { openStorage } from "../vault/storage.ts";
import type { Vault } from "../vault/vault.ts";
import { unlockIfPossible } from "./unlock.ts";

/** `restoredVault` is that of a backup which has just been restored. */
export async function serve({ port, json }: { port?: number; json?: boolean }, restoredVault?: Vault): Promise<void> {
  const storage = openStorage(dataDir());
  if (restoredVault) storage.vault.unlockFrom(restoredVault);
  const isLocked = storage.vault.status().state === "locked";
  // Stretching a passphrase takes longer than loading everything else, and runs on another thread meanwhile.
  const given = process.env.TOOLBOOTH_PASSPHRASE;
  const unlocking = isLocked && given ? storage.vault.unlock(given) : undefined;
  unlocking?.catch(() => undefined);
  const [{ buildCore }, { serveUntilStopped }] = await Promise.all([import("../core.ts"), import("./serving.ts")]);

  const core = buildCore(storage);
  const restoration = await serveUntilStopped(core, {
    port: port ?? core.settings.read().port,
    canRestore: true,
    // With no passphrase at hand, it is chosen or given in the browser.
    prepare: async () => unlocking ?? (!restoredVault && unlockIfPossible(core.vault, { mayPrompt: isLocked })),
    onReady: ({ mcp }, ui) => {
      const { state } = core.vault.status();
      const [mcpUrl, uiUrl] = [mcp.address?.url, state === "new" ? ui.oneTimeLink() : ui.url];
      if (json) return console.log(JSON.stringify({ mcpUrl, uiUrl }));
      const next = {
        new: "Open this link to choose a passphrase. It works once.",
        locked: "Agents are refused until you unlock it there.",
        open: "Sign in there with your passphrase.",
      };
      console.log(`Toolbooth is serving ${core.store.dataDir}\n  MCP  ${mcpUrl}\n  UI   ${uiUrl}\n${next[state]}`);
    },
  });
  if (!restoration) return;
  await restoration.finish();
  await serve({ port, json }, restoration.vault);
}
