import { execFileSync } from "node:child_process";
import { existsSync, globSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectionInputSchema } from "../../main/connections/connection.ts";
import { SECRET } from "../fakes/api.ts";
import { PASSPHRASE, ROOT, runCommand } from "../support/command.ts";
import { prepareDataDirectory } from "../support/data-directory.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { runCommandInProcess } from "../support/in-process-command.ts";
import { previewImport } from "../support/import-preview.ts";
import { httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const REFUND_CASE = {
  name: "Refunds five",
  input: { amount: 5 },
  requests: [{ method: "POST", path: "/refunds", body: { amount: 5 }, reply: { body: { id: "r1" } } }],
  result: { refundId: "r1" },
};

const BILLING = {
  "billing/connection.json": {
    base_url: "https://billing.example.com/v1",
    token_input: { token: "${TOOLBOOTH_SECRET_MINE}" },
    tools: { refund: { permission: "allow" } },
  },
  "billing/Refund it.tool.ts": REFUND_TOOL,
  "billing/Refund it.cases.json": { cases: [REFUND_CASE] },
};

function folderOf(files = {}) {
  const dir = writeFiles(makeTempDir(), files);
  onTestFinished(() => removeDir(dir));
  return dir;
}

async function ownApp() {
  const app = await Toolbooth.start();
  onTestFinished(() => app.dispose());
  return app;
}

function textsIn(dir) {
  const paths = globSync(["**/*", ".*/*"], { cwd: dir }).filter((path) => statSync(join(dir, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), "utf8")]));
}

function commandOn(dataDir, secrets = { TOOLBOOTH_SECRET_MINE: SECRET }, run = runCommandInProcess) {
  return (...args) => run(args, { TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE, ...secrets });
}

describe("export", () => {
  test.each([[[]], [["--publish"]]])(
    "then apply %j to a new data folder and export again gives the same files, with no secret",
    async (flags) => {
      const app = await ownApp();
      const add = (fields) =>
        app.core.connections.create(connectionInputSchema.parse({ base_url: "https://api.example.com", ...fields }));
      const billing = add({
        account_alias: "Billing",
        production: true,
        tool_prefix: "b_",
        policy: { paths: ["POST /refunds"] },
        token_input: { token: SECRET },
      });
      const crm = add({
        account_alias: "CRM",
        proxy_url: "http://me:proxy-pass-1@proxy.example.com:8080",
        token_input: { username: "me@example.com", password: "" },
      });
      add({
        account_alias: "Support",
        provider: "zendesk",
        base_url: "acme",
        auth_options: { grant: "client_credentials" },
        token_input: { client_id: "client-1", client_secret: "oauth-secret-1" },
      });
      // These two would share a variable.
      add({
        account_alias: "a",
        auth_options: { headers: { "X-A": "{b_key}" } },
        token_input: { b_key: "first-secret-1" },
      });
      add({ account_alias: "a b", auth_options: { in: "query", name: "k" }, token_input: { key: "second-secret-2" } });

      const refund = await app.publish(billing, REFUND_TOOL);
      app.configure(refund, {
        askAt: "write",
        conditions: { required: ["amount"], properties: { amount: { type: "number", maximum: 5 } } },
      });
      await app.windowApi().cases.put({ id: refund.id, version: 0, cases: [REFUND_CASE] });
      app.configure(
        await app.publish(crm, httpTool({ endpoint: "/a" }, {}, { name: "Find it" }), { permission: "allow" }),
        { enabled: false },
      );
      await app.publish(crm, toolSource("Ping", "return 1;"), { permission: "deny" });
      await app.save(crm, toolSource("ping", "return 2;"));
      const archived = await app.save(crm, toolSource("old", ""));
      app.core.tools.archive(archived.id, archived.version);

      const [first, second] = [folderOf(), folderOf()];
      expect((await commandOn(app.dataDir)("export", first)).stdout).toContain("Exported 5 connections and 4 tools");
      const secrets = {
        TOOLBOOTH_SECRET_BILLING_TOKEN: SECRET,
        TOOLBOOTH_SECRET_CRM_USERNAME: "me@example.com",
        TOOLBOOTH_SECRET_CRM_PROXY_USERNAME: "me",
        TOOLBOOTH_SECRET_CRM_PROXY_PASSWORD: "proxy-pass-1",
        TOOLBOOTH_SECRET_SUPPORT_CLIENT_ID: "client-1",
        TOOLBOOTH_SECRET_SUPPORT_CLIENT_SECRET: "oauth-secret-1",
        TOOLBOOTH_SECRET_A_B_KEY: "first-secret-1",
        TOOLBOOTH_SECRET_A_B_KEY_2: "second-secret-2",
      };
      const elsewhere = commandOn(prepareDataDirectory(folderOf()), secrets, runCommand);
      expect(await elsewhere("apply", first, ...flags)).toMatchObject({ code: 0, stderr: "" });
      await elsewhere("export", second);

      expect(textsIn(second)).toEqual(textsIn(first));
      expect(
        Object.values(secrets).flatMap((secret) => (secret.length > 7 ? filesContaining(first, secret) : [])),
      ).toEqual([]);
      expect(JSON.parse(textsIn(first)[join("crm", "connection.json")]).tools).toEqual({
        find_it: { enabled: false, permission: "allow" },
        Ping: { enabled: true, permission: "deny" },
        ping: { enabled: false, permission: "ask", ask_at: "call", conditions: null },
      });
      expect((await commandOn(app.dataDir, secrets)("apply", first)).stdout).not.toMatch(/: (?:changed|added)/);
    },
  );

  test("gives files that check in the user's own editor", async () => {
    const [command, dir] = [commandOn(prepareDataDirectory(folderOf())), folderOf()];
    await command(
      "apply",
      folderOf({ ...BILLING, "billing/find.tool.json": httpTool({ endpoint: "/a", method: "GET" }) }),
    );
    await command("export", dir);
    const tsc = () =>
      execFileSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", dir], { encoding: "utf8" });
    writeFiles(dir, { "billing/second.tool.ts": toolSource("second", "return 1;") });
    expect(tsc()).toBe("");
    writeFiles(dir, { "billing/second.tool.ts": toolSource("second", "return input.missing;") });
    expect(tsc).toThrow("Command failed");

    const read = (path) => JSON.parse(readFileSync(join(dir, path), "utf8"));
    const schemaPaths = {
      "connection.json": join("billing", read("billing/connection.json").$schema),
      "Refund it.cases.json": join("billing", read("billing/Refund it.cases.json").$schema),
      "find.tool.json": read(".vscode/settings.json")["json.schemas"][0].url,
    };
    for (const [name, schemaPath] of Object.entries(schemaPaths)) {
      const fits = new Ajv({ strict: false }).compile(read(schemaPath));
      expect([name, fits(read(`billing/${name}`)), fits({ ...read(`billing/${name}`), typo: 1 })]).toEqual([
        name,
        true,
        false,
      ]);
    }
  });

  test("keeps the folder's own names, removes what is gone, and replaces no edit that it has not seen", async () => {
    const app = await ownApp();
    const command = commandOn(app.dataDir);
    const dir = folderOf({ ...BILLING, "billing/gone.tool.ts": toolSource("gone", ""), "tsconfig.json": "{}" });
    await command("apply", dir, "--publish");
    app.core.store.catchUp();
    const gone = app.core.tools.all().find(({ draftName }) => draftName === "gone");
    app.core.tools.delete(gone.id, gone.version);
    writeFiles(dir, { "billing/Refund it.tool.ts": `${REFUND_TOOL}// mine`, "billing/new.tool.ts": "// started" });

    const before = textsIn(dir);
    expect(await command("export", dir)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Refund it\.tool\.ts\n.*--force/),
    });
    expect(textsIn(dir)).toEqual(before);

    const forced = await commandOn(app.dataDir, {}, runCommand)("export", dir, "--force");
    expect(forced.stdout).toMatch(/new\.tool\.ts is not in Toolbooth[^]*1 removed/);
    expect(globSync("billing/*.tool.ts", { cwd: dir }).sort()).toEqual([
      join("billing", "Refund it.tool.ts"),
      join("billing", "new.tool.ts"),
    ]);
    expect(textsIn(dir)).toMatchObject({
      "tsconfig.json": "{}",
      [join("billing", "connection.json")]: expect.stringContaining("SECRET_MINE"),
    });
    writeFiles(dir, { "billing/Refund it.tool.ts": `\uFEFF${REFUND_TOOL.replaceAll("\n", "\r\n")}` });
    expect((await command("export", dir)).stdout).toContain("0 files written");
  });

  test("writes the newest revision, unless the administrator has gone back from it", async () => {
    const app = await ownApp();
    const { connection, tool } = await app.setUp(REFUND_TOOL);
    const [ui, path] = [app.windowApi(), folderOf()];
    const exported = async () => {
      const { remarks } = await ui.folders.export({ path, force: false });
      return [readFileSync(join(path, connection.key, "refund.tool.ts"), "utf8"), remarks];
    };
    await app.save(connection, `${REFUND_TOOL}// bad`, tool.id);
    expect(await exported()).toEqual([
      `${REFUND_TOOL}// bad`,
      [expect.stringContaining("revision 2, while agents have 1")],
    ]);
    await app.publishSaved(app.core.tools.get(tool.id));
    await ui.tools.publish({ ...app.core.tools.get(tool.id), revision: 1, enable: true });
    expect(await exported()).toEqual([REFUND_TOOL, []]);
  });

  test("refuses a secret that was pasted into a tool, and a revision that was changed in the database", async () => {
    const app = await ownApp();
    const connection = await app.addConnection();
    const path = join(folderOf(), "out");
    const exporting = () => app.windowApi().folders.export({ path, force: true });
    const { id } = await app.save(connection, `// first\n// ${encodeURIComponent("added/later")}\n${REFUND_TOOL}`);
    app.amend(connection, { token_input: { token: "added/later" } });
    await expect(exporting()).rejects.toThrow("refund.tool.ts would hold a stored secret, at line 2");
    app.core.store.database.prepare("UPDATE revisions SET source = ? WHERE tool_id = ?").run(REFUND_TOOL, id);
    await expect(exporting()).rejects.toThrow("could not be verified");
    expect(existsSync(path)).toBe(false);
  });
});

describe("a folder that is edited in git and in the window", () => {
  async function setUp(files = BILLING) {
    const [app, dir] = [await ownApp(), folderOf(files)];
    const command = commandOn(app.dataDir);
    await command("apply", dir, "--publish");
    const ui = app.windowApi();
    return {
      app,
      ui,
      dir,
      command,
      tool: (await ui.tools.list())[0],
      exporting: () => ui.folders.export({ path: dir, force: false }),
    };
  }

  test("never loses a Deny that was typed in the file", async () => {
    const { app, dir, command, exporting } = await setUp();
    writeFiles(dir, {
      "billing/connection.json": { ...BILLING["billing/connection.json"], tools: { refund: { permission: "deny" } } },
    });
    expect((await previewImport(app, dir)).connections[0].stricterSettings).toEqual([
      { name: "refund", settings: { permission: "deny" } },
    ]);
    expect((await command("apply", dir)).stdout).toContain("refund: its settings in the file were not taken");
    await expect(exporting()).rejects.toThrow("connection.json");
  });

  test("loses no case that was saved in the window, and drops one that was deleted in the file", async () => {
    const { ui, dir, command, tool } = await setUp();
    const { version, cases } = await ui.cases.list(tool);
    await ui.cases.put({ id: tool.id, version, cases: [...cases, { name: "From the window" }] });
    writeFiles(dir, { "billing/Refund it.cases.json": { cases: [{ name: "From git" }] } });
    await command("apply", dir);
    expect((await ui.cases.list(tool)).cases.map(({ name }) => name)).toEqual(["From git", "From the window"]);
  });

  test("keeps a renamed tool in its file, and never loads two files into one tool", async () => {
    const { app, ui, dir, command, tool, exporting } = await setUp();
    const renamed = REFUND_TOOL.replace('"refund"', '"payback"');
    await app.save({ id: tool.connectionId }, renamed, tool.id);
    writeFiles(dir, { "billing/Refund it.tool.ts": renamed, "billing/old.tool.ts": REFUND_TOOL });
    await command("apply", dir, "--publish");
    expect((await ui.tools.list()).map(({ name, permission }) => `${name} ${permission}`)).toEqual([
      "refund allow",
      "payback ask",
    ]);
    await exporting();
    expect(textsIn(dir)).toMatchObject({
      [join("billing", "Refund it.tool.ts")]: renamed,
      [join("billing", "old.tool.ts")]: REFUND_TOOL,
    });
  });

  test.each(["Refund it", "payback"])("renames a tool by its file %s, and an agent's Deny follows", async (stem) => {
    const { app, ui, dir, command, tool } = await setUp();
    for (const ending of ["tool.ts", "cases.json"]) {
      renameSync(join(dir, `billing/Refund it.${ending}`), join(dir, `billing/${stem}.${ending}`));
    }
    const barred = await app.connect(
      app.addAgent({ connectionIds: [tool.connectionId], exceptions: { [tool.id]: "deny" } }),
    );
    const granted = await app.connect(app.addAgent({ toolIds: [tool.id] }));
    writeFiles(dir, {
      "billing/connection.json": { ...BILLING["billing/connection.json"], tools: {} },
      [`billing/${stem}.tool.ts`]: REFUND_TOOL.replace('"refund"', '"payback"'),
    });
    expect((await previewImport(app, dir)).connections[0].tools).toEqual([
      { name: "payback", change: "changed", formerName: "refund" },
    ]);
    expect((await command("apply", dir, "--publish")).stdout).toContain("its file renames refund to payback");
    expect([await barred.toolNames(), await granted.toolNames()]).toEqual([[], ["payback"]]);
    expect(await ui.tools.list()).toMatchObject([{ id: tool.id, permission: "allow" }]);
    expect((await command("apply", dir, "--publish")).stdout).toContain("payback: unchanged");
  });

  test.each([
    ["beside the old file", { a: "" }, true],
    ["with another change", { a: "// more" }, false],
    ["in two copies", { a: "", b: "" }, false],
  ])("takes a new name %s for a new tool", async (_, endings, keepsOldFile) => {
    const { app, dir } = await setUp();
    if (!keepsOldFile) for (const ending of ["tool.ts", "cases.json"]) rmSync(join(dir, `billing/Refund it.${ending}`));
    writeFiles(dir, { "billing/connection.json": { ...BILLING["billing/connection.json"], tools: {} } });
    for (const [name, ending] of Object.entries(endings)) {
      writeFiles(dir, { [`billing/${name}.tool.ts`]: REFUND_TOOL.replace('"refund"', `"${name}"`) + ending });
    }
    const { tools } = (await previewImport(app, dir)).connections[0];
    expect(tools.filter(({ change }) => change === "added").map(({ name }) => name)).toEqual(Object.keys(endings));
  });

  test("names the connected agents that will not hear of what apply publishes", async () => {
    const { app, dir, command, tool } = await setUp();
    const [deaf, barred] = [app.addAgent({ toolIds: [tool.id] }), app.addAgent()];
    for (const { token } of [deaf, barred]) {
      await fetch(app.mcpUrl, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: "{}" });
    }
    app.addAgent({ toolIds: [tool.id] });
    writeFiles(dir, { "billing/Refund it.tool.ts": `${REFUND_TOOL}// changed` });
    const notices = async (...options) => (await command("apply", dir, ...options)).stdout.match(/^Restart.*/gm);
    expect(await notices()).toBeNull();
    expect(await notices("--publish")).toEqual([`Restart ${deaf.name} to see the change.`]);
    expect(await notices("--publish")).toBeNull();
  });

  test("is still valid after an export, which names what does not belong", async () => {
    const { "billing/Refund it.cases.json": cases, ...files } = BILLING;
    const { ui, dir, command, exporting } = await setUp({ ...files, "billing/refund it.cases.json": cases });
    writeFiles(dir, { "gone/connection.json": { base_url: "https://gone.example.com" } });
    expect((await exporting()).remarks).toEqual([expect.stringContaining("gone is not a connection")]);
    expect(await command("test", dir)).toMatchObject({ code: 0 });
    await expect(ui.folders.export({ path: join(dir, "billing"), force: true })).rejects.toThrow(
      "one connection's folder",
    );
  });
});

describe("toolbooth test", () => {
  test("replays a folder, a tool or a file of cases, with no data folder or secret", async () => {
    const dir = folderOf({ ...BILLING, "billing/other.tool.json": httpTool({ endpoint: "/a" }) });
    const dataDir = join(dir, "unused");
    const command = commandOn(dataDir, {}, runCommand);
    expect(await command("test", dir)).toMatchObject({
      code: 0,
      stdout: "1 of 1 case passed. 1 tool with no cases.\n",
    });
    const files = ["tool.ts", "cases.json"].map((ending) => join(dir, "billing", `Refund it.${ending}`));
    expect((await command("test", ...files)).stdout).toBe("2 of 2 cases passed.\n");
    expect(existsSync(dataDir)).toBe(false);
  });

  test("reads files as Windows and editors save them, with no connection.json", async () => {
    const typed = `// My cases\n${JSON.stringify({ cases: [REFUND_CASE] }, null, "\t")
      .replace('"POST"', '"post"')
      .replace(/\]\n\}$/, "],\n}")}`;
    const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
    const dir = folderOf({
      "REFUND.TOOL.TS": saved(REFUND_TOOL),
      "refund.Cases.json": saved(typed),
      "._refund.cases.json": "\0",
    });
    expect(await runCommand(["test", dir])).toMatchObject({ code: 0, stdout: "1 of 1 case passed.\n" });
  });

  test.each([
    [
      { "billing/Refund it.tool.ts": REFUND_TOOL.replace("data.id", "data.a.b") },
      /Refund it\.cases\.json:3:5: The case "Refunds five" fails\.\n {2}It failed: .*\n {2}Thrown at .*Refund it\.tool\.ts:6/,
    ],
    [
      { "billing/Refund it.cases.json": { cases: [{ ...REFUND_CASE, expect: 1 }] } },
      /cases\.json:\d+:\d+: cases\.0\.expect: There is no such field/,
    ],
    [{ "billing/refnd.cases.json": { cases: [] } }, /refnd\.cases\.json:1:1: No tool file/],
  ])("names the file, line and cause, and apply --publish then changes nothing (%#)", async (files, message) => {
    const app = await ownApp();
    const [command, dir] = [commandOn(app.dataDir), folderOf({ ...BILLING, ...files })];
    expect(await command("test", dir)).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
    expect(await command("apply", dir, "--publish")).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(await app.windowApi().connections.list()).toEqual([]);
  });
});

describe("import in the window", () => {
  const secrets = { "billing/token_input.token": SECRET };

  test("loads what was previewed, as drafts, with the secrets that were typed", async () => {
    const [app, dir] = [await ownApp(), folderOf(BILLING)];
    const ui = app.windowApi();
    const { previewId, connections } = await previewImport(app, `"${dir}" `);
    expect(connections).toMatchObject([
      { origin: "https://billing.example.com/v1", changes: null, tools: [{ name: "refund", change: "added" }] },
    ]);
    writeFiles(dir, { "billing/connection.json": { base_url: "https://other.example.com" } });

    await expect(ui.folders.import({ previewId, secrets: {}, allowCommands: false })).rejects.toThrow("Enter it");
    await ui.folders.import({ previewId, secrets, allowCommands: false });
    expect(app.core.connections.accountOf(app.core.connections.getByKey("billing"))).toMatchObject({
      settings: { base_url: "https://billing.example.com/v1" },
      secrets: { token: SECRET },
    });
    const [tool] = await ui.tools.list();
    expect([tool.status, tool.permission, (await ui.cases.list(tool)).cases.length]).toEqual(["draft", "ask", 1]);
  });

  test("keeps stored secrets, but never for another address, nor over a change since the preview", async () => {
    const app = await ownApp();
    await commandOn(app.dataDir)("apply", folderOf(BILLING));
    const previewWith = (changes) =>
      previewImport(
        app,
        folderOf({ ...BILLING, "billing/connection.json": { ...BILLING["billing/connection.json"], ...changes } }),
      );
    const load = ({ previewId }) =>
      app.windowApi().folders.import({ previewId, secrets: {}, allowCommands: false, alternativeKeys: ["billing"] });

    const moved = await previewWith({ base_url: "https://other.example.com" });
    expect(moved.connections[0].alternative.changes).toEqual([
      { field: "base_url", from: '"https://billing.example.com/v1"', to: '"https://other.example.com"' },
    ]);
    await expect(load(moved)).rejects.toThrow("Enter the credentials again");
    await load(await previewWith({ production: true }));
    expect(app.core.connections.accountOf(app.core.connections.getByKey("billing"))).toMatchObject({
      settings: { production: true },
      secrets: { token: SECRET },
    });
    await expect(load(moved)).rejects.toThrow("changed since this preview");
  });

  test("shows a command and needs it confirmed; lists a folder's faults", async () => {
    const app = await ownApp();
    const server = { provider: "mcp", command: "my-server", args: ["--all files"], env: { MODE: "x" } };
    const { previewId, connections } = await previewImport(app, folderOf({ "files/connection.json": server }));
    expect(connections[0].command).toBe('MODE=… my-server "--all files"');
    await expect(app.windowApi().folders.import({ previewId, secrets: {}, allowCommands: false })).rejects.toThrow(
      "Confirm",
    );
    expect(await previewImport(app, folderOf({ ...BILLING, "billing/bad.tool.json": "{\n  nope" }))).toEqual({
      problems: [expect.stringMatching(/bad\.tool\.json:2:3: This is not valid JSON/)],
    });
    await expect(previewImport(app, "relative")).rejects.toThrow("whole path");
  });
});
