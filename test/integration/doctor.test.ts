import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { Settings } from "../../main/store/settings.ts";
import { Store } from "../../main/store/store.ts";
import { KeySlots } from "../../main/vault/key-slots.ts";
import { freePort } from "../fakes/api.ts";
import { PASSPHRASE, ROOT, runCommand, startServe } from "../support/command.ts";
import { prepareDataDirectory } from "../support/data-directory.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";

function tempDir() {
  const dir = makeTempDir();
  onTestFinished(() => removeDir(dir));
  return dir;
}

async function dataFolder(prepare = () => undefined) {
  const [dir, port] = [tempDir(), await freePort()];
  const store = new Store(dir);
  new Settings(store).set("port", port);
  prepare(store);
  store.close();
  return { dir, port, file: join(dir, "toolbooth.db") };
}

async function occupy(port) {
  const server = createServer((_, response) => response.writeHead(401).end());
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
}

/** Each check's line without its name, by that name. */
function linesOf(stdout) {
  return Object.fromEntries(
    Array.from(stdout.matchAll(/^(ok|note|FAIL) +(\w+) +(.*)$/gm), ([, state, name, text]) => [
      name,
      `${state} ${text}`,
    ]),
  );
}

async function doctor(dir, env) {
  const { code, stdout, stderr } = await runCommand(["doctor"], { TOOLBOOTH_DATA_DIR: dir, ...env });
  expect(stderr).toBe("");
  return { code, ...linesOf(stdout) };
}

const like = (pattern) => expect.stringMatching(pattern);
const contentsOf = (dir) => readdirSync(dir).map((name) => [name, readFileSync(join(dir, name)).toString("base64")]);

test("a sound folder passes with no passphrase and no Electron, and is left as it was", async () => {
  const { dir, port } = await dataFolder((store) => {
    new KeySlots(store).put("keychain", { wrappedKey: Buffer.from("wrapped"), details: "" });
    store.database.pragma("user_version = 1");
  });
  const before = contentsOf(dir);
  expect(await doctor(dir, { DISPLAY: ":99", ELECTRON_OVERRIDE_DIST_PATH: tempDir() })).toEqual({
    code: 0,
    Runtime: like(/^ok .*Node 26/),
    Window: like(/^note Electron is not downloaded.*serve works/),
    Folder: like(/^ok /),
    Database: like(/^ok .*integrity check.*up to date/),
    Keychain: like(/^note .*only a keychain slot, so commands and serve cannot open it/),
    Ports: like(`^ok .*${port}, is free`),
    Sandbox: like(/^ok A handler ran/),
  });
  expect(contentsOf(dir)).toEqual(before);
});

test("a folder that does not exist is not made", async () => {
  const dir = join(tempDir(), "new");
  expect(await doctor(dir)).toMatchObject({ Folder: like(/^ok .*does not exist yet/), Database: like(/^ok /) });
  expect(existsSync(dir)).toBe(false);
});

test("the running app may hold the port, and a crash's journal is read but left alone", async () => {
  const { dir, port, file } = await dataFolder();
  prepareDataDirectory(dir);
  const app = await startServe({ TOOLBOOTH_DATA_DIR: dir, TOOLBOOTH_PASSPHRASE: PASSPHRASE }, port);
  onTestFinished(() => app.stop());
  expect(await doctor(dir)).toMatchObject({
    code: 0,
    Ports: `ok Toolbooth is running, and answers on port ${port}.`,
    Keychain: like(/^ok .*has a passphrase.*no keychain slot/),
  });
  expect((await fetch(app.mcpUrl)).status).toBe(401);

  await app.stop("SIGKILL");
  const stored = () => [file, `${file}-wal`].map((path) => readFileSync(path).toString("base64"));
  const before = stored();
  expect(await doctor(dir)).toMatchObject({ code: 0, Ports: like(/not running/), Keychain: like(/has a passphrase/) });
  expect(stored()).toEqual(before);
});

test("a port that another program holds is a finding, even while the app serves elsewhere", async () => {
  const { dir, port } = await dataFolder();
  await occupy(port);
  const finding = { code: 1, Ports: like(/^FAIL .*held by another program.*choose another port/) };
  expect(await doctor(dir)).toMatchObject(finding);
  const app = await startServe({ TOOLBOOTH_DATA_DIR: prepareDataDirectory(dir), TOOLBOOTH_PASSPHRASE: PASSPHRASE });
  onTestFinished(() => app.stop());
  expect(await doctor(dir)).toMatchObject(finding);
});

test("a sign-in's callback port that is taken is noted", async () => {
  const [{ dir }, callback_port] = [await dataFolder(), await freePort()];
  const connection = {
    account_alias: "Desk",
    provider: "zendesk",
    base_url: "acme",
    auth_type: "oauth2",
    auth_options: { callback_port },
    token_input: { client_id: "id" },
  };
  const tools = writeFiles(tempDir(), { "desk/connection.json": connection });
  const applied = await runCommand(["apply", tools], { TOOLBOOTH_DATA_DIR: dir, TOOLBOOTH_PASSPHRASE: PASSPHRASE });
  expect(applied).toMatchObject({ code: 0, stderr: "" });
  await occupy(callback_port);
  expect(await doctor(dir)).toMatchObject({
    code: 0,
    Ports: like(`^note .*Port ${callback_port}, which a browser sign-in`),
  });
});

test("a newer database and loose permissions are findings", async () => {
  const { dir, file } = await dataFolder((store) => store.database.pragma("user_version = 999"));
  chmodSync(file, 0o644);
  expect(await doctor(dir)).toMatchObject({
    code: 1,
    Database: like(/^FAIL A newer Toolbooth.*Update/),
    Folder: `FAIL Other users have access to Toolbooth's data. Run: chmod go-rwx '${file}'`,
  });
});

test.each([
  ["its last page", (bytes) => bytes.fill(0xff, bytes.length - 4096)],
  ["its header", (bytes) => bytes.fill(0xff, 0, 100)],
])("damage to %s is a finding", async (_, damage) => {
  const { dir, file } = await dataFolder();
  writeFileSync(file, damage(readFileSync(file)));
  expect(await doctor(dir)).toMatchObject({
    code: 1,
    Database: like(/^FAIL .*is damaged.*restore a backup/),
    Sandbox: like(/^ok/),
  });
});

test("an installation that lacks files, or whose sandbox is not confined, fails", async () => {
  const [{ dir }, copy] = [await dataFolder(), tempDir()];
  for (const part of ["package.json", "dist/main", "dist/sandbox"])
    cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const run = () =>
    linesOf(
      spawnSync(process.execPath, [join(copy, "dist/main/cli.js"), "doctor"], {
        env: { TOOLBOOTH_DATA_DIR: dir },
        encoding: "utf8",
      }).stdout,
    );

  const chunks = join(copy, "dist/main/chunks");
  for (const path of readdirSync(chunks).map((name) => join(chunks, name))) {
    const text = readFileSync(path, "utf8");
    writeFileSync(path, text.replace('"--allow-addons",', '"--allow-addons", "--allow-net", "--allow-fs-write=*",'));
  }
  expect(run()).toMatchObject({
    Runtime: like(/^FAIL .*is missing. Install Toolbooth again/),
    Sandbox: like(/^FAIL The sandbox can write files, use the network\./),
  });
  writeFileSync(join(copy, "dist/sandbox/process.mjs"), "");
  expect(run().Sandbox).toMatch(/^FAIL A handler did not run/);
});
