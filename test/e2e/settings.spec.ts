import { freePort } from "../fakes/api.ts";
import { PASSPHRASE, runCommand } from "../support/command.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect } from "./support/inspect.ts";
import { setPort } from "./support/windows.ts";

const NO_KEYCHAIN = { args: ["--password-store=basic"] };
const listAgents = ({ dataDir }, passphrase) =>
  runCommand(["agent", "list"], { TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: passphrase });

test("the port, the theme and the passphrase can be changed @both", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const token = await app.addAgent();
  const page = await app.open(NO_KEYCHAIN);
  await app.goTo("Settings");

  await page.getByLabel("Port").fill(new URL(api.url).port);
  await app.button("Use this port").click();
  await expect(app.alert).toContainText("is in use");
  app.port = await freePort();
  await page.getByLabel("Port").fill(String(app.port));
  await app.button("Use this port").click();
  await expect(page.getByRole("contentinfo")).toContainText(`MCP on ${app.port}`);
  expect(await (await app.connect(token)).toolNames()).toEqual(["refund"]);

  await page.getByRole("radio", { name: "Dark" }).click();
  await app.button("Change passphrase…").click();
  await page.getByLabel("Current passphrase").fill("not the passphrase");
  await app.choosePassphrase("a brand new one");
  await expect(app.alert).toHaveText("That passphrase is wrong.");
  await page.getByLabel("Current passphrase").fill(PASSPHRASE);
  await page.keyboard.press("Enter");
  await expect(page.getByText("The passphrase is set")).toBeVisible();

  await app.stop();
  await app.launch(NO_KEYCHAIN);
  await expect(app.connect(token, "legacy")).rejects.toThrow("locked");
  await app.unlock("a brand new one");
  await expect(app.page.getByRole("contentinfo")).toContainText(`MCP on ${app.port}`);
  await expect(app.page.locator("body")).toHaveCSS("background-color", "rgb(20, 21, 24)");
});

test("a connection's secret is never shown, and is asked for again when its origin changes", async ({ app, api }) => {
  await app.apply(api, {});
  const page = await app.open();
  await app.goTo("Billing");
  await page.getByRole("link", { name: "Edit connection" }).click();
  await expect(page.getByLabel("Token")).toHaveValue("");
  const movedUrl = api.url.replace("127.0.0.1", "localhost");
  await page.getByLabel("Base URL").fill(movedUrl);
  await app.button("Test connection").click();
  await expect(app.alert.first()).toContainText("Enter the credentials again");
  expect(api.requests).toEqual([]);

  await page.getByLabel("Token").fill("another token");
  await app.apply(api, {}, { production: true });
  await app.button("Save changes").click();
  await expect(page.getByText("production: false → true")).toBeVisible();
  await app.button("Reload, keeping my edits").click();
  await app.button("Save changes").click();
  await expect(page.getByRole("main")).toContainText(new RegExp(`Production.*${movedUrl}`));
});

test("a one-time link signs in one tab, and every other needs the passphrase @browser", async ({ app }) => {
  const page = await app.open();
  await page.reload();
  await expect(page.getByRole("navigation")).toBeVisible();

  const other = await page.context().newPage();
  await other.goto(app.window.uiUrl);
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Sign in to Toolbooth");
  await other.getByLabel("Passphrase").fill(PASSPHRASE);
  await other.keyboard.press("Enter");
  await expect(other.getByRole("navigation")).toBeVisible();
  expect(await page.context().cookies()).toEqual([]);

  await app.goTo("Settings");
  await app.button("Change passphrase…").click();
  await page.getByLabel("Current passphrase").fill(PASSPHRASE);
  await app.choosePassphrase("a brand new one");
  await expect(other.getByRole("heading", { level: 1 })).toHaveText("Sign in to Toolbooth");
});

test("the keychain opens the app alone, and losing it destroys nothing @electron", async ({ app }) => {
  let page = await app.launch();
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  test.skip(await page.getByLabel("New passphrase").isVisible(), "This desktop has no keychain.");
  await app.button("Use the demo connection").click();
  await expect(page.getByRole("link", { name: "Demo help desk" })).toBeVisible();
  expect(await listAgents(app, PASSPHRASE)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("under Settings"),
  });

  await app.stop();
  page = await app.launch(NO_KEYCHAIN);
  await expect(page.getByText("The keychain is locked or has changed")).toBeVisible();

  await app.stop();
  page = await app.launch();
  await app.openTool("get_ticket", "Demo help desk");
  await page.getByRole("tab", { name: "Run" }).click();
  await expect(page.getByRole("tabpanel", { name: "Run" }).getByRole("textbox")).toHaveValue(/4812/);
  await app.button("Run").click();
  await expect(page.getByRole("figure", { name: "Result" })).toContainText("Charged twice");

  await app.goTo("Settings");
  await app.button("Set a passphrase…").click();
  await app.choosePassphrase(PASSPHRASE);
  await expect(page.getByText("The passphrase is set")).toBeVisible();
  expect(await listAgents(app, PASSPHRASE)).toMatchObject({ code: 0 });
});

test("with the passphrase forgotten, starting over keeps the code and none of the powers @electron", async ({
  app,
  api,
}) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const token = await app.addAgent();
  const page = await app.launch(NO_KEYCHAIN);
  await page.getByText("Forgotten the passphrase?").click();
  await inspect(page, "A forgotten passphrase");
  await app.button("Start over…").click();
  await app.button("Start over").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Choose a passphrase");
  await inspect(page, "Choose a passphrase");
  await app.choosePassphrase("a brand new one");

  await expect(page.getByText("3 records could not be verified")).toBeVisible();
  await inspect(page, "Records that could not be verified");
  await expect(app.connect(token, "legacy")).rejects.toThrow(/401|revoked|Unauthorized/);
  await app.openTool("refund");
  await app.publish();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Published");
});

test("a taken port is said in the window, whose page has no Node and cannot leave @electron", async ({ app, api }) => {
  setPort(app.dataDir, (app.port = Number(new URL(api.url).port)));
  const page = await app.open();
  await expect(page.getByRole("contentinfo")).toContainText(`Port ${app.port} is in use`);
  expect(await page.evaluate(() => [typeof require, typeof process, Object.keys(window.toolbooth)])).toEqual([
    "undefined",
    "undefined",
    ["send", "onReceive"],
  ]);

  const outcome = await page.evaluate(
    (url) =>
      fetch(url).then(
        () => "sent",
        () => [window.open(url)],
      ),
    api.url,
  );
  expect([outcome, api.requests]).toEqual([[null], []]);
  await expect.poll(() => app.consoleErrors.splice(0).join()).toContain("Content Security Policy");
  await app.stop();
  app.consoleErrors.length = 0;
});
