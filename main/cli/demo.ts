import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createCore } from "../core.ts";
import { throwawayKeychain } from "../demo/throwaway-keychain.ts";
import { playDemoAgent, prepareDemo } from "../demo/tour.ts";
import { setLogTarget } from "../platform/logger.ts";
import { serveUntilStopped } from "./serving.ts";
import { runInWindow } from "./window.ts";

export async function demo(): Promise<void> {
  await using folder = await mkdtempDisposable(join(tmpdir(), "toolbooth-demo-"));
  // A record logged after the directory is removed would create it again.
  using cleanup = new DisposableStack();
  cleanup.defer(() => setLogTarget(null));
  setLogTarget({ dataDirectory: folder.path, processName: "demo" });
  if (await runInWindow(["--demo"], { TOOLBOOTH_DATA_DIR: folder.path })) return;

  const core = createCore(folder.path, throwawayKeychain());
  await serveUntilStopped(core, {
    port: 0,
    canRestore: false,
    prepare: () => core.vault.tryKeychain(),
    onReady: async (service, ui) => {
      const agent = await prepareDemo(service);
      console.log(`\n  MCP  ${agent.mcpUrl}\n  UI   ${ui.oneTimeLink()}\nOpen the UI link. It signs you in, once.`);
      void playDemoAgent(agent);
    },
  });
}
