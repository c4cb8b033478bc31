import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PASSPHRASE } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { REFUND_TOOL, toolSource } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect, SMALLEST_WINDOW } from "./support/inspect.ts";

test("editing, importing, exporting and restoring change only what they show @browser", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL }, { token_input: { username: "ann", password: "old-password" } });
  const token = await app.addAgent();
  const page = await app.open();
  await page.setViewportSize(SMALLEST_WINDOW);
  const main = page.getByRole("main");

  await test.step("Enter tests the form, and saving names the approvals that it ends", async () => {
    const result = (await app.connect(token)).call("refund", { amount: 1 });
    await app.goTo("Billing");
    await page.getByRole("link", { name: "Edit connection" }).click();
    await app.fill({ "User name": "bob", "Path to test (optional)": "/me?x=1" });
    await page.keyboard.press("Enter");
    await expect(main).toContainText("Connected as bob");
    expect(api.requests).toMatchObject([
      { url: "/me?x=1", headers: { authorization: `Basic ${btoa("bob:old-password")}` } },
    ]);
    await expect(main).toContainText("Saving ends 1 waiting approval");
    await inspect(page, "Edit connection");
    await app.fill({ "Path to test (optional)": "/other" });
    await expect(main).not.toContainText("Connected as");
    await app.button("Save changes").click();
    await expect(page.getByText("That ended 1 waiting approval")).toBeVisible();
    expect((await result).isError).toBe(true);
  });

  const directory = join(app.toolsDir, "shared");
  await test.step("a directory with the same key becomes a new connection, and keeps its Deny", async () => {
    writeFiles(directory, {
      "billing/connection.json": {
        account_alias: "Shop",
        base_url: "https://shop.example.com",
        tools: { wipe: { permission: "deny", enabled: false } },
      },
      "billing/wipe.tool.ts": toolSource("wipe", "return 1;"),
    });
    await app.goTo("Tools as files");
    await app.fill({ Folder: directory });
    await app.button("Preview import").click();
    await expect(main).toContainText("New connection");
    await page.getByLabel("Import as").selectOption("A replacement for Billing");
    await expect(main).toContainText("1 published tool will call the address below at once: refund");
    await inspect(page, "Replace a connection");
    await page.getByLabel("Import as").selectOption("A new connection");
    await app.button("Import").click();
    await app.openTool("wipe", "Shop");
    await page.getByRole("button", { name: /^Publish/ }).click();
    const dialog = page.getByRole("dialog");
    await expect(dialog).toContainText("Deny and disabled");
    await inspect(page, "Publish an imported draft");
    await dialog.getByRole("button", { name: "Publish", exact: true }).click();
    await expect(dialog).toBeHidden();
  });

  await test.step("Export lists its changes before it writes", async () => {
    const readFile = (key) => JSON.parse(readFileSync(join(directory, key, "connection.json"), "utf8"));
    await app.goTo("Tools as files");
    await app.button("Export").click();
    await expect(page.getByRole("region", { name: "Export preview" })).toContainText(
      /Edited elsewhere.*"Shop" → "Billing"/,
    );
    await inspect(page, "Export preview");
    expect(readFile("billing").account_alias).toBe("Shop");
    await app.button("Write these changes").click();
    await expect(main).toContainText("Exported 2 connections");
    expect(readFile("billing-2").tools).toEqual({ wipe: { enabled: false, permission: "deny" } });
  });

  await test.step("Cancel stops a restore during its check", async () => {
    if (process.platform === "win32") return;
    const path = join(app.toolsDir, "backup.db");
    await app.goTo("Settings");
    await app.button("Back up…").click();
    await app.fill({ File: path });
    await app.button("Back up").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    // The check copies this file too, and so blocks until the pipe is opened for writing.
    execFileSync("mkfifo", [`${path}-wal`]);
    await app.button("Restore…").click();
    await app.fill({ File: path, "Its passphrase": PASSPHRASE });
    await inspect(page, "Restore");
    const listScratchDirectories = () => readdirSync(app.dataDir).filter((name) => name.includes("restor"));
    await app.button("Restore and restart").click();
    await expect.poll(listScratchDirectories).toHaveLength(1);
    await app.button("Cancel").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await writeFile(`${path}-wal`, "");
    // A restore would leave toolbooth-before-restore-*.db.
    await expect.poll(listScratchDirectories).toEqual([]);
  });
});
