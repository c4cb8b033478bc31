import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { freePort, SECRET } from "../../fakes/api.ts";
import { PASSPHRASE, runCommand } from "../../support/command.ts";
import { prepareDataDirectory } from "../../support/data-directory.ts";
import { makeTempDir, removeDir, writeFiles } from "../../support/files.ts";
import { connectClient } from "../../support/mcp-client.ts";
import { setPort, WINDOWS } from "./windows.ts";

/** The database that `toolbooth apply` made in an empty data directory, by the files that it was given. */
const appliedDatabases = new Map();

/** Toolbooth on a data folder of its own, as a person drives it. The same in Electron and in a browser. */
export class App {
  dataDir = makeTempDir();
  toolsDir = makeTempDir();
  /** Stands in for the home folder, so that no test reads or writes a real client's configuration. */
  clientsDir = makeTempDir();
  consoleErrors = [];
  clients = [];
  window;
  port;

  constructor(kind) {
    this.kind = kind;
  }

  get page() {
    return this.window.page;
  }

  get mcpUrl() {
    return `http://127.0.0.1:${this.port}/mcp`;
  }

  /** Starts the app, and stops at whatever it shows first. */
  async launch(options = {}) {
    if (!this.port) setPort(this.dataDir, (this.port = await freePort()));
    const folders = [
      "HOME",
      "USERPROFILE",
      "APPDATA",
      "XDG_CONFIG_HOME",
      "CODEX_HOME",
      "CLAUDE_CONFIG_DIR",
      "GEMINI_CLI_HOME",
    ];
    const env = { ...Object.fromEntries(folders.map((name) => [name, this.clientsDir])), ...options.env };
    this.window = await WINDOWS[this.kind]({ dataDir: this.dataDir, port: this.port, ...options, env });
    this.watch(this.page);
    return this.page;
  }

  watch(page) {
    page.on("console", (message) => message.type() === "error" && this.consoleErrors.push(message.text()));
    page.on("pageerror", (error) => this.consoleErrors.push(error.stack ?? error.message));
  }

  /** Starts the app, and gets past the passphrase if it asks for one. */
  async open(options) {
    const page = await this.launch(options);
    const [inside, choose, unlock] = [
      page.getByRole("navigation"),
      page.getByLabel("New passphrase"),
      page.getByLabel("Passphrase", { exact: true }),
    ];
    await expect(inside.or(choose).or(unlock)).toBeVisible();
    if (await choose.isVisible()) await this.choosePassphrase(PASSPHRASE);
    else if (await unlock.isVisible()) await this.unlock(PASSPHRASE);
    await expect(inside).toBeVisible();
    return page;
  }

  async choosePassphrase(passphrase) {
    await this.page.getByLabel("New passphrase").fill(passphrase);
    await this.page.getByLabel("Repeat it").fill(passphrase);
    await this.page.keyboard.press("Enter");
  }

  async unlock(passphrase) {
    await this.page.getByLabel("Passphrase", { exact: true }).fill(passphrase);
    await this.page.keyboard.press("Enter");
  }

  async stop(signal) {
    await Promise.all(this.clients.splice(0).map((client) => client.close()));
    await this.window?.stop(signal);
    this.window = undefined;
  }

  async dispose() {
    await this.stop();
    removeDir(this.dataDir);
    removeDir(this.toolsDir);
    removeDir(this.clientsDir);
  }

  async command(...args) {
    const env = { TOOLBOOTH_DATA_DIR: prepareDataDirectory(this.dataDir), TOOLBOOTH_PASSPHRASE: PASSPHRASE };
    const { code, stdout, stderr } = await runCommand(args, env);
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }

  /** Publishes tools, given as sources by name, through the command line. */
  async apply(api, sources, { key = "billing", ...fields } = {}) {
    const connection = { account_alias: "Billing", base_url: api.url, token_input: { token: SECRET }, ...fields };
    const tools = Object.entries(sources).map(([name, source]) => [`${key}/${name}.tool.ts`, source]);
    const files = { [`${key}/connection.json`]: connection, ...Object.fromEntries(tools) };
    writeFiles(this.toolsDir, files);
    const [databasePath, cacheKey] = [join(this.dataDir, "toolbooth.db"), JSON.stringify(files)];
    const isEmpty = !existsSync(databasePath);
    if (isEmpty && appliedDatabases.has(cacheKey))
      return writeFileSync(databasePath, appliedDatabases.get(cacheKey), { mode: 0o600 });
    await this.command("apply", `${this.toolsDir}/${key}`, "--publish");
    if (isEmpty) appliedDatabases.set(cacheKey, readFileSync(databasePath));
  }

  addAgent() {
    return this.command("agent", "add", "Helper", "--connection", "billing");
  }

  async connect(token, kind) {
    const client = await connectClient(this.mcpUrl, token, kind);
    this.clients.push(client);
    return client;
  }

  /** Excludes the two empty live regions that Monaco adds to the page whenever it has loaded. */
  get alert() {
    return this.page.getByRole("alert").and(this.page.locator(":not(.monaco-alert)"));
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  goTo(name) {
    return this.page.getByRole("navigation").getByRole("link", { name }).click();
  }

  async addTool(kind) {
    await this.button("Add Custom Tool").click();
    await this.page.getByRole("menuitem", { name: kind }).click();
  }

  async fill(fields) {
    for (const [label, value] of Object.entries(fields))
      await this.page.getByLabel(label, { exact: true }).fill(String(value));
  }

  async openTool(name, connection = "Billing") {
    await this.goTo(connection);
    await this.page.getByRole("region", { name: "Tools", exact: true }).getByRole("link", { name }).click();
    await expect(this.editor).toBeVisible();
  }

  get editor() {
    return this.page.getByRole("main").locator(".view-lines").first();
  }

  /** Replaces the editor's text as a paste does. Key by key, Monaco would close each bracket a second time. */
  async setSource(source) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.activeElement.dispatchEvent(
        new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }),
      );
    }, source);
  }

  async typeAtEnd(text) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+End");
    await this.page.keyboard.type(text);
  }

  async publish() {
    await this.button("Publish").click();
    await this.page.getByRole("dialog").getByRole("button", { name: "Publish" }).click();
  }
}
