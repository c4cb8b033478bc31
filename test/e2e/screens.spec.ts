import { fenced, startFakeModel } from "../fakes/models.ts";
import { PASSPHRASE } from "../support/command.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect, inspectDialog, SMALLEST_WINDOW } from "./support/inspect.ts";

// The screens and dialogs that the first week does not pass.

test("the gate, the empty screens and the dialogs of Settings pass axe", async ({ app }) => {
  await app.command("agent", "list");
  const page = await app.launch({ args: ["--password-store=basic"] });
  await page.setViewportSize(SMALLEST_WINDOW);
  await app.unlock("not the passphrase");
  await expect(app.alert).toBeVisible();
  await inspect(page, "Unlock");
  await app.unlock(PASSPHRASE);

  for (const name of ["Approvals", "Activity", "Agents", "Playground", "Quick HTTP tool"]) {
    await app.goTo(name);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
    await inspect(page, name);
  }
  await page.evaluate(() => (location.hash = "/agents/deleted"));
  await expect(page.getByText("This agent no longer exists")).toBeVisible();
  await inspect(page, "A link to what was deleted");
  await page.evaluate(() => (location.hash = "/nowhere"));
  await expect(page.getByRole("link", { name: "Go to the start" })).toBeVisible();
  await expect(page.getByText("This page no longer exists")).toBeVisible();
  await app.goTo("Add connection");
  await page.getByRole("radio", { name: "MCP server" }).click();
  await page.getByLabel("It is").selectOption("A command on this computer");
  await app.fill({ Name: "Local", Command: "never-run" });
  await inspect(page, "Add an MCP server");
  await app.button("Add connection").click();
  await inspectDialog(page, "Confirm a command");

  await app.button("Pause all").click();
  await page.keyboard.press("ControlOrMeta+k");
  await inspect(page, "Command palette");
  await page.keyboard.type("restore");
  await page.keyboard.press("Enter");
  await expect(app.button("Restore…")).toBeInViewport();
  await inspect(page, "Settings, while paused");
  await app.button("Change passphrase…").click();
  await inspectDialog(page, "Change passphrase");
});

test("a screen whose script does not load says so, passes axe, and comes back on Reload", async ({ app }) => {
  const page = await app.open();
  await page.setViewportSize(SMALLEST_WINDOW);
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Network.enable");
  await devTools.send("Network.setBlockedURLs", { urls: ["*/playground-page-*"] });
  await app.goTo("Playground");
  await expect(page.getByText("This screen could not be shown")).toBeVisible();
  await inspect(page, "A screen that failed");
  expect(app.consoleErrors.splice(0).join()).toContain("playground-page");

  await devTools.detach();
  await app.button("Reload").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Playground");
});

test("the dialogs of tools and agents, and the screens that use a model, pass axe", async ({ app, api }) => {
  test.setTimeout(300_000);
  const model = await startFakeModel("OK");
  try {
    await app.apply(api, { refund: REFUND_TOOL });
    await app.apply(api, {}, { key: "live", account_alias: "Live" });
    await app.addAgent();
    const page = await app.open();
    await page.setViewportSize(SMALLEST_WINDOW);
    const chooseForTool = async (name) => {
      await app.button("More actions for refund").click();
      await page.getByRole("menuitem", { name }).click();
    };

    await app.goTo("Agents");
    await page.getByRole("link", { name: "Add agent" }).click();
    await app.button("Create token").click();
    await expect(app.alert).toBeVisible();
    await inspect(page, "Add agent");
    await app.goTo("Agents");
    await page.getByRole("link", { name: "Helper" }).click();
    await app.button("Connect a client…").click();
    await expect(app.button("Connect Claude Code")).toBeVisible();
    await inspectDialog(page, "Connect a client");
    await app.button("Replace the token…").click();
    await inspect(page, "A confirmation");
    await app.button("Replace").click();
    await expect(page.getByRole("figure", { name: "Token" })).toBeVisible();
    await inspectDialog(page, "New token");

    await app.openTool("refund");
    await chooseForTool("Copy to another");
    await inspectDialog(page, "Copy a tool");
    await app.typeAtEnd("// mine");
    await app.apply(api, { refund: `${REFUND_TOOL}// theirs` });
    await app.button("Save draft").click();
    await expect(page.getByRole("dialog")).toContainText("// theirs");
    await inspect(page, "A conflict");
    await app.button("Load revision 2").click();

    await chooseForTool("Revise with the assistant");
    await app.button("Set up a model…").click();
    await page.getByLabel("Model provider").selectOption("compatible");
    await app.fill({ "Model name": "scripted", "Base URL": model.url });
    await inspect(page, "Set up a model");
    await app.button("Save model").click();
    const draft = fenced("ts", REFUND_TOOL.replace("/refunds", "/credits"));
    model.script = [draft, draft, { text: "I will refund that.", calls: [["refund", { amount: 5 }]] }];
    await app.fill({ "What should change?": "Give credit instead" });
    await app.button("Revise").click();
    await expect(app.button("Save draft and open")).toBeEnabled();
    await inspect(page, "Schema Assistant");
    await app.button("authoring guide").click();
    await expect(page.getByRole("dialog")).toContainText("defineConnectionTool");
    await inspectDialog(page, "Authoring guide");

    await test.step("a draft that is older than the tool's text cannot replace it", async () => {
      await app.openTool("refund");
      await app.typeAtEnd("// newer");
      await page.keyboard.press("ControlOrMeta+k");
      await page.getByRole("option", { name: "Revise with the assistant" }).click();
      await expect(page.getByText("The tool has changed since this draft was made")).toBeVisible();
      await expect(app.button("Save draft and open")).toBeDisabled();
      await app.fill({ "What should change?": "Give credit instead" });
      await app.button("Revise").click();
      await expect(app.button("Save draft and open")).toBeEnabled();
      expect(model.requests.at(-1).text).toContain("// newer");
    });

    await app.goTo("Playground");
    await app.fill({ Message: "Refund 5" });
    await page.keyboard.press("Enter");
    await expect(app.button("Approve once")).toBeEnabled();
    await inspect(page, "Playground");
  } finally {
    await model.close();
  }
});
