import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { SECRET } from "../fakes/api.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { previewImport } from "../support/import-preview.ts";
import { httpTool } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const createTool = (name) => httpTool({ endpoint: "/a", method: "GET" }, {}, { name });

async function setUp() {
  const [app, path] = [await Toolbooth.start(), makeTempDir()];
  onTestFinished(() => app.dispose().then(() => removeDir(path)));
  const ui = app.windowApi();
  const writeDirectory = (fields, toolNames = Object.keys(fields.tools ?? {})) =>
    writeFiles(path, {
      "billing/connection.json": { account_alias: "Billing", base_url: "https://billing.example.com", ...fields },
      ...Object.fromEntries(toolNames.map((name) => [`billing/${name}.tool.json`, createTool(name)])),
    });
  const importDirectory = async (options) => {
    const { previewId, connections } = await previewImport(app, path);
    await ui.folders.import({ previewId, secrets: {}, allowCommands: false, ...options });
    return connections[0];
  };
  const publishAll = async () => {
    for (const tool of await ui.tools.list())
      await ui.tools.publish({ ...tool, revision: tool.latestRevision, enable: true });
  };
  const listSettings = async () =>
    (await ui.tools.list()).map(({ name, permission, enabled }) => `${name} ${permission} ${enabled}`).toSorted();
  return { app, ui, path, writeDirectory, importDirectory, publishAll, listSettings };
}

describe("stricter settings", () => {
  const TOOLS = { a: { permission: "deny" }, b: { enabled: false }, c: { permission: "allow" } };

  test("carry over to the first publication, also of a renamed draft, and Allow does not", async () => {
    const { app, ui, writeDirectory, importDirectory, publishAll, listSettings } = await setUp();
    writeDirectory({ tools: TOOLS });
    await importDirectory();
    const [draft] = await ui.tools.list();
    await app.save({ id: draft.connectionId }, createTool("a2"), draft.id);
    await publishAll();
    expect(await listSettings()).toEqual(["a2 deny true", "b ask false", "c ask true"]);
    app.configure(draft, { permission: "allow" });
    await publishAll();
    expect(await listSettings()).toContain("a2 allow true");
  });

  test("carry over to published tools, and looser ones do not", async () => {
    const { app, ui, writeDirectory, importDirectory, publishAll, listSettings } = await setUp();
    writeDirectory({}, ["a", "b", "c", "d"]);
    await importDirectory();
    await publishAll();
    app.configure((await ui.tools.list())[3], { permission: "allow" });
    writeDirectory({ tools: { ...TOOLS, d: { permission: "ask" } } });
    const preview = await importDirectory();
    expect(await listSettings()).toEqual(["a deny true", "b ask false", "c ask true", "d ask true"]);
    expect([preview.stricterSettings.map(({ name }) => name), preview.otherSettings]).toEqual([["a", "b", "d"], ["c"]]);
  });

  test("are no change in an export, whose preview lists the others and holds no secret", async () => {
    const { ui, path, writeDirectory, importDirectory, publishAll } = await setUp();
    writeDirectory({ tools: TOOLS, token_input: { token: SECRET } });
    await importDirectory();
    await publishAll();
    const readTools = () => JSON.parse(readFileSync(join(path, "billing", "connection.json"), "utf8")).tools;
    const stalePreview = await ui.folders.previewExport({ path });
    await ui.tools.delete((await ui.tools.list())[1]);
    await expect(ui.folders.export({ path, force: true, digest: stalePreview.digest })).rejects.toThrow(
      "after the preview",
    );

    const { changes, digest } = await ui.folders.previewExport({ path });
    const replaced = { path: join("billing", "connection.json"), action: "replace", isConflict: false };
    expect(stalePreview.changes).toEqual([{ ...replaced, settingChanges: ['tools.c.permission: "allow" → "ask"'] }]);
    expect(changes[1]).toMatchObject({ path: join("billing", "b.tool.json"), action: "delete" });
    expect([changes[0].settingChanges[0], readTools()]).toEqual(["tools.b: removed", TOOLS]);
    await ui.folders.export({ path, force: false, digest });
    expect(readTools().a).toEqual({ enabled: true, permission: "deny" });
  });
});

describe("a directory whose key matches a connection with another origin", () => {
  async function setUpCollision() {
    const fixture = await setUp();
    const existing = await fixture.app.setUp(createTool("find"), { connection: { account_alias: "Billing" } });
    fixture.writeDirectory({ token_input: { token: "${TOOLBOOTH_SECRET_OTHER}" } }, ["other"]);
    const listConnections = () =>
      fixture.app.core.connections.all().map(({ key, settings }) => [key, settings.account_alias, settings.base_url]);
    return { ...fixture, existing, listConnections };
  }
  const secrets = { "billing/token_input.token": "other", "billing-2/token_input.token": "other" };

  test("becomes a new connection, which the next import updates", async () => {
    const { existing, importDirectory, listConnections } = await setUpCollision();
    await importDirectory({ secrets });
    await importDirectory();
    expect(listConnections()).toEqual([
      ["billing", "Billing", existing.api.url],
      ["billing-2", "Billing 2", "https://billing.example.com"],
    ]);
    await existing.call({});
    expect(existing.api.requests).toHaveLength(1);
  });

  test("replaces it only by choice, and the preview names its published tools", async () => {
    const { importDirectory, listConnections } = await setUpCollision();
    const preview = await importDirectory({ secrets, alternativeKeys: ["billing"] });
    expect([preview.retargetedTools, preview.alternative.retargetedTools]).toEqual([[], ["find"]]);
    expect(listConnections()).toEqual([["billing", "Billing", "https://billing.example.com"]]);
  });
});

test("each secret that is left empty in an import keeps its stored value", async () => {
  const { app, writeDirectory, importDirectory } = await setUp();
  writeDirectory({ token_input: { username: "${TOOLBOOTH_SECRET_USER}", password: "${TOOLBOOTH_SECRET_PASSWORD}" } });
  await importDirectory({ secrets: { "billing/token_input.username": "ann", "billing/token_input.password": "old" } });
  await importDirectory({ secrets: { "billing/token_input.password": "new" } });
  const { connections } = app.core;
  expect(connections.accountOf(connections.getByKey("billing")).secrets).toEqual({ username: "ann", password: "new" });
});
