import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { apiRouter } from "../../main/api/router.ts";
import { createCore } from "../../main/core.ts";
import { throwawayKeychain } from "../../main/demo/throwaway-keychain.ts";
import { SECRET } from "../fakes/api.ts";
import { PASSPHRASE } from "../support/command.ts";
import { makeTempDir, removeDir } from "../support/files.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const NEW_PASSPHRASE = "the current passphrase";

async function startApp() {
  const app = await Toolbooth.start();
  onTestFinished(() => app.dispose());
  return app;
}

async function createBackup() {
  const [app, directory] = [await startApp(), makeTempDir()];
  onTestFinished(() => removeDir(directory));
  const [connection, path] = [await app.addConnection(), join(directory, "backup.db")];
  await app.windowApi().backups.create({ path });
  return { app, connection, directory, path };
}

test.each(["the same", "another"])("a restore into %s data directory keeps the current passphrase", async (target) => {
  const { app: source, connection, path } = await createBackup();
  const app = target === "another" ? await startApp() : source;
  await app.core.vault.setPassphrase(NEW_PASSPHRASE);
  const restart = Promise.withResolvers();
  await app.windowApi({ restartWith: restart.resolve }).backups.restore({ path, passphrase: PASSPHRASE });
  await app.stop();
  await (await restart.promise).finish();

  const core = createCore(app.dataDir);
  onTestFinished(() => core.close());
  await expect(core.vault.unlock(PASSPHRASE)).rejects.toThrow("passphrase is wrong");
  await core.vault.unlock(NEW_PASSPHRASE);
  expect(core.connections.accountOf(core.connections.get(connection.id)).secrets).toEqual({ token: SECRET });
});

test("Cancel stops a restore and a backup, and leaves no file", async () => {
  const { app, directory, path } = await createBackup();
  const restorations = [];
  const context = {
    core: app.core,
    service: app.service,
    shell: { kind: "desktop", restartWith: (each) => restorations.push(each) },
  };
  for (const send of [
    ({ backups }) => backups.restore({ path, passphrase: PASSPHRASE }),
    ({ backups }) => backups.create({ path: join(directory, "second.db") }),
  ]) {
    const controller = new AbortController();
    const request = send(apiRouter.createCaller(context, { signal: controller.signal }));
    controller.abort();
    await expect(request).rejects.toThrow("aborted");
  }
  const leftovers = readdirSync(app.dataDir).filter((name) => name.includes("restor"));
  expect([restorations, leftovers, readdirSync(directory)]).toEqual([[], [], ["backup.db"]]);
});

test("a backup needs a passphrase", async () => {
  const directory = makeTempDir();
  const core = createCore(directory, throwawayKeychain());
  onTestFinished(() => core.close().then(() => removeDir(directory)));
  await core.vault.tryKeychain();
  const ui = apiRouter.createCaller({ core, shell: { kind: "desktop" } });
  await expect(ui.backups.create({ path: join(directory, "backup.db") })).rejects.toThrow("Set a passphrase first");
});
